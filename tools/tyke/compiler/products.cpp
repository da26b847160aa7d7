#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "cpp_text.hpp"
#include "loops.hpp"
#include "products.hpp"
#include "tyke/compute/fixed/product_tile.hpp"
#include "tyke/graph/attribute_views.hpp"

namespace tyke::cli::compiler {
namespace {

bool is_depthwise(const Window& window) {
  return window.groups > 1 && window.groups == window.channels && window.groups == window.outputs;
}

std::size_t terms_of(const Window& window) { return window.taps() * window.channels / window.groups; }

/// By output channel, tap and input channel.
std::string in_term_order(const Window& window, const WeightLayout& layout) {
  const std::size_t bytes = bits_of(layout.tensor.type()) / 8;
  const char* const elements = static_cast<const char*>(layout.tensor.data()) + layout.first * bytes;
  std::string ordered;
  for (std::size_t output = 0; output < window.outputs; ++output) {
    for (std::size_t tap = 0; tap < window.taps(); ++tap) {
      for (std::size_t input = 0; input < window.channels / window.groups; ++input)
        ordered.append(elements + (output * layout.output_stride + input * layout.input_stride + tap) * bytes,
                       bytes);
    }
  }
  return ordered;
}

/// Lays ordered weights out in panels, whose rows have `unit` bytes for each channel. A depthwise
/// convolution has one panel of all channels.
std::string in_panels(const Window& window, const std::string& ordered, std::size_t unit) {
  const std::size_t line = ordered.size() / window.outputs;
  const std::size_t group = is_depthwise(window) ? window.outputs : window.outputs / window.groups;
  const std::size_t most = is_depthwise(window) ? window.outputs : detail::fixed::panel_channels;
  std::string panels;
  for (std::size_t first = 0, last = 0; first < window.outputs; first = last) {
    last = first + std::min(most, group - first % group);
    for (std::size_t at = 0; at < line; at += unit) {
      const std::size_t bytes = std::min(unit, line - at);
      for (std::size_t channel = first; channel < last; ++channel)
        panels.append(ordered, channel * line + at, bytes).append(unit - bytes, '\0');
    }
  }
  return panels;
}

/// Whether no two int8 weights that share half a word can make their products pass int16.
bool has_small_pairs(const std::string& ordered, std::size_t line) {
  const auto size = [&](std::size_t at) { return std::abs(static_cast<std::int8_t>(ordered[at])); };
  for (std::size_t at = 0; at < ordered.size(); ++at) {
    if (at % line % 2 == 1 && size(at - 1) + size(at) > 128) return false;
  }
  return true;
}

Operand store_panels(Tracer& tracer, const Window& window, const std::string& ordered, ElementType unit) {
  std::string panels = in_panels(window, ordered, bits_of(unit) / 8);
  const auto count = static_cast<std::int64_t>(panels.size() * 8 / bits_of(unit));
  const Operand stored = tracer.constant(unit, {count}, std::move(panels));
  constexpr std::size_t overrun = 64;
  std::size_t& readable = tracer.plan.readable_weight_bytes;
  readable = std::max(readable, tracer.plan.buffers[stored.buffer].place + stored.bytes() + overrun);
  return stored;
}

std::vector<float> for_each_channel(std::vector<float> numbers, const Window& window, float otherwise = 0) {
  numbers.resize(window.outputs, numbers.empty() ? otherwise : numbers.front());
  return numbers;
}

/// Without its closing brace.
std::string start_float_results(Tracer& tracer, const Window& window, const FloatEpilogue& epilogue,
                                const Operand& x, const Operand& y) {
  if (epilogue.residual && epilogue.residual->buffer != x.buffer)
    tracer.allow_in_place(y, *epilogue.residual);
  const auto list = [&](const std::vector<float>& numbers) {
    return tracer.use(tracer.constant(for_each_channel(numbers, window)));
  };
  const std::string bias = list(epilogue.bias);
  const std::string factors = epilogue.factors.empty() ? "nullptr" : list(epilogue.factors);
  return "v2::FloatResults{" + formatted("{}, {}, {}, {}, {}, {}", tracer.use(y), window.outputs, bias,
                                         factors,
                                         epilogue.residual ? tracer.use(*epilogue.residual) : "nullptr",
                                         declare_formula(tracer, 1, epilogue.formula));
}

void emit_product(Tracer& tracer, const Window& window, const Operand& x, int zero, const Operand& weights,
                  const std::string& results, const Operand& y, bool are_small = false) {
  // The results of some pixels are stored once all their inputs have been read.
  if (window.is_pointwise() && !is_depthwise(window) && x.type == y.type) tracer.allow_in_place(y, x);
  const std::string name = declare_window(tracer, window);
  const char* const loop = is_depthwise(window) ? "depthwise" : "convolve";
  const char* const small = are_small && !is_depthwise(window) ? ", true" : "";
  tracer.emit(formatted("v2::{}<{}{}>({}, {}, {}, {},\n    {});", loop, name, small, tracer.use(x), zero,
                        tracer.use(weights), scratch_mark, results),
              formatted("v2::{}_scratch<{}{}>({})", loop, pointee_of(x.type), small, name));
}

}  // namespace

std::optional<Window> window_of(const Node& node, const Shape& x, const Shape& y,
                                std::span<const std::int64_t> kernel) {
  constexpr std::int64_t largest = 1 << 28;
  const std::size_t axes = kernel.size();
  if (axes == 0 || axes > 2 || x.count() == 0) return std::nullopt;
  Window window{x.extent(0), x.extent(axes + 1), y.extent(axes + 1),
                static_cast<std::size_t>(node.integer("group", 1))};
  const std::string_view auto_pad = node.string("auto_pad");
  for (std::size_t i = 0; i < axes; ++i) {
    const auto listed = [&](const char* name, std::int64_t otherwise) {
      return node.integers(name).empty() ? otherwise : node.integers(name)[i];
    };
    const std::int64_t stride = listed("strides", 1);
    const std::int64_t dilation = listed("dilations", 1);
    if (std::max({stride, dilation, kernel[i], listed("pads", 0)}) > largest) return std::nullopt;
    const std::int64_t reach = (y[i + 1] - 1) * stride + (kernel[i] - 1) * dilation + 1;
    const std::int64_t missing = std::max<std::int64_t>(reach - x[i + 1], 0);
    const std::int64_t padding = auto_pad == "SAME_UPPER"   ? missing / 2
                                 : auto_pad == "SAME_LOWER" ? missing - missing / 2
                                 : auto_pad == "VALID"      ? 0
                                                            : listed("pads", 0);
    if (reach + 8 * stride > 4 * largest) return std::nullopt;
    const auto narrow = [](std::int64_t number) { return static_cast<std::int32_t>(number); };
    (i + 1 == axes ? window.columns : window.rows) = {narrow(x[i + 1]), narrow(y[i + 1]), narrow(kernel[i]),
                                                      narrow(stride),   narrow(dilation), narrow(padding)};
  }
  return std::int64_t{window.rows.taps} * window.columns.taps <= largest ? std::optional(window)
                                                                         : std::nullopt;
}

Window matrix_window(std::size_t rows, std::size_t depth, std::size_t columns) {
  return {rows, depth, columns};
}

std::string declare_window(PlanBuilder& builder, const Window& window) {
  const auto axis = [](const Window::Axis& each) {
    return braced("", each.input, each.output, each.taps, each.stride, each.dilation, each.padding);
  };
  return builder.declare("window", "v2::Window",
                         braced("", window.batch, window.channels, window.outputs, window.groups,
                                axis(window.rows), axis(window.columns)));
}

detail::Activation fused_activation(const Node& node) {
  const AttributeViews views(node);
  AttributeReader reader(views.views(), node.since_version());
  detail::Activation activation;
  detail::read_activation(reader, activation);
  return activation;
}

std::string formula_of(const detail::Activation& activation) {
  if (activation.kind == detail::Activation::Kind::none) return FloatEpilogue().formula;
  const auto op = static_cast<detail::ChainOp>(static_cast<int>(detail::ChainOp::constant) +
                                               static_cast<int>(activation.kind));
  return formatted("return {};", spell_step({op, {}, {activation.alpha, activation.beta}}, "x0", ""));
}

void emit_float_product(Tracer& tracer, const Window& window, const Operand& x, const WeightLayout& weights,
                        const FloatEpilogue& epilogue, const Operand& y) {
  tracer.note_stored(weights.tensor);
  const Operand panels = store_panels(tracer, window, in_term_order(window, weights), weights.tensor.type());
  emit_product(tracer, window, x, 0, panels, start_float_results(tracer, window, epilogue, x, y) + "}", y);
}

std::optional<Coding> Coding::of(const Tracer& tracer, ElementType type, const NodeArg* scale,
                                 const NodeArg* zero) {
  const std::optional<float> step = tracer.known_scalar(scale);
  const std::optional<float> origin = zero != nullptr ? tracer.known_scalar(zero) : 0;
  if (!byte_types.contains(type) || !step || !origin || !(*step > 0) ||
      tracer.type(scale) != ElementType::float32)
    return std::nullopt;
  return Coding{type, *step, static_cast<int>(*origin)};
}

std::string Coding::spell_range(float low, float high) const {
  const float lowest = type == ElementType::int8 ? -128 : 0;
  const auto code = [&](float bound) {
    return static_cast<int>(
        std::clamp(std::nearbyint(bound / scale) + static_cast<float>(zero), lowest, lowest + 255));
  };
  return braced("", zero, code(std::isnan(low) ? -INFINITY : low), code(std::isnan(high) ? INFINITY : high));
}

std::optional<ByteProduct> ByteProduct::of(const Window& window, ElementType x_type, int x_zero,
                                           const WeightLayout& weights,
                                           const std::vector<float>& weight_zeros) {
  constexpr std::size_t most_terms = 16384;  // their sum and its offset stay below 2^30
  const std::size_t terms = terms_of(window);
  if (!byte_types.contains(weights.tensor.type()) || terms > most_terms) return std::nullopt;
  ByteProduct product;
  product.window_ = window;
  product.x_zero_ = x_zero;
  product.original_ = weights.tensor;
  product.weights_ = in_term_order(window, weights);
  const std::vector<float> zeros = for_each_channel(weight_zeros, window);
  const int zero_as_read = x_zero + (x_type == ElementType::int8 && !is_depthwise(window) ? 128 : 0);
  for (std::size_t channel = 0; channel < window.outputs; ++channel) {
    std::int32_t sum = 0;
    for (char& code : std::span(product.weights_).subspan(channel * terms, terms)) {
      const int stored = weights.tensor.type() == ElementType::int8 ? static_cast<std::int8_t>(code)
                                                                    : static_cast<std::uint8_t>(code);
      const int weight = stored - static_cast<int>(zeros[channel]);
      if (weight < INT8_MIN || weight > INT8_MAX) return std::nullopt;
      code = static_cast<char>(weight);
      sum += weight;
    }
    product.offsets_.push_back(-zero_as_read * sum);
  }
  return product;
}

bool ByteProduct::requantize(std::span<const std::int32_t> bias, const std::vector<float>& scales,
                             const std::vector<float>& real_bias, const Coding& coding) {
  constexpr double largest_bias = 1 << 30;
  constexpr double negligible_steps = 1.0 / 64;
  const std::vector<float> channel_scales = for_each_channel(scales, window_);
  const std::vector<float> shifts = for_each_channel(real_bias, window_);
  std::vector<std::int32_t> offsets = offsets_;
  multipliers_.clear();
  for (std::size_t channel = 0; channel < window_.outputs; ++channel) {
    const float multiplier = multipliers_.emplace_back(channel_scales[channel] / coding.scale);
    const double exact =
        double{shifts[channel]} / channel_scales[channel] + (bias.empty() ? 0 : bias[channel]);
    if (!(multiplier > 0 && multiplier < 0x1p22F && std::abs(exact) < largest_bias) ||
        std::abs(exact - std::nearbyint(exact)) * multiplier > negligible_steps)
      return false;
    offsets[channel] += static_cast<std::int32_t>(std::nearbyint(exact));
  }
  offsets_ = offsets;
  return true;
}

void ByteProduct::emit(Tracer& tracer, const Operand& x, const std::string& results, const Operand& y) const {
  tracer.note_stored(original_);
  const Operand panels =
      store_panels(tracer, window_, weights_, is_depthwise(window_) ? ElementType::int8 : ElementType::int32);
  emit_product(tracer, window_, x, x_zero_, panels, results, y, has_small_pairs(weights_, terms_of(window_)));
}

void ByteProduct::emit_codes(Tracer& tracer, const Operand& x, const std::string& range,
                             const Operand& y) const {
  const std::string bias = tracer.use(tracer.constant(offsets_));
  const std::string multipliers = tracer.use(tracer.constant(multipliers_));
  emit(tracer, x, braced("v2::CodeResults", tracer.use(y), window_.outputs, bias, multipliers, range), y);
}

void ByteProduct::emit_floats(Tracer& tracer, const Operand& x, const FloatEpilogue& epilogue,
                              const Operand& y) const {
  const std::string start = start_float_results(tracer, window_, epilogue, x, y);
  emit(tracer, x, start + ", " + tracer.use(tracer.constant(offsets_)) + "}", y);
}

}  // namespace tyke::cli::compiler
