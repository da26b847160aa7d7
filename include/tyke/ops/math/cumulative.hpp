#pragma once

#include <cstddef>
#include <cstdint>

#include "tyke/compute/reduce/accumulators.hpp"
#include "tyke/compute/reduce/lines.hpp"

namespace tyke::detail::inline TYKE_ISA {

template <class Accumulator>
struct RunningTotals {
  using T = typename Accumulator::Element;

  std::size_t length;
  bool exclusive;
  bool reverse;

  void operator()(const T* x, T* y, std::size_t /*line*/) const {
    Accumulator total;
    auto before = static_cast<T>(total.result() + 0);  // an empty sum is +0
    for (std::size_t step = 0; step < length; ++step) {
      const std::size_t i = reverse ? length - 1 - step : step;
      total.add(x[i]);
      const auto after = static_cast<T>(total.result());
      y[i] = exclusive ? before : after;
      before = after;
    }
  }
};

/// Drives an operator with the fields `exclusive` and `reverse`, and an `Accumulator<T>`.
template <class Op>
struct Cumulative {
  static constexpr Dispatch dispatch = Dispatch::blockwise;
  static constexpr bool in_place = true;
  using Plan = Lines;

  Op op{};

  void attributes(AttributeReader& read) {
    read("exclusive", op.exclusive);
    read("reverse", op.reverse);
  }

  static Status plan(Planner& planner, Plan& lines) {
    TYKE_ASSIGN(const std::int64_t axis, planner.integer(1));
    return plan_lines(planner, axis, lines);
  }

  template <class T>
  Status run(Context& context, const Plan& lines, In<T> x, Out<T> y) const {
    using Number = math::Signless<Compute<T>>;
    const RunningTotals<typename Op::template Accumulator<Number>> totals{lines.length, op.exclusive,
                                                                          op.reverse};
    return map_lines<Number>(context, lines, codec_for<T>(x.type()), x, y, totals);
  }
};

}  // namespace tyke::detail::inline TYKE_ISA

namespace tyke::ops::inline TYKE_ISA {

/// Running sums along an axis. Integers wrap.
struct CumSum {
  static constexpr OpId id{"CumSum"};
  using Kernel = detail::Cumulative<CumSum>;
  template <class T>
  using Accumulator = detail::SumOf<T>;

  bool exclusive = false;
  bool reverse = false;
};

/// Running products along an axis. Integers wrap.
struct CumProd {
  static constexpr OpId id{"CumProd"};
  using Kernel = detail::Cumulative<CumProd>;
  template <class T>
  using Accumulator = detail::ProductOf<T>;

  bool exclusive = false;
  bool reverse = false;
};

}  // namespace tyke::ops::inline TYKE_ISA
