#include <algorithm>

#include "cpp_text.hpp"
#include "loops.hpp"

namespace tyke::cli::compiler {
namespace {

/// With loops of one trip left out, and neighbours joined where every tensor allows it.
std::string spell_walk(const Shape& shape, const std::vector<Strided>& tensors) {
  std::vector<std::int64_t> extents;
  std::vector<std::vector<std::int64_t>> steps;
  for (std::size_t axis = 0; axis < shape.rank(); ++axis) {
    if (shape[axis] == 1) continue;
    std::vector<std::int64_t> own;
    for (const Strided& tensor : tensors) own.push_back(tensor.steps[axis]);
    const auto continues = [&](std::int64_t outer, std::int64_t inner) {
      return outer == inner * shape[axis];
    };
    if (steps.empty() || !std::ranges::equal(steps.back(), own, continues)) {
      extents.push_back(1);
      steps.emplace_back();
    }
    extents.back() *= shape[axis];
    steps.back() = own;
  }
  if (extents.empty()) {
    extents.push_back(1);
    steps.emplace_back(tensors.size(), 1);
  }
  const auto list = [](const std::vector<std::int64_t>& numbers) {
    return "{" + comma_list(numbers, integer_literal) + "}";
  };
  return braced(formatted("v2::Walk<{}, {}>", extents.size(), tensors.size()), list(extents),
                braced("", comma_list(steps, list)));
}

}  // namespace

std::vector<std::int64_t> dense_steps(const Shape& shape) {
  std::vector<std::int64_t> steps;
  for (std::size_t axis = 0; axis < shape.rank(); ++axis)
    steps.push_back(static_cast<std::int64_t>(shape.count(axis + 1)));
  return steps;
}

Strided broadcast(const Operand& operand, const Shape& shape) {
  std::vector<std::int64_t> steps = dense_steps(operand.shape);
  for (std::size_t axis = 0; axis < steps.size(); ++axis)
    steps[axis] = operand.shape[axis] == 1 ? 0 : steps[axis];
  steps.insert(steps.begin(), shape.rank() - std::min(shape.rank(), steps.size()), 0);
  steps.erase(steps.begin(), steps.end() - static_cast<std::ptrdiff_t>(shape.rank()));
  return {operand, steps};
}

std::string declare_formula(PlanBuilder& builder, std::size_t operands, const std::string& body) {
  std::string text = "[](";
  for (std::size_t i = 0; i < operands; ++i)
    text += formatted("{}[[maybe_unused]] auto x{}", i != 0 ? ", " : "", i);
  const bool names_type = body.find("V(") != std::string::npos;
  return builder.declare("formula", "auto",
                         text + ") { " + (names_type ? "using V = decltype(x0); " : "") + body + " }");
}

std::string spell_step(const detail::ChainStep& step, const std::string& a, const std::string& b) {
  using enum detail::ChainOp;
  const std::string first = float_literal(step.numbers[0]);
  const std::string second = float_literal(step.numbers[1]);
  const auto call = [&](const char* name) {
    return formatted("v2::{}({})", name, step.op <= minimum ? a + ", " + b : a);
  };
  // clang-format off
  switch (step.op) {
    case add:          return a + " + " + b;
    case subtract:     return a + " - " + b;
    case multiply:     return a + " * " + b;
    case divide:       return a + " / " + b;
    case maximum:      return call("max");
    case minimum:      return call("min");
    case negate:       return call("negate");
    case absolute:     return call("abs");
    case root:         return call("sqrt");
    case exp:          return call("exp");
    case erf:          return call("erf");
    case sin:          return call("sin");
    case sigmoid:      return call("sigmoid");
    case tanh:         return call("tanh");
    case gelu:         return call("gelu");
    case gelu_tanh:    return call("gelu_tanh");
    case constant:     return formatted("V({})", first);
    case dequantize:   return formatted("({} - {}) * {}", a, second, first);
    case round:        return formatted("v2::steps({}, {}, {}, {}) * {}", a, first, second, float_literal(step.numbers[2]), first);
    case relu:         return formatted("v2::at_least({}, V(0))", a);
    case clip:         return formatted("v2::clamp({}, V({}), V({}))", a, first, second);
    case leaky_relu:   return formatted("v2::select({} < V(0), {} * {}, {})", a, a, first, a);
    case hard_sigmoid: return formatted("v2::clamp({} * {} + {}, V(0), V(1))", a, first, second);
    case hard_swish:   return formatted("{} * (v2::clamp({} + V(3), V(0), V(6)) * (1.0F / 6))", a, a);
    case swish:        return formatted("{} * v2::sigmoid({} * {})", a, a, first);
  }
  // clang-format on
  return {};
}

std::string spell_quantization(const std::string& x, float scale, float zero, ElementType type) {
  const float lowest = (type == ElementType::int8 ? -128.0F : 0.0F) - zero;
  return formatted("return v2::steps({}, {}, {}, {}) + {};", x, float_literal(scale), float_literal(lowest),
                   float_literal(lowest + 255), float_literal(zero));
}

void emit_map(PlanBuilder& builder, const Shape& shape, const Strided& y, const std::string& body,
              const std::vector<Strided>& operands, Elements elements) {
  std::vector<Strided> tensors{y};
  tensors.insert(tensors.end(), operands.begin(), operands.end());
  std::string arguments = builder.use(y.start) + ", " + declare_formula(builder, operands.size(), body);
  for (const Strided& operand : operands) arguments += ", " + builder.use(operand.start);
  builder.emit(formatted("v2::{}<{}>({});", elements == Elements::as_floats ? "map" : "map_elements",
                         spell_walk(shape, tensors), arguments));
}

void emit_map(PlanBuilder& builder, const Operand& y, const std::string& body,
              const std::vector<Operand>& operands, Elements elements) {
  std::vector<Strided> strided;
  for (const Operand& operand : operands) {
    strided.push_back(broadcast(operand, y.shape));
    const auto is_read_otherwise = [&](const Operand& other) {
      return other.buffer == operand.buffer && other.shape != y.shape;
    };
    if (operand.type == y.type && std::ranges::none_of(operands, is_read_otherwise))
      builder.allow_in_place(y, operand);
  }
  emit_map(builder, y.shape, broadcast(y, y.shape), body, strided, elements);
}

void emit_copy(PlanBuilder& builder, const Shape& shape, const Strided& y, const Strided& x) {
  if (shape.count() == 0) return;
  const std::string target = builder.use(y.start);
  builder.emit(formatted("v2::copy<{}>({}, {});", spell_walk(shape, {y, x}), target, builder.use(x.start)));
}

void emit_copy(PlanBuilder& builder, const Operand& y, const Operand& x) {
  if (!detail::packed_types.contains(y.type))
    return emit_copy(builder, y.shape, broadcast(y, y.shape), broadcast(x, y.shape));
  const Shape bytes{static_cast<std::int64_t>(y.bytes())};
  emit_copy(builder, bytes, {y, {1}}, {x, {1}});
}

std::string spell_lines(const Shape& shape, std::size_t first, std::size_t last) {
  return braced("v2::Lines", shape.count(0, first), shape.count(first, last), shape.count(last));
}

std::string spell_failure(std::string_view message) {
  return formatted("return tyke::Status(tyke::Code::run_failed, {});", string_literal(message));
}

}  // namespace tyke::cli::compiler
