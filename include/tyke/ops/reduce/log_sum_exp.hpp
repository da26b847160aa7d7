#pragma once

#include <cmath>
#include <concepts>
#include <cstddef>
#include <type_traits>

#include "tyke/compute/reduce/log_softmax_row.hpp"
#include "tyke/compute/reduce/reduce_driver.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// Keeps the largest element so far, and the sum of the other elements' exponentials relative to it.
template <class T>
class LogSumExpOf {
 public:
  using Element = T;
  using Number = std::conditional_t<std::integral<T>, long double, double>;

  void add(T x) { add_group(static_cast<Number>(x), 0); }

  void add_row(const T* x, std::size_t count)
    requires std::floating_point<T>
  {
    const T peak = row_peak(x, count);
    if (std::isfinite(peak))
      return add_group(static_cast<Number>(peak), exponentials_beside_peak(x, count, peak));
    for (std::size_t i = 0; i < count; ++i) add(x[i]);
  }

  Number result() const { return peak_ + static_cast<Number>(std::log1p(static_cast<double>(others_))); }

 private:
  void add_group(Number peak, double others) {
    const double gap = peak == peak_ ? 0 : static_cast<double>(peak - peak_);  // equal infinities have no gap
    if (gap > 0) {
      others_ = CompensatedSum((1 + static_cast<double>(others_)) * std::exp(-gap) + others);
      peak_ = peak;
    } else {
      others_.add((1 + others) * std::exp(gap));
    }
  }

  Number peak_ = math::bottom<Number>;
  CompensatedSum others_{-1};  // with no element, the whole sum 1 + others_ is 0
};

}  // namespace tyke::detail::inline TYKE_ISA

namespace tyke::ops::inline TYKE_ISA {

/// log(sum(e^x)), without overflow. An integer result is rounded towards zero, and saturates.
struct ReduceLogSumExp {
  static constexpr OpId id{"ReduceLogSumExp"};
  using Kernel = detail::Reduce<ReduceLogSumExp>;
  template <class T>
  using Accumulator = detail::LogSumExpOf<T>;

  Dims axes{};
  bool keepdims = true;
  bool noop_with_empty_axes = false;
};

}  // namespace tyke::ops::inline TYKE_ISA
