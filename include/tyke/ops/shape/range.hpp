#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "tyke/core/operator.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// start, start + delta, ... up to but without `limit`. Each float is computed in double from its index.
struct Range {
  static constexpr OpId id{"Range"};

  /// No `stash_type` is wider than double.
  static void attributes(AttributeReader& read) { read.ignore("stash_type"); }

  static Status plan(Planner& planner) {
    TYKE_ASSIGN(const double delta, planner.has_input(2) ? planner.number(2) : 1.0);
    if (delta == 0) return invalid("delta must not be zero");
    const bool whole = detail::signed_integers.contains(planner.type(0));
    TYKE_ASSIGN(const std::uint64_t count, whole ? count_integers(planner) : count_floats(planner, delta));
    if (count > detail::max_elements) return invalid("the range has too many elements");
    return planner.output(0, {static_cast<int64>(count)});
  }

  template <class T>
  static void run(Context& /*context*/, In<T> start, In<T> /*limit*/, In<T> delta, Out<T> output) {
    using Wide = std::conditional_t<std::is_integral_v<T>, std::uint64_t, double>;
    const auto first = static_cast<Wide>(start[0]);
    const auto step = delta ? static_cast<Wide>(delta[0]) : Wide{1};
    const std::size_t count = output.size();
    T* const values = output.data();
    values[0] = start[0];
    for (std::size_t i = 1; i < count; ++i) values[i] = static_cast<T>(first + static_cast<Wide>(i) * step);
  }

 private:
  static Result<std::uint64_t> count_integers(Planner& planner) {
    TYKE_ASSIGN(const std::int64_t start, planner.integer(0));
    TYKE_ASSIGN(const std::int64_t limit, planner.integer(1));
    TYKE_ASSIGN(const std::int64_t delta, planner.has_input(2) ? planner.integer(2) : std::int64_t{1});
    if (delta > 0 ? limit <= start : limit >= start) return std::uint64_t{0};
    const std::uint64_t distance = static_cast<std::uint64_t>(limit) - static_cast<std::uint64_t>(start);
    const auto step = static_cast<std::uint64_t>(delta);
    return (delta > 0 ? (distance - 1) / step : (0 - distance - 1) / (0 - step)) + 1;
  }

  static Result<std::uint64_t> count_floats(Planner& planner, double delta) {
    TYKE_ASSIGN(const double start, planner.number(0));
    TYKE_ASSIGN(const double limit, planner.number(1));
    const double count = std::ceil((limit - start) / delta);
    if (std::isnan(count)) return invalid("the range's length is not a number");
    return static_cast<std::uint64_t>(std::clamp(count, 0.0, 0x1p63));
  }
};

/// From before the standard had it. `delta` is 1 if it is omitted.
struct com_microsoft_Range {
  static constexpr OpId id{"Range", "com.microsoft"};
  using Kernel = Range;
};

}  // namespace tyke::ops::inline TYKE_ISA
