#include <algorithm>
#include <cmath>
#include <limits>

#include "../values/elements.hpp"
#include "integer_weights.hpp"
#include "tyke/compute/convert/convert.hpp"
#include "tyke/graph/conversion/scale_weights.hpp"

namespace tyke::cli {

namespace {

bool is_all_finite(const Tensor& weights) {
  return std::ranges::all_of(weights.elements<float>(), [](float weight) { return std::isfinite(weight); });
}

/// `scale_of` gives the scale of the element at an index.
template <class ScaleOf>
Result<Tensor> codes_of(const Tensor& weights, ElementType type, ScaleOf scale_of) {
  const double most = std::ldexp(1, static_cast<int>(bits_of(type)) - 1) - 1;
  std::vector<std::int32_t> codes(weights.size());
  for (std::size_t i = 0; i < codes.size(); ++i)
    codes[i] = static_cast<std::int32_t>(
        std::clamp(std::nearbyint(double{weights.elements<float>()[i]} / scale_of(i)), -most - 1, most));
  TYKE_ASSIGN(Tensor result, blank_tensor(type, weights.shape()));
  detail::convert(ElementType::int32, codes.data(), 0, type, result.data(), 0, codes.size());
  return result;
}

/// The axis that a product sums over, or along which a table's rows run.
std::size_t summed_axis(const Node& reader, const Shape& weights) {
  if (reader.is("MatMul")) return weights.rank() - 2;
  return channel_axis(reader, weights) == 0 ? 1 : 0;
}

/// The weight of the largest size in a block becomes -8, so that all 16 codes serve.
Status add_codes_by_block(Graph& graph, detail::FreshNames& names, const Tensor& weights, std::size_t axis,
                          std::size_t block_size, NodeArg& result) {
  const std::size_t length = weights.shape().extent(axis);
  const std::size_t inner = weights.shape().count(axis + 1);
  const std::size_t blocks = (length + block_size - 1) / block_size;
  const auto block_of = [&](std::size_t i) {
    return (i / inner / length * blocks + i / inner % length / block_size) * inner + i % inner;
  };
  Shape shape = weights.shape();
  shape[axis] = static_cast<std::int64_t>(blocks);
  std::vector<float> scales(shape.count(), std::numeric_limits<float>::min());
  for (std::size_t i = 0; i < weights.size(); ++i) {
    float& scale = scales[block_of(i)];
    if (const float own = weights.elements<float>()[i] / -8; std::abs(own) > std::abs(scale)) scale = own;
  }
  TYKE_ASSIGN(const Tensor codes,
              codes_of(weights, ElementType::int4, [&](std::size_t i) { return scales[block_of(i)]; }));
  TYKE_ASSIGN(const Tensor factors, Tensor::from<float>(shape, scales));
  Node& node = detail::add_step(graph, "DequantizeLinear",
                                {&names.add_constant(graph, result.name() + "_codes", codes),
                                 &names.add_constant(graph, result.name() + "_scale", factors)},
                                result);
  node.attributes = {{"axis", axis}, {"block_size", block_size}};
  return {};
}

}  // namespace

std::size_t channel_axis(const Node& reader, const Shape& weights) {
  if (reader.is("MatMul")) return weights.rank() - 1;
  return reader.is("ConvTranspose") || (reader.is("Gemm") && reader.integer("transB", 0) == 0) ? 1 : 0;
}

std::optional<std::vector<float>> channel_scales(const Tensor& weights, std::size_t axis, bool reduce_range) {
  if (weights.shape().rank() < 2 || weights.size() == 0 || !is_all_finite(weights)) return std::nullopt;
  constexpr float least_scale = 1e-20F;  // whose product with another is still a normal float
  std::vector<float> scales(weights.shape().extent(axis), least_scale);
  const std::size_t inner = weights.shape().count(axis + 1);
  for (std::size_t i = 0; i < weights.size(); ++i) {
    float& scale = scales[i / inner % scales.size()];
    scale = std::max(scale, std::abs(weights.elements<float>()[i]) / (reduce_range ? 63.0F : 127.0F));
  }
  return scales;
}

Status add_codes_by_channel(Graph& graph, detail::FreshNames& names, const Tensor& weights, std::size_t axis,
                            std::span<const float> scales, ElementType type, NodeArg& result) {
  const std::size_t inner = weights.shape().count(axis + 1);
  TYKE_ASSIGN(const Tensor codes,
              codes_of(weights, type, [&](std::size_t i) { return scales[i / inner % scales.size()]; }));
  TYKE_ASSIGN(const Tensor factors, Tensor::from({std::ssize(scales)}, scales));
  TYKE_ASSIGN(const Tensor zeros, blank_tensor(type, factors.shape()));
  // ONNX Runtime's integer kernels need the zero points spelled out.
  const std::vector inputs{&names.add_constant(graph, result.name() + "_codes", codes),
                           &names.add_constant(graph, result.name() + "_scale", factors),
                           &names.add_constant(graph, result.name() + "_zero", zeros)};
  detail::add_step(graph, "DequantizeLinear", inputs, result).set_attribute({"axis", axis});
  return {};
}

Status quantize_weights(Graph& root, const detail::KeptNodes& kept, const ConversionSettings& settings,
                        ConversionReport& report) {
  detail::FreshNames names(root);
  for (Graph* graph : graphs_in(root)) {
    for (NodeArg* value : graph->initializers()) {
      if (!detail::is_weight(*value, kept) || value->constant()->shape().rank() < 2) continue;
      const Tensor weights = *value->constant();
      const Node& reader = *value->consumers().front().node;
      const std::size_t axis = channel_axis(reader, weights.shape());
      const std::size_t summed = summed_axis(reader, weights.shape());
      const std::optional<std::vector<float>> scales = channel_scales(weights, axis, settings.reduce_range);
      if (!scales) continue;
      graph->remove_initializer(*value);
      // Along a short axis the scales of blocks would take more room than the four bits save.
      const bool has_blocks =
          settings.to == ElementType::int4 &&
          weights.shape().extent(summed) >= std::min<std::size_t>(settings.block_size, 16);
      TYKE_TRY(has_blocks
                   ? add_codes_by_block(*graph, names, weights, summed, settings.block_size, *value)
                   : add_codes_by_channel(*graph, names, weights, axis, *scales, ElementType::int8, *value));
      ++report.constants;
    }
  }
  return {};
}

}  // namespace tyke::cli
