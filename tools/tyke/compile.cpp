#include <charconv>
#include <filesystem>
#include <map>
#include <optional>

#include "compiler/cpp_text.hpp"
#include "compiler/model_header.hpp"
#include "files.hpp"
#include "print.hpp"
#include "sessions.hpp"

namespace tyke::cli {
namespace {

/// Reads "1,3,224,224" or "1x3x224x224". Nothing is a scalar's shape.
std::optional<std::vector<std::int64_t>> parse_extents(std::string_view text) {
  std::vector<std::int64_t> extents;
  if (text.starts_with('[') && text.ends_with(']')) text = text.substr(1, text.size() - 2);
  while (!text.empty()) {
    text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), extents.emplace_back());
    text.remove_prefix(static_cast<std::size_t>(end - text.data()));
    if (error != std::errc() || extents.back() < 0) return std::nullopt;
    if (text.empty()) break;
    if (text.size() == 1 || (text.front() != ',' && text.front() != 'x')) return std::nullopt;
    text.remove_prefix(1);
  }
  return extents;
}

/// Applies `--shape` to the graph's inputs. A symbol that is pinned in one input is pinned in all.
class ShapePins {
 public:
  explicit ShapePins(Graph& graph) : graph_(graph) {}

  Status add(const std::string& assignment) {
    const std::size_t equals = assignment.rfind('=');
    const auto extents = equals == std::string::npos
                             ? std::nullopt
                             : parse_extents(std::string_view(assignment).substr(equals + 1));
    if (!extents)
      return detail::fail_long(Code::bad_argument, "--shape takes INPUT=1,3,224,224 or SYMBOL=1, not '{}'",
                               assignment);
    const std::string name = assignment.substr(0, equals);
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

class CompileCommand : public Command {
 public:
  void declare(Flags& flags) override {
    flags.add("MODEL", "", model_, "An .onnx file");
    flags.add("-o,--output", "FILE", output_, "Where to write the header");
    flags.require("--output");
    flags.add("--namespace", "N", namespace_,
              "The namespace of `run` and `arena_bytes` (default tyke_model)");
    flags.add("--shape", "NAME=DIMS", shapes_,
              "Pin an input's shape (x=1,3,224,224) or a symbol (batch=1); may be repeated");
    flags.add("--weights", "FILE", weights_,
              "Keep the weights in this side file; `run` then takes its bytes last");
    session_.declare(flags);
    flags.footer(
        "The header holds `arena_bytes` and `run(inputs..., outputs..., arena)`. It needs no protobuf, "
        "heap,\n"
        "exceptions, RTTI or threads.\n\nExample:\n  tyke compile model.onnx -o model.hpp --shape batch=1");
  }

  Result<int> run() override {
    TYKE_TRY(check_arguments());
    TYKE_ASSIGN(const SessionOptions options, session_.options());
    TYKE_ASSIGN(Model model, read_model(model_));
    ShapePins pins(model.graph);
    for (const std::string& shape : shapes_) TYKE_TRY(pins.add(shape));
    pins.apply_symbols();
    const Result<StaticModel> compiled = make_static(std::move(model), options);
    if (!compiled.ok()) return detail::within(model_, compiled.status());

    detail::OutputFile header(output_);
    std::optional<detail::OutputFile> side_file;
    if (!weights_.empty()) side_file.emplace(weights_);
    TYKE_TRY(write_model_header(*compiled, namespace_, header, side_file ? &*side_file : nullptr));
    if (side_file) TYKE_TRY(side_file->commit());
    TYKE_TRY(header.commit());
    std::size_t weight_bytes = 0;
    for (const StaticModel::Weight& weight : compiled->weights) weight_bytes += weight.tensor.byte_size();
    print("{}: {} calls, {} bytes of weights, an arena of {} bytes on this CPU", output_,
          compiled->calls.size(), weight_bytes,
          compiled->tensor_bytes + detail::round_up(compiled->scratch_bytes, detail::buffer_alignment));
    return 0;
  }

 private:
  Status check_arguments() const {
    if (!is_namespace_name(namespace_))
      return detail::fail_long(Code::bad_argument, "'{}' cannot be the name of a namespace", namespace_);
    const auto same = [](const std::string& a, const std::string& b) {
      std::error_code error;
      return a == b || std::filesystem::equivalent(a, b, error);
    };
    if (same(model_, output_) || same(model_, weights_) || same(output_, weights_)) {
      return fail(Code::bad_argument, "the model, the header and the weights must be different files");
    }
    return {};
  }

  std::string model_;
  std::string output_;
  std::string namespace_ = "tyke_model";
  std::vector<std::string> shapes_;
  std::string weights_;
  SessionFlags session_;
};

const CommandEntry compile_command(100, "compile",
                                   "Turn a model into a C++ header that needs no loader or heap",
                                   std::make_unique<CompileCommand>());

}  // namespace
}  // namespace tyke::cli
