#pragma once

// Weights as integers behind a DequantizeLinear.

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "converter.hpp"
#include "tyke/graph/conversion/fresh_names.hpp"
#include "tyke/graph/conversion/kept_nodes.hpp"

namespace tyke::cli {

/// The axis of a product's weights, or of a Gather's table, along which each item may have its own scale.
std::size_t channel_axis(const Node& reader, const Shape& weights);

/// For symmetric int8 codes, one for each channel; nothing if a weight is not finite.
std::optional<std::vector<float>> channel_scales(const Tensor& weights, std::size_t axis, bool reduce_range);

/// Makes `result` the weights as codes of this type, which is int8 or int32, times their channel's scale.
Status add_codes_by_channel(Graph& graph, detail::FreshNames& names, const Tensor& weights, std::size_t axis,
                            std::span<const float> scales, ElementType type, NodeArg& result);

/// Stores each float weight of a product or an embedding as int8 by channel, or as int4 by blocks.
Status quantize_weights(Graph& root, const detail::KeptNodes& kept, const ConversionSettings& settings,
                        ConversionReport& report);

}  // namespace tyke::cli
