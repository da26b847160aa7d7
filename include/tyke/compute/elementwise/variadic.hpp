#pragma once

#include <cstddef>

#include "tyke/compute/elementwise/elementwise.hpp"

namespace tyke::detail::inline TYKE_ISA {

inline Status plan_variadic(Planner& planner) {
  Shape shape = planner.shape(0);
  for (std::size_t i = 1; i < planner.input_count(); ++i) {
    if (!planner.has_input(i)) return invalid("input {} is omitted", i);
    if (planner.version() < 8 && planner.shape(i) != shape) {
      return invalid("shapes {} and {} differ, and broadcasting needs opset 8", shape, planner.shape(i));
    }
    TYKE_ASSIGN(shape, broadcast_shapes(shape, planner.shape(i)));
  }
  return planner.input_count() == 1 ? planner.alias(0, 0, shape) : planner.output(0, shape);
}

/// Folds two or more inputs from the left: by `last` for the final one, and by `step` for those before.
/// Partial results stay wide and in scratch, so narrow floats round once and the output may be any input.
[[gnu::noinline]] inline Status fold_inputs(Context& context, BoundLoop step, BoundLoop last,
                                            const Codec* codec) {
  const TensorView& output = context.output(0).view();
  const TensorView* left = &context.input(0).view();
  const std::size_t final_input = context.input_count() - 1;
  TensorView partial{codec != nullptr ? ElementType::float32 : output.type, output.shape};
  if (final_input > 1) {
    TYKE_ASSIGN(partial.data, context.scratch<std::byte>(byte_size(partial.type, output.size())));
  }
  for (std::size_t i = 1; i < final_input && !context.stopped(); ++i, left = &partial) {
    ElementMap{step, codec, &partial, {left, &context.input(i).view()}}.run(context);
  }
  ElementMap{last, codec, &output, {left, &context.input(final_input).view()}}.run(context);
  return {};
}

/// Drives an operator that folds any number of inputs with `Op{}(a, b)`. If it has a formula `Last`, that is
/// made from the number of inputs and takes in the final one.
template <class Op>
struct Variadic {
  static constexpr Dispatch dispatch = Dispatch::blockwise;
  static constexpr bool in_place = true;

  Op op{};

  static Status plan(Planner& planner) { return plan_variadic(planner); }

  template <class T>
  Status run(Context& context, In<T> first) const {
    using Argument = Compute<T>;
    const BoundLoop step = bind_loop<Argument, Argument>(op);
    if constexpr (requires { typename Op::Last; }) {
      const typename Op::Last last{context.input_count()};
      return fold_inputs(context, step, bind_loop<Argument, Argument>(last), codec_for<T>(first.type()));
    } else {
      return fold_inputs(context, step, step, codec_for<T>(first.type()));
    }
  }
};

}  // namespace tyke::detail::inline TYKE_ISA
