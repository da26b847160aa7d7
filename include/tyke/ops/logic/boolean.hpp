#pragma once

#include "tyke/compute/elementwise/binary.hpp"
#include "tyke/compute/elementwise/unary.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// Whether both are true.
struct And {
  static constexpr OpId id{"And"};
  using Kernel = detail::Binary<And>;

  bool operator()(bool a, bool b) const { return a && b; }
};

/// Whether either is true.
struct Or {
  static constexpr OpId id{"Or"};
  using Kernel = detail::Binary<Or>;

  bool operator()(bool a, bool b) const { return a || b; }
};

/// Whether exactly one is true.
struct Xor {
  static constexpr OpId id{"Xor"};
  using Kernel = detail::Binary<Xor>;

  bool operator()(bool a, bool b) const { return a != b; }
};

/// Whether x is false.
struct Not {
  static constexpr OpId id{"Not"};
  using Kernel = detail::Unary<Not>;

  bool operator()(bool x) const { return !x; }
};

}  // namespace tyke::ops::inline TYKE_ISA
