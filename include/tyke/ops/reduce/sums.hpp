#pragma once

#include <cmath>
#include <cstddef>

#include "tyke/compute/reduce/reduce_driver.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// The sum. Integers wrap.
struct ReduceSum {
  static constexpr OpId id{"ReduceSum"};
  using Kernel = detail::Reduce<ReduceSum>;
  template <class T>
  using Accumulator = detail::SumOf<detail::math::Signless<T>>;

  Dims axes{};
  bool keepdims = true;
  bool noop_with_empty_axes = false;
};

/// The sum of the squares. Integers wrap.
struct ReduceSumSquare {
  static constexpr OpId id{"ReduceSumSquare"};
  using Kernel = detail::Reduce<ReduceSumSquare>;
  template <class T>
  using Accumulator = detail::SumOf<detail::math::Signless<T>, detail::term::Square>;

  Dims axes{};
  bool keepdims = true;
  bool noop_with_empty_axes = false;
};

/// The sum of the absolute values. Integers wrap.
struct ReduceL1 {
  static constexpr OpId id{"ReduceL1"};
  using Kernel = detail::Reduce<ReduceL1>;
  template <class T>
  using Accumulator = detail::SumOf<T, detail::term::Magnitude>;

  Dims axes{};
  bool keepdims = true;
  bool noop_with_empty_axes = false;
};

/// The root of the sum of the squares. An integer result is rounded towards zero, and saturates.
struct ReduceL2 {
  static constexpr OpId id{"ReduceL2"};
  using Kernel = detail::Reduce<ReduceL2>;
  template <class T>
  using Accumulator = detail::RealSumOf<T, detail::term::Square>;

  Dims axes{};
  bool keepdims = true;
  bool noop_with_empty_axes = false;

  template <class Total>
  static auto finish(Total total, std::size_t /*count*/) {
    return std::sqrt(total);
  }
};

/// The logarithm of the sum. An integer result is rounded towards zero, and saturates.
struct ReduceLogSum {
  static constexpr OpId id{"ReduceLogSum"};
  using Kernel = detail::Reduce<ReduceLogSum>;
  template <class T>
  using Accumulator = detail::RealSumOf<T, detail::term::Itself>;

  Dims axes{};
  bool keepdims = true;
  bool noop_with_empty_axes = false;

  template <class Total>
  static auto finish(Total total, std::size_t /*count*/) {
    return std::log(total);
  }
};

/// The product. Integers wrap.
struct ReduceProd {
  static constexpr OpId id{"ReduceProd"};
  using Kernel = detail::Reduce<ReduceProd>;
  template <class T>
  using Accumulator = detail::ProductOf<detail::math::Signless<T>>;

  Dims axes{};
  bool keepdims = true;
  bool noop_with_empty_axes = false;
};

}  // namespace tyke::ops::inline TYKE_ISA
