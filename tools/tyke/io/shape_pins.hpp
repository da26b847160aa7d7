#pragma once

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "text_lists.hpp"
#include "tyke/core/function_ref.hpp"
#include "tyke/graph/graph.hpp"

namespace tyke::cli {

/// Reads "1,3,224,224" or "1x3x224x224", perhaps in brackets. Nothing is a scalar's shape.
inline std::optional<std::vector<std::int64_t>> parse_extents(std::string_view text) {
  std::vector<std::int64_t> extents;
  text = trimmed(text);
  if ((text.starts_with('[') && text.ends_with(']')) || (text.starts_with('(') && text.ends_with(')')))
    text = trimmed(text.substr(1, text.size() - 2));
  while (!text.empty()) {
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), extents.emplace_back());
    text = trimmed(text.substr(static_cast<std::size_t>(end - text.data())));
    if (error != std::errc() || extents.back() < 0) return std::nullopt;
    if (text.empty()) break;
    if (text.size() == 1 || (text.front() != ',' && text.front() != 'x')) return std::nullopt;
    text = trimmed(text.substr(1));
  }
  return extents;
}

inline constexpr const char* shape_flag_help =
    "An input's shape (x=1,3,224,224) or a symbol's extent (batch=1), or @FILE with one on each line; may be "
    "repeated";

/// Applies `--shape` to the graph's inputs. A symbol that is pinned in one input is pinned in all.
class ShapePins {
 public:
  explicit ShapePins(Graph& graph) : graph_(graph) {}

  /// Takes the flag's arguments.
  Status add_all(const std::vector<std::string>& arguments) {
    for (const std::string& argument : arguments) {
      if (!argument.starts_with('@') || argument.find('=') != std::string::npos) {
        TYKE_TRY(add(argument));
        continue;
      }
      TYKE_ASSIGN(const std::vector<std::string> lines, with_files_read({argument}));
      for (const std::string& line : lines) {
        std::string assignment;
        for (const std::string& cell : cells_of(line)) assignment += (assignment.empty() ? "" : ",") + cell;
        if (const Status status = add(assignment); !status.ok())
          return detail::within(argument.substr(1), status);
      }
    }
    return {};
  }

  /// Pins the symbols that a given tensor shows. A session says so if it does not fit.
  void learn_from(const NodeArg& input, const Shape& shape) {
    if (input.shape() == nullptr || input.shape()->size() != shape.rank()) return;
    for (std::size_t axis = 0; axis < shape.rank(); ++axis) {
      if ((*input.shape())[axis].is_symbol())
        symbols_.try_emplace((*input.shape())[axis].symbol, shape[axis]);
    }
  }

  /// What a symbol is pinned to, or else 1. Exporters also write sums, such as "past + 1".
  std::int64_t extent_or_one(std::string_view symbol) const {
    if (const auto found = symbols_.find(std::string(symbol)); found != symbols_.end()) return found->second;
    const std::size_t plus = symbol.find('+');
    constexpr std::size_t longest_sum = 200;
    if (plus != std::string_view::npos && symbol.size() <= longest_sum) {
      const auto term = [&](std::string_view text) {
        return std::min<std::int64_t>(extent_or_one(trimmed(text)), INT32_MAX);
      };
      return term(symbol.substr(0, plus)) + term(symbol.substr(plus + 1));
    }
    const auto number = parse_extents(symbol);
    return number && number->size() == 1 ? number->front() : 1;
  }

  Status add(const std::string& assignment) {
    const std::size_t equals = assignment.rfind('=');
    const auto extents = equals == std::string::npos
                             ? std::nullopt
                             : parse_extents(std::string_view(assignment).substr(equals + 1));
    if (!extents)
      return detail::fail_long(Code::bad_argument, "--shape takes INPUT=1,3,224,224 or SYMBOL=1, not '{}'",
                               assignment);
    std::string name = assignment.substr(0, equals);
    if (graph_.find_arg(name) == nullptr) name = std::string(trimmed(name));
    if (NodeArg* const input = graph_.find_arg(name); input != nullptr && input->is_graph_input())
      return pin_input(*input, *extents);
    bool is_symbol = false;
    each_symbol([&](Dimension& dimension) { is_symbol = is_symbol || dimension.symbol == name; });
    if (!is_symbol)
      return detail::fail_long(Code::bad_argument,
                               "--shape names '{}', which is no input and no symbol of one", name);
    if (extents->size() != 1)
      return detail::fail_long(Code::bad_argument, "--shape must give the symbol '{}' one number", name);
    symbols_[name] = extents->front();
    return {};
  }

  void apply_symbols() {
    each_symbol([&](Dimension& dimension) {
      if (const auto found = symbols_.find(dimension.symbol); found != symbols_.end())
        dimension = found->second;
    });
  }

 private:
  void each_symbol(FunctionRef<void(Dimension&)> visit) {
    for (NodeArg* input : graph_.inputs()) {
      if (input->shape() == nullptr) continue;
      SymbolicShape shape = *input->shape();
      for (Dimension& dimension : shape) {
        if (dimension.is_symbol()) visit(dimension);
      }
      input->set_shape(std::move(shape));
    }
  }

  Status pin_input(NodeArg& input, const std::vector<std::int64_t>& extents) {
    const SymbolicShape declared = input.shape() != nullptr ? *input.shape() : SymbolicShape();
    TypeInfo pinned = input.type();
    pinned.shape = symbolic_shape(extents);
    if (const Status status = input.update_type_and_shape(pinned); !status.ok()) {
      return detail::fail_long(Code::bad_argument, "--shape: {}", status.message());
    }
    for (std::size_t axis = 0; axis < declared.size(); ++axis) {
      if (declared[axis].is_symbol()) symbols_.try_emplace(declared[axis].symbol, extents[axis]);
    }
    return {};
  }

  Graph& graph_;
  std::map<std::string, std::int64_t> symbols_;
};

}  // namespace tyke::cli
