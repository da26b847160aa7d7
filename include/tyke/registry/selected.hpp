#pragma once

// What the generated lists of operators need in order to apply a `Selection`.

#include <type_traits>

#include "tyke/registry/registry.hpp"
#include "tyke/registry/selection.hpp"

namespace tyke::detail::inline TYKE_ISA {

template <Selection selection>
struct Chosen {
  static constexpr Selection value = selection;
};

/// An operator that is not chosen stays an incomplete type, so its header is not needed.
template <class Op, OpName name, class Choice>
using Selected = std::conditional_t<Choice::value.has(name), Use<Op, TypeSet<Choice::value.types_of(name)>>, Unused>;

}  // namespace tyke::detail::inline TYKE_ISA
