#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>

#include "tyke/compute/reduce/lines.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// The logarithm of the running sum of e^x along an axis.
struct LogCumSumExp {
  static constexpr OpId id{"LogCumSumExp"};
  static constexpr Dispatch dispatch = Dispatch::blockwise;
  static constexpr bool in_place = true;
  using Plan = detail::Lines;
  std::int64_t axis = 0;

  void attributes(AttributeReader& read) { read("axis", axis); }

  Status plan(Planner& planner, Plan& lines) const { return detail::plan_lines(planner, axis, lines); }

  template <class T>
  static Status run(Context& context, const Plan& lines, In<T> x, Out<T> y) {
    using Real = detail::Compute<T>;
    const auto scan = [length = lines.length](const Real* source, Real* target, std::size_t /*line*/) {
      Total total;
      for (std::size_t i = 0; i < length; ++i) target[i] = static_cast<Real>(total.add(source[i]));
    };
    return detail::map_lines<Real>(context, lines, detail::codec_for<T>(x.type()), x, y, scan);
  }

 private:
  /// The sum is e^peak * (1 + others), so nothing overflows and small terms are not lost beside the 1.
  struct Total {
    double peak = -std::numeric_limits<double>::infinity();
    double others = 0;

    /// Returns the logarithm of the new sum.
    double add(double x) {
      if (x > peak) {
        others = (others + 1) * std::exp(peak - x);
        peak = x;
      } else if (x != peak || std::isfinite(x)) {
        others += std::exp(x - peak);
      }
      return peak + std::log1p(others);
    }
  };
};

}  // namespace tyke::ops::inline TYKE_ISA
