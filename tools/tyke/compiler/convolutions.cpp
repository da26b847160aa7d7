// Convolutions with their channels last, in float and in bytes.

#include <algorithm>
#include <cmath>
#include "cpp_text.hpp"
#include "loops.hpp"
#include "products.hpp"

namespace tyke::cli::compiler {
namespace {

WeightLayout filter_layout(const Tensor& w) { return {w, w.shape().count(1), w.shape().count(2)}; }

/// Whether neither the residual nor the convolution's own result is broadcast in their sum. `window` has the
/// sum's shape.
bool has_plain_residual(const Tracer& tracer, const Node& node, const Window& window, const Tensor& w,
                        const NodeArg* residual) {
  if (residual == nullptr) return true;
  const Shape& y = tracer.shape(node.output());
  // Had the result an extent of 1 where the sum has more, the last window would start past the padding.
  const auto is_own = [&](const Window::Axis& axis, std::size_t from_end) {
    const auto pads = node.integers("pads");
    const std::int64_t after = pads.size() >= 2 * from_end ? pads[pads.size() - from_end] : 0;
    return axis.output == 1 ||
           (node.string("auto_pad").starts_with("SAME") ? axis.stride < axis.input
                                                        : axis.place(1, axis.taps - 1) < axis.input + after);
  };
  return tracer.shape(residual) == y && y.extent(0) == window.batch && y.back() == w.shape()[0] &&
         is_own(window.columns, 1) && is_own(window.rows, 2);
}

namespace floats {

enum Input : std::uint8_t { w, bias, residual, scale, shift, first_x };

/// The inputs joined along their channels, scaled, shifted and rectified as the node says.
Operand joined_input(Tracer& tracer, const Node& node, const Shape& shape) {
  const bool is_adjusted = node.input(scale) != nullptr;
  if (!is_adjusted && node.inputs().size() == first_x + 1) return tracer.operand(node.input(first_x));
  const Operand joined = tracer.temporary(ElementType::float32, shape);
  const char* const body = node.integer("input_relu", 0) != 0 ? "return v2::at_least(x0 * x1 + x2, V(0));"
                                                              : "return x0 * x1 + x2;";
  std::size_t channel = 0;
  for (const NodeArg* input : node.inputs().subspan(first_x)) {
    const Shape& part = tracer.shape(input);
    const Strided target{joined.part(channel, part), dense_steps(shape)};
    const Strided source = broadcast(tracer.operand(input), part);
    const auto of_channels = [&](Input list) {
      return broadcast(tracer.operand(node.input(list)).part(channel, {part.back()}), part);
    };
    is_adjusted ? emit_map(tracer, part, target, body, {source, of_channels(scale), of_channels(shift)})
                : emit_copy(tracer, part, target, source);
    channel += static_cast<std::size_t>(part.back());
  }
  return joined;
}

bool translate(Tracer& tracer, const Node& node) {
  const Tensor& weights = *tracer.known(node.input(w));
  Shape x = tracer.shape(node.input(first_x));
  x.back() = weights.shape()[1] * node.integer("group", 1);
  const std::optional<Window> window =
      window_of(node, x, tracer.shape(node.output()), weights.shape().axes(2));
  if (!window || !has_plain_residual(tracer, node, *window, weights, node.input(residual))) return false;
  FloatEpilogue epilogue{.bias = tracer.known_floats(node.input(bias)),
                         .formula = formula_of(fused_activation(node))};
  if (const Attribute* const factors = node.attribute("output_scale")) epilogue.factors = factors->floats;
  if (node.input(residual) != nullptr) epilogue.residual = tracer.operand(node.input(residual));
  const Operand input = joined_input(tracer, node, x);
  emit_float_product(tracer, *window, input, filter_layout(weights), epilogue, tracer.define(node.output()));
  return true;
}

}  // namespace floats

namespace codes {

// clang-format off
enum Input : std::uint8_t {
  x, x_scale, x_zero, w, w_scale, w_zero, y_scale, y_zero, bias,
  residual, residual_scale, residual_zero, sum_scale, sum_zero, real_bias
};
// clang-format on

std::string spell_addend(Tracer& tracer, const Operand& operand, const Coding& coding, const Coding& sum) {
  return braced(formatted("v2::Addend<{}>", pointee_of(coding.type)), tracer.use(operand), coding.zero,
                float_literal(coding.scale / sum.scale));
}

bool translate(Tracer& tracer, const Node& node) {
  const auto coding = [&](Input scale, Input zero) {
    return Coding::of(tracer, tracer.type(node.input(zero)), node.input(scale), node.input(zero));
  };
  for (const Input input : {w, w_scale, w_zero, bias, real_bias}) {
    if (node.input(input) != nullptr && tracer.known(node.input(input)) == nullptr) return false;
  }
  const Tensor& weights = tracer.sample(node.input(w));
  const std::optional<Window> window =
      window_of(node, tracer.shape(node.input(x)), tracer.shape(node.output()), weights.shape().axes(2));
  const std::optional<Coding> given = coding(x_scale, x_zero);
  const std::optional<Coding> own = coding(y_scale, y_zero);
  if (!window || !given || !own || !has_plain_residual(tracer, node, *window, weights, node.input(residual)))
    return false;
  const bool adds = node.input(residual) != nullptr;
  const std::optional<Coding> other = adds ? coding(residual_scale, residual_zero) : own;
  const std::optional<Coding> sum = adds ? coding(sum_scale, sum_zero) : own;
  constexpr float largest_weight = 128;
  if (!other || !sum || !(std::max(own->scale, other->scale) / sum->scale < largest_weight)) return false;

  std::vector<float> scales = tracer.known_floats(node.input(w_scale));
  for (float& scale : scales) scale *= given->scale;
  auto product = ByteProduct::of(*window, given->type, given->zero, filter_layout(weights),
                                 tracer.known_floats(node.input(w_zero)));
  if (!product || !product->requantize(tracer.sample(node.input(bias)).elements<std::int32_t>(), scales,
                                       tracer.known_floats(node.input(real_bias)), *own))
    return false;

  const detail::Activation activation = fused_activation(node);
  const Operand y = tracer.define(node.output());
  const Operand convolved = adds ? tracer.temporary(own->type, y.shape) : y;
  product->emit_codes(tracer, tracer.operand(node.input(x)),
                      own->spell_range(activation.low(), activation.high()), convolved);
  if (!adds) return true;
  tracer.allow_in_place(y, convolved);
  const std::string first = spell_addend(tracer, convolved, *own, *sum);
  const std::string second = spell_addend(tracer, tracer.operand(node.input(residual)), *other, *sum);
  tracer.emit(formatted("v2::add_codes({}, {}, {}, {}, {});", y.shape.count(), first, second,
                        sum->spell_range(node.integer("sum_relu", 0) != 0 ? 0 : -INFINITY, INFINITY),
                        tracer.use(y)));
  return true;
}

}  // namespace codes
}  // namespace

bool translate_convolution(Tracer& tracer, const Node& node) {
  if (is_op(node, OpName::tyke_ChannelsLastConv)) return floats::translate(tracer, node);
  return is_op(node, OpName::tyke_ChannelsLastQLinearConv) && codes::translate(tracer, node);
}

}  // namespace tyke::cli::compiler
