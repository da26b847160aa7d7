#include <algorithm>
#include <cctype>
#include <optional>
#include <set>

#include "../io/shape_pins.hpp"
#include "../print.hpp"
#include "elements.hpp"
#include "examples.hpp"
#include "tyke/graph/passes/lift_constants.hpp"

namespace tyke::cli {

namespace {

/// Numbers from `least` to just below `least + width`.
struct ExampleRange {
  double least = 0;
  double width = 0;
};

bool is_one_of(const Node& node, std::initializer_list<std::string_view> ops) {
  return std::ranges::count(ops, node.op_type) != 0;
}

/// The constant that a value is, or is a converted copy of; or null.
const Tensor* stored_form(const NodeArg* value) {
  constexpr int most_steps = 4;
  for (int step = 0; value != nullptr && step < most_steps; ++step) {
    if (value->initializer() != nullptr) return &value->initializer()->tensor;
    const Node* const maker = value->producer();
    value = maker != nullptr && is_one_of(*maker, {"Cast", "DequantizeLinear", "Identity"}) ? maker->input(0)
                                                                                            : nullptr;
  }
  return nullptr;
}

/// How many places an operand may name, which is 1 if that is not known; nothing if it is no index.
std::optional<std::int64_t> places_for(const NodeArg::Use& use) {
  const Node& node = *use.node;
  const auto extent_of = [&](std::size_t slot, std::int64_t axis) {
    const Tensor* const table = stored_form(node.input(slot));
    const auto rank = static_cast<std::int64_t>(table != nullptr ? table->shape().rank() : 0);
    return axis >= -rank && axis < rank
               ? table->shape()[static_cast<std::size_t>(axis < 0 ? axis + rank : axis)]
               : 1;
  };
  if (use.slot == 1 && is_one_of(node, {"Gather", "GatherElements", "GatherBlockQuantized"}))
    return extent_of(0, node.integer("axis", node.integer("gather_axis", 0)));
  if (use.slot < 2 && node.op_type.ends_with("EmbedLayerNormalization"))
    return extent_of(2 + 2 * use.slot, 0);
  const bool is_index =
      (use.slot == 1 && (node.op_type.starts_with("Gather") || node.op_type.starts_with("Scatter") ||
                         node.op_type.ends_with("Loss"))) ||
      (use.slot != 0 && is_one_of(node, {"GroupQueryAttention", "RotaryEmbedding", "TensorScatter"}));
  return is_index ? std::optional(1) : std::nullopt;
}

/// Indices stay inside their tables, masks let everything through, and a setting such as a sample rate is
/// what the model compares it with.
ExampleRange range_for(const NodeArg& input) {
  std::string name = input.name();
  for (char& c : name) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  const ElementType type = input.type().element;
  if (name.find("mask") != std::string::npos) return {1, 0};
  if (detail::float_types.contains(type)) return {0, 1};
  std::optional<std::int64_t> places;
  double setting = type == ElementType::boolean ? 0 : 1;
  std::vector<const NodeArg*> copies{&input};
  for (std::set<const NodeArg*> seen; !copies.empty();) {
    const NodeArg* const value = copies.back();
    copies.pop_back();
    if (value == nullptr || !seen.insert(value).second) continue;
    for (const NodeArg::Use& use : value->consumers()) {
      if (const auto own = places_for(use)) places = std::min(places.value_or(*own), *own);
      if (use.slot == 0 && is_one_of(*use.node, {"Cast", "Expand", "Flatten", "Identity", "Reshape", "Slice",
                                                 "Squeeze", "Transpose", "Unsqueeze"}))
        copies.push_back(use.node->output());
      const Tensor* const other =
          use.node->op_type == "Equal" ? stored_form(use.node->input(1 - use.slot)) : nullptr;
      if (other != nullptr && other->size() == 1 && other->type() != ElementType::string)
        setting = std::max(setting, numbers_of(*other, 0, 1).front());
    }
  }
  if (places) return {0, static_cast<double>(*places)};
  return type == ElementType::uint8 ? ExampleRange{0, 256} : ExampleRange{setting, 0};
}

Result<Tensor> example_tensor(const NodeArg& input, const Shape& shape, std::uint64_t most_bytes) {
  const ElementType type = input.type().element;
  TYKE_ASSIGN(const std::size_t count, detail::checked_count(shape, Code::bad_argument));
  if ((type == ElementType::string ? count * sizeof(std::string) : detail::byte_size(type, count)) >
      most_bytes)
    return detail::fail_long(Code::run_failed, "input '{}' of shape {} passes the memory limit", input.name(),
                             shape);
  TYKE_ASSIGN(Tensor tensor, blank_tensor(type, shape));
  if (type == ElementType::string) return tensor;
  const ExampleRange range = range_for(input);
  std::uint32_t state = 1;
  std::vector<double> numbers(block_of_numbers);
  for (std::size_t first = 0; first < count && !is_complex(type); first += numbers.size()) {
    for (double& number : numbers) {
      number = range.least + range.width * ((state = state * 1664525 + 1013904223) >> 8) * 0x1p-24;
      if (!detail::float_types.contains(type)) number = std::floor(number);
    }
    detail::convert(ElementType::float64, numbers.data(), 0, type, tensor.data(), first,
                    std::min(numbers.size(), count - first));
  }
  return tensor;
}

}  // namespace

Status add_examples(const std::string& path, const std::vector<std::string>& shapes, std::uint64_t most_bytes,
                    Inputs& inputs) {
  TYKE_ASSIGN(Model model, skim_model(path));
  TYKE_TRY(detail::lift_constants(model.graph));
  ShapePins pins(model.graph);
  TYKE_TRY(pins.add_all(shapes));
  std::set<std::string> given;
  for (const NamedValue& named : inputs) {
    given.insert(named.name);
    if (const NodeArg* input = model.graph.find_arg(named.name))
      pins.learn_from(*input, named.value.tensor().shape());
  }
  pins.apply_symbols();
  std::vector<std::string> open;
  for (const NodeArg* input : model.graph.inputs()) {
    if (input->initializer() != nullptr || given.contains(input->name())) continue;
    if (!input->has_tensor_or_scalar_shape() || input->shape()->size() > max_rank) {
      return detail::fail_long(
          Code::bad_argument,
          "input '{}' has no declared shape, so give it with --shape, --input or --input-dir", input->name());
    }
    Shape shape;
    for (const Dimension& axis : *input->shape())
      shape.push_back(axis.is_number() ? axis.extent() : pins.extent_or_one(axis.symbol));
    if (!std::ranges::all_of(*input->shape(), &Dimension::is_number))
      open.push_back(printable(input->name() + to_string(*input->shape())));
    TYKE_ASSIGN(const Tensor tensor, example_tensor(*input, shape, most_bytes));
    inputs.push_back({input->name(), tensor});
  }
  constexpr std::size_t most_named = 3;
  if (open.size() > most_named) open.resize(most_named), open.emplace_back("others");
  if (!open.empty()) note("1 is taken for the open extents of {}; --shape sets them", joined(open));
  return {};
}

}  // namespace tyke::cli
