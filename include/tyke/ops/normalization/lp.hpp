#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>

#include "tyke/compute/reduce/accumulators.hpp"
#include "tyke/compute/reduce/lines.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// x over its L1 or L2 norm along an axis; 0 where that norm is.
struct LpNormalization {
  static constexpr OpId id{"LpNormalization"};
  static constexpr Dispatch dispatch = Dispatch::blockwise;
  static constexpr bool in_place = true;
  using Plan = detail::Lines;

  std::int64_t axis = -1;
  std::int64_t p = 2;

  void attributes(AttributeReader& read) {
    read("axis", axis);
    read("p", p);
    if (p != 1 && p != 2) read.reject(invalid("'p' must be 1 or 2, not {}", p));
  }

  Status plan(Planner& planner, Plan& lines) const { return detail::plan_lines(planner, axis, lines); }

  template <class T>
  Status run(Context& context, const Plan& lines, In<T> x, Out<T> y) const {
    using Number = detail::Compute<T>;
    const auto line = [&](const Number* source, Number* target, std::size_t /*line*/) {
      normalize(source, target, lines.length);
    };
    return detail::map_lines<Number>(context, lines, detail::codec_for<T>(x.type()), x, y, line);
  }

 private:
  template <class Term, class T>
  static double sum_of(const T* x, std::size_t count) {
    detail::SumOf<T, Term> sum;
    sum.add_row(x, count);
    return sum.result();
  }

  template <class T>
  void normalize(const T* x, T* y, std::size_t count) const {
    const double norm = p == 1 ? sum_of<detail::term::Magnitude>(x, count)
                               : std::sqrt(sum_of<detail::term::Square>(x, count));
    const auto divisor = static_cast<T>(norm);
    if (std::isnormal(divisor)) {
      detail::transform_row(y, count, [divisor](detail::RowStep<T> values) { return values / divisor; }, x);
    } else {
      for (std::size_t i = 0; i < count; ++i)
        y[i] = norm == 0 ? 0 : static_cast<T>(static_cast<double>(x[i]) / norm);
    }
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
