#pragma once

#include <cstdint>

#include "tyke/compute/reduce/reduce_driver.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// The largest element. NaN propagates. Of no elements it is minus infinity, or the type's lowest value.
struct ReduceMax {
  static constexpr OpId id{"ReduceMax"};
  using Kernel = detail::Reduce<ReduceMax>;
  template <class T>
  using Accumulator = detail::ExtremeOf<T, detail::Extreme::largest>;

  Dims axes{};
  bool keepdims = true;
  bool noop_with_empty_axes = false;
};

/// The smallest element. NaN propagates. Of no elements it is infinity, or the type's highest value.
struct ReduceMin {
  static constexpr OpId id{"ReduceMin"};
  using Kernel = detail::Reduce<ReduceMin>;
  template <class T>
  using Accumulator = detail::ExtremeOf<T, detail::Extreme::smallest>;

  Dims axes{};
  bool keepdims = true;
  bool noop_with_empty_axes = false;
};

/// The position of the largest element along `axis`. NaN beats every number.
struct ArgMax {
  static constexpr OpId id{"ArgMax"};
  using Kernel = detail::ArgReduce<ArgMax>;
  static constexpr detail::Extreme extreme = detail::Extreme::largest;

  std::int64_t axis = 0;
  bool keepdims = true;
  bool select_last_index = false;
};

/// The position of the smallest element along `axis`. NaN beats every number.
struct ArgMin {
  static constexpr OpId id{"ArgMin"};
  using Kernel = detail::ArgReduce<ArgMin>;
  static constexpr detail::Extreme extreme = detail::Extreme::smallest;

  std::int64_t axis = 0;
  bool keepdims = true;
  bool select_last_index = false;
};

}  // namespace tyke::ops::inline TYKE_ISA
