#pragma once

#include <string>

#include "tyke/core/tensor.hpp"
#include "tyke/graph/node_arg.hpp"

namespace tyke::cli {

/// Whether text that names no file was meant as a value for this input.
bool looks_like_literal(const std::string& text, const NodeArg& input);

/// A number, `true`, `false`, a string or nested lists in JSON, as a tensor of the input's type. Axes of 1
/// are put in front up to the input's rank.
Result<Tensor> parse_literal(const std::string& text, const NodeArg& input);

}  // namespace tyke::cli
