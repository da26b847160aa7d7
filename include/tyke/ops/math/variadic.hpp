#pragma once

#include <cstddef>

#include "tyke/compute/elementwise/variadic.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// The largest of the inputs. NaN propagates.
struct Max {
  static constexpr OpId id{"Max"};
  using Kernel = detail::Variadic<Max>;

  template <detail::Lanes V>
  V operator()(V a, V b) const {
    return detail::math::max(a, b);
  }
};

/// The smallest of the inputs. NaN propagates.
struct Min {
  static constexpr OpId id{"Min"};
  using Kernel = detail::Variadic<Min>;

  template <detail::Lanes V>
  V operator()(V a, V b) const {
    return detail::math::min(a, b);
  }
};

/// The sum of the inputs, from the first to the last.
struct Sum {
  static constexpr OpId id{"Sum"};
  using Kernel = detail::Variadic<Sum>;

  template <detail::Lanes V>
  V operator()(V a, V b) const {
    return a + b;
  }
};

/// The sum of the inputs over their number.
struct Mean {
  static constexpr OpId id{"Mean"};
  using Kernel = detail::Variadic<Mean>;

  struct Last {
    std::size_t input_count;

    template <detail::FloatLanes V>
    V operator()(V a, V b) const {
      return (a + b) / detail::math::all<V>(input_count);
    }
  };

  template <detail::Lanes V>
  V operator()(V a, V b) const {
    return a + b;
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
