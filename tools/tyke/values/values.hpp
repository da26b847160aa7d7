#pragma once

#include <string>

#include "tyke/core/value.hpp"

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

}  // namespace tyke::cli
