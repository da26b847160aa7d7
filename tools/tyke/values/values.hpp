#pragma once

#include <string>

#include "tyke/core/value.hpp"
#include "tyke/graph/node_arg.hpp"

namespace tyke::cli {

/// One line with a value's type, shape, first elements and range.
std::string summarize(const Value& value);

/// A float may be `absolute + relative * |expected|` off, and an integer `absolute`. The defaults are ONNX's.
struct Tolerance {
  double relative = 1e-3;
  double absolute = 1e-7;
};

/// How two values differ; empty if they do not. NaN equals NaN.
std::string difference(const Value& actual, const Value& expected, Tolerance tolerance);

/// A tensor for a declared input, with 1 for each unknown extent: seeded floats in [0, 1), or zeros.
Result<Value> example_value(const NodeArg& input);

}  // namespace tyke::cli
