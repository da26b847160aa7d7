#pragma once

// ONNX Runtime's operators have features that only its GPU kernels run. These refuse them.

#include <cstddef>
#include <string_view>

#include "tyke/core/operator.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// Reads an attribute of which only one value is handled.
template <class T>
void read_only_default(AttributeReader& read, std::string_view name, T handled) {
  T given = handled;
  read(name, given);
  if (given != handled)
    read.reject(
        fail(Code::unsupported, "attribute '{}' is {}, but only {} is handled", name, given, handled));
}

/// Fails if any of inputs [first, end) is given.
inline Status refuse_inputs(const Planner& planner, std::size_t first, std::size_t end,
                            std::string_view purpose) {
  for (std::size_t input = first; input < end; ++input) {
    if (planner.has_input(input))
      return fail(Code::unsupported, "input {}, for {}, is not handled", input, purpose);
  }
  return {};
}

}  // namespace tyke::detail::inline TYKE_ISA
