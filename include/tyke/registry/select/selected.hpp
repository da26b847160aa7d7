#pragma once

// What the generated lists of operators need in order to apply a `Selection`.

#include <cstdint>
#include <type_traits>

#include "tyke/registry/registry.hpp"
#include "tyke/registry/selection.hpp"

namespace tyke::detail::inline TYKE_ISA {

template <Selection selection>
struct Chosen {
  static constexpr bool has(OpName name) { return selection.has(name); }
  static constexpr std::uint32_t type_bits(OpName name) { return selection.types_of(name).bits; }
};

/// An operator that is not chosen stays an incomplete type, so its header is not needed.
template <class Op, OpName name, class Choice>
using Selected = std::conditional_t<Choice::has(name), Use<Op, TypeSet<Choice::type_bits(name)>>, Unused>;

}  // namespace tyke::detail::inline TYKE_ISA
