#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>

#include "tyke/compute/reduce/log_softmax_row.hpp"
#include "tyke/compute/reduce/softmax.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// e^x / sum(e^x) along an axis.
struct Softmax {
  static constexpr OpId id{"Softmax"};
  using Kernel = detail::SoftmaxLike<Softmax>;

  std::int64_t axis = -1;

  template <std::floating_point T>
  void operator()(const T* x, T* y, std::size_t count) const {
    detail::softmax_row(x, y, count);
  }
};

/// x - log(sum(e^x)) along an axis.
struct LogSoftmax {
  static constexpr OpId id{"LogSoftmax"};
  using Kernel = detail::SoftmaxLike<LogSoftmax>;

  std::int64_t axis = -1;

  template <std::floating_point T>
  void operator()(const T* x, T* y, std::size_t count) const {
    detail::log_softmax_row(x, y, count);
  }
};

/// 1 at the first largest element along an axis, and 0 elsewhere. NaN beats every number.
struct Hardmax {
  static constexpr OpId id{"Hardmax"};
  using Kernel = detail::SoftmaxLike<Hardmax>;

  std::int64_t axis = -1;

  template <std::floating_point T>
  void operator()(const T* x, T* y, std::size_t count) const {
    detail::PositionOf<T, detail::Extreme::largest> largest;
    detail::accumulate_row(largest, x, count);
    std::fill_n(y, count, T{0});
    y[largest.first()] = 1;
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
