#pragma once

// Elementwise formulas and data movement, as loops whose extents and strides are template arguments.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

#include "tyke/compute/fixed/lanes.hpp"
#include "tyke/compute/fixed/reduce.hpp"

namespace tyke::detail::inline TYKE_ISA::fixed {

/// Nested loops, outermost first. For each there is the step in elements of the result, and then of each
/// operand.
template <std::size_t Rank, std::size_t Tensors>
struct Walk {
  std::size_t extents[Rank];
  std::ptrdiff_t steps[Rank][Tensors];

  /// Whether the innermost loop has a dense result, and operands that are dense or repeat one element.
  constexpr bool suits_vectors() const {
    bool suits = steps[Rank - 1][0] == 1;
    for (std::size_t i = 0; i < Tensors; ++i)
      suits = suits && (steps[Rank - 1][i] == 0 || steps[Rank - 1][i] == 1);
    return suits;
  }
};

/// Calls `inner` with the tensors' addresses at the start of each innermost loop.
template <auto Loops, std::size_t Axis = 0, class Inner, std::size_t... Index, class... T>
[[gnu::always_inline]] inline void for_each_run(Inner inner, std::index_sequence<Index...> tensors,
                                                T*... at) {
  if constexpr (Axis + 1 == std::size(Loops.extents)) {
    inner(at...);
  } else {
    for (std::ptrdiff_t i = 0; i < static_cast<std::ptrdiff_t>(Loops.extents[Axis]); ++i)
      for_each_run<Loops, Axis + 1>(inner, tensors, at + i * Loops.steps[Axis][Index]...);
  }
}

/// The innermost loop of `map_elements`.
template <auto Loops, std::size_t... Index>
[[gnu::always_inline]] inline void map_run(std::index_sequence<Index...> /*operands*/, auto formula, auto* y,
                                           const auto*... x) {
  constexpr std::size_t last = std::size(Loops.extents) - 1;
  using Y = std::remove_pointer_t<decltype(y)>;
  for (std::ptrdiff_t i = 0; i < static_cast<std::ptrdiff_t>(Loops.extents[last]); ++i)
    y[i * Loops.steps[last][0]] = static_cast<Y>(formula(x[i * Loops.steps[last][Index + 1]]...));
}

/// `y = formula(operands...)` on elements in their own types. `y` may be an operand that has its steps.
template <auto Loops, class Y, class Formula, class... X>
[[gnu::noinline, gnu::flatten]] void map_elements(Y* y, Formula formula, const X*... operands) {
  for_each_run<Loops>([=](auto*... at) { map_run<Loops>(std::index_sequence_for<X...>(), formula, at...); },
                      std::index_sequence_for<Y, X...>(), y, operands...);
}

template <class V, std::ptrdiff_t Step>
[[gnu::always_inline]] inline V load_at(const auto* x, std::ptrdiff_t i) {
  return Step == 0 ? V(static_cast<float>(*x)) : load<V>(x + i * Step);
}

/// That of `map`.
template <auto Loops, std::size_t... Index>
[[gnu::always_inline]] inline void map_lanes(std::index_sequence<Index...> /*operands*/, auto formula,
                                             auto* y, const auto*... x) {
  constexpr std::size_t last = std::size(Loops.extents) - 1;
  constexpr auto count = static_cast<std::ptrdiff_t>(Loops.extents[last]);
  constexpr auto step = static_cast<std::ptrdiff_t>(width);
  constexpr std::ptrdiff_t in_vectors = has_vectors && Loops.suits_vectors() ? count - count % step : 0;
  if constexpr (in_vectors != 0) {
    for (std::ptrdiff_t i = 0; i < in_vectors; i += step)
      store(formula(load_at<Floats, Loops.steps[last][Index + 1]>(x, i)...), y + i);
  }
  for (std::ptrdiff_t i = in_vectors; i < count; ++i)
    store(formula(load_at<float, Loops.steps[last][Index + 1]>(x, i)...), y + i * Loops.steps[last][0]);
}

/// The same for floats and bytes, which the formula gets as lanes of floats.
template <auto Loops, class Y, class Formula, class... X>
[[gnu::noinline, gnu::flatten]] void map(Y* y, Formula formula, const X*... operands) {
  for_each_run<Loops>([=](auto*... at) { map_lanes<Loops>(std::index_sequence_for<X...>(), formula, at...); },
                      std::index_sequence_for<Y, X...>(), y, operands...);
}

/// The tensors do not overlap.
template <auto Loops, class T>
[[gnu::noinline]] void copy(T* y, const T* x) {
  constexpr std::size_t last = std::size(Loops.extents) - 1;
  const auto run = [](T* to, const T* from) {
    if constexpr (Loops.steps[last][0] == 1 && Loops.steps[last][1] == 1) {
      std::memcpy(to, from, Loops.extents[last] * sizeof(T));
    } else {
      for (std::ptrdiff_t i = 0; i < static_cast<std::ptrdiff_t>(Loops.extents[last]); ++i)
        to[i * Loops.steps[last][0]] = from[i * Loops.steps[last][1]];
    }
  };
  for_each_run<Loops>(run, std::make_index_sequence<2>(), y, x);
}

/// Picks `count` places along the middle axis. False if an index is out of range.
template <Lines Shape, class T, class Index>
[[gnu::noinline]] bool gather(T* y, const T* x, const Index* indices, std::size_t count) {
  constexpr auto length = static_cast<std::int64_t>(Shape.length);
  for (std::size_t outer = 0; outer < Shape.outer; ++outer, x += Shape.length * Shape.inner) {
    for (std::size_t i = 0; i < count; ++i) {
      if (indices[i] < -length || indices[i] >= length) return false;
      y = std::copy_n(
          x + static_cast<std::size_t>(indices[i] < 0 ? indices[i] + length : indices[i]) * Shape.inner,
          Shape.inner, y);
    }
  }
  return true;
}

}  // namespace tyke::detail::inline TYKE_ISA::fixed
