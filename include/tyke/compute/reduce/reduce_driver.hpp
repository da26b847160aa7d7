#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>

#include "tyke/compute/reduce/reduce.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// `axes` is the attribute, which an input of that name replaces.
[[gnu::noinline]] inline Status plan_reduction(Planner& planner, Dims axes, bool keepdims,
                                               bool noop_with_empty_axes, AxisSet& reduced) {
  if (planner.has_input(1)) {
    TYKE_ASSIGN(axes, planner.integers(1));
  }
  if (!axes.empty() || !noop_with_empty_axes) {
    TYKE_ASSIGN(reduced, axes_or_all(axes, planner.shape(0).rank()));
  }
  return planner.output(0, reduced_shape(planner.shape(0), reduced, keepdims));
}

/// Drives an operator with the fields `axes`, `keepdims` and `noop_with_empty_axes`, and an `Accumulator<T>`.
/// If it has `finish(result, count)`, that is applied to the accumulator's result.
template <class Op>
struct Reduce {
  static constexpr Dispatch dispatch = Dispatch::blockwise;

  struct Plan {
    AxisSet axes;
  };

  Op op{};

  void attributes(AttributeReader& read) {
    read("axes", op.axes);
    read("keepdims", op.keepdims);
    read("noop_with_empty_axes", op.noop_with_empty_axes);
  }

  Status plan(Planner& planner, Plan& plan) const {
    return plan_reduction(planner, op.axes, op.keepdims, op.noop_with_empty_axes, plan.axes);
  }

  template <class T>
  static void run(Context& context, const Plan& plan, In<T> x, Out<T> y) {
    using Accumulator = typename Op::template Accumulator<Compute<T>>;
    reduce<Accumulator>(context, codec_for<T>(x.type()), x, plan.axes, y, Finish{});
  }

 private:
  struct Finish {
    template <class Accumulator>
    auto operator()(const Accumulator& total, std::size_t count) const {
      using Element = typename Accumulator::Element;
      const auto value = finished(total.result(), count);
      if constexpr (std::floating_point<decltype(value)>) {
        return math::truncate_to<Element>(count == 0 ? value + 0 : value);  // an empty sum is +0
      } else {
        return value;
      }
    }
  };

  template <class Total>
  static auto finished(Total total, [[maybe_unused]] std::size_t count) {
    if constexpr (requires { Op::finish(total, count); }) {
      return Op::finish(total, count);
    } else {
      return total;
    }
  }
};

[[gnu::noinline]] inline Status plan_position(Planner& planner, std::int64_t given, bool keepdims,
                                              AxisSet& reduced) {
  const Shape& shape = planner.shape(0);
  TYKE_ASSIGN(const std::size_t axis, normalize_axis(given, shape.rank()));
  reduced.insert(axis);
  const Shape result = reduced_shape(shape, reduced, keepdims);
  if (shape[axis] == 0 && result.count() != 0) return invalid("axis {} of shape {} is empty", given, shape);
  return planner.output(0, result);
}

/// Drives an operator that finds the position of an `extreme`, with the fields `axis`, `keepdims` and
/// `select_last_index`.
template <class Op>
struct ArgReduce {
  static constexpr Dispatch dispatch = Dispatch::blockwise;

  struct Plan {
    AxisSet axes;
  };

  Op op{};

  void attributes(AttributeReader& read) {
    read("axis", op.axis);
    read("keepdims", op.keepdims);
    read("select_last_index", op.select_last_index);
  }

  Status plan(Planner& planner, Plan& plan) const {
    return plan_position(planner, op.axis, op.keepdims, plan.axes);
  }

  template <class T>
  void run(Context& context, const Plan& plan, In<T> x, Out<int64> y) const {
    using Position = PositionOf<Compute<T>, Op::extreme>;
    const auto pick = [last = op.select_last_index](const Position& found, std::size_t /*count*/) {
      return static_cast<int64>(last ? found.last() : found.first());
    };
    reduce<Position>(context, codec_for<T>(x.type()), x, plan.axes, y, pick);
  }
};

}  // namespace tyke::detail::inline TYKE_ISA
