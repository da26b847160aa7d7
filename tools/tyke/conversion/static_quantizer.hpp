#pragma once

// Quantises the values between nodes, in the QDQ form.

#include <vector>

#include "converter.hpp"
#include "tyke/graph/conversion/kept_nodes.hpp"

namespace tyke::cli {

/// The computed floats of a resolved graph that `quantize_statically` may want the range of.
std::vector<const NodeArg*> values_to_calibrate(const Graph& graph);

/// Takes a resolved float model, and puts uint8 codes around the products of its main graph, and around the
/// pools, sums and data movement between them. The graph's outputs stay unrounded.
Status quantize_statically(Converted& done, const ValueRanges& ranges, const detail::KeptNodes& kept,
                           const ConversionSettings& settings);

}  // namespace tyke::cli
