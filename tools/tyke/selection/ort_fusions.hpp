#pragma once

// ONNX Runtime writes its configs from a graph that it has optimised, so they name its fused operators in
// place of those that the model has.

#include <string_view>

namespace tyke::cli {

/// The standard operators, separated by spaces, that ONNX Runtime may have made this one from; none if it is
/// no such operator.
std::string_view fused_from(std::string_view domain, std::string_view name);

/// Whether it belongs to ONNX Runtime's blocked layouts, which no portable file has.
inline bool is_private_layout(std::string_view domain) { return domain == "com.microsoft.nchwc"; }

}  // namespace tyke::cli
