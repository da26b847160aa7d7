#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

namespace tyke {

/// What `convert_floats` did.
struct ConversionReport {
  /// A constant with values that the new type cannot hold.
  struct OutOfRange {
    std::string name;
    std::size_t count = 0;
    float original = 0;     ///< The first such value,
    float replacement = 0;  ///< and what it became.
  };

  std::size_t constants = 0;  ///< How many were converted.
  std::vector<OutOfRange> out_of_range;

  /// The operators that still compute in float, between Casts, and how many nodes of each.
  std::map<std::string, std::size_t> left_in_float;

  /// Empty if the result is standard ONNX. Otherwise, the node that kept it at an opset that lacks the type.
  std::string beyond_the_standard;
};

}  // namespace tyke
