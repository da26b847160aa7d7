#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "tyke/compute/reduce/reduce_driver.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// A sum of integers in 128 bits, which cannot overflow.
template <class T>
class ExactSumOf {
 public:
  using Element = T;

  void add(T x) {
    const auto bits = static_cast<std::uint64_t>(x);
    low_ += bits;
    high_ += low_ < bits ? 1 : 0;
    if constexpr (std::is_signed_v<T>) high_ -= x < 0 ? 1 : 0;
  }

  ExactSumOf result() const { return *this; }

  /// `count` is the number of terms, so the quotient fits.
  T divided_by(std::uint64_t count) const {
    if (count == 0) return 0;
    const bool negative = high_ < 0;
    std::uint64_t quotient = negative ? 0 - low_ : low_;
    auto rest = static_cast<std::uint64_t>(negative ? -high_ - (low_ != 0 ? 1 : 0) : high_);
    if (rest == 0) {
      quotient /= count;
    } else {
      for (int bit = 0; bit < 64;
           ++bit) {  // long division: the dividend shifts out as the quotient shifts in
        rest = (rest << 1U) | (quotient >> 63U);
        quotient = (quotient << 1U) | (rest >= count ? 1U : 0U);
        if (rest >= count) rest -= count;
      }
    }
    return static_cast<T>(negative ? 0 - quotient : quotient);
  }

 private:
  std::uint64_t low_ = 0;
  std::int64_t high_ = 0;
};

}  // namespace tyke::detail::inline TYKE_ISA

namespace tyke::ops::inline TYKE_ISA {

/// The mean. For integers it is exact, rounded towards zero. Of no elements it is NaN, or 0 for integers.
struct ReduceMean {
  static constexpr OpId id{"ReduceMean"};
  using Kernel = detail::Reduce<ReduceMean>;
  template <class T>
  using Accumulator = std::conditional_t<std::integral<T>, detail::ExactSumOf<T>, detail::SumOf<T>>;

  Dims axes{};
  bool keepdims = true;
  bool noop_with_empty_axes = false;

  static double finish(double total, std::size_t count) { return total / static_cast<double>(count); }

  template <class T>
  static T finish(detail::ExactSumOf<T> total, std::size_t count) {
    return total.divided_by(count);
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
