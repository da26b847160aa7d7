#pragma once

#include <string>
#include <vector>

#include "converter.hpp"
#include "tyke/core/function_ref.hpp"

namespace tyke::cli {

/// Of the worst output.
struct Cost {
  double error = 0;
  double noise = 0;  ///< As `Errors::noise`.
};

/// What a conversion costs with these nodes left in float, on all the samples or on a few.
using MeasureCost = FunctionRef<Result<Cost>(const std::vector<std::string>& keep, bool on_all_samples)>;

/// Errors to get below.
struct Aims {
  double needed;
  double wanted;  ///< Smaller, and pursued only while few of the weights are kept.
};

/// Few nodes, with few weights, whose keeping meets the aims; or else all of them.
Result<std::vector<std::string>> find_nodes_to_keep(const std::vector<KeepableNode>& nodes, Aims aims,
                                                    MeasureCost measure);

}  // namespace tyke::cli
