#pragma once

namespace tyke {

/// A list of types, such as `List<float, bfloat16>`.
template <class... Types>
struct List {};

}  // namespace tyke
