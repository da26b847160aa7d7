#pragma once

// Loops over one contiguous row. A tail runs the vector code too, so no result depends on an element's
// position.

#include <array>
#include <cstddef>
#include <cstring>
#include <type_traits>

#include "tyke/compute/math/basic.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// What a loop over T handles in one step: a batch of float, and one element of any other type.
template <class T>
using RowStep = std::conditional_t<std::is_same_v<T, float>, Batch<float>, T>;

template <class V>
inline constexpr std::size_t lane_count = sizeof(V) / sizeof(Lane<V>);  // NOLINT(bugprone-sizeof-expression)

template <Lanes V>
V load(const Lane<V>* source) {
  if constexpr (Scalar<V>) {
    return *source;
  } else {
    return V::load_unaligned(source);
  }
}

template <Lanes V>
void store(V values, Lane<V>* target) {
  if constexpr (Scalar<V>) {
    *target = values;
  } else {
    values.store_unaligned(target);
  }
}

/// Fewer elements than V has lanes, and `padding` in the rest.
template <Lanes V>
inline V load_first(const Lane<V>* source, std::size_t count, Lane<V> padding) {
  if constexpr (Scalar<V>) {
    return count != 0 ? *source : padding;
  } else {
    return load_first_lanes(source, count, padding);
  }
}

/// Stores fewer lanes than V has.
template <Lanes V>
inline void store_first(V values, Lane<V>* target, std::size_t count) {
  if constexpr (Scalar<V>) {
    if (count != 0) *target = values;
  } else {
    store_first_lanes(values, target, count);
  }
}

/// Combines the lanes of `values` in a fixed tree.
template <Lanes V, class Combine>
[[gnu::always_inline]] inline Lane<V> fold_lanes(V values, Combine combine) {
  std::array<Lane<V>, lane_count<V>> partial;
  store(values, partial.data());
#pragma GCC unroll 4
  for (std::size_t half = lane_count<V> / 2; half != 0; half /= 2) {
#pragma GCC unroll 8
    for (std::size_t lane = 0; lane < half; ++lane)
      partial[lane] = combine(partial[lane], partial[lane + half]);
  }
  return partial[0];
}

template <FloatLanes V>
inline Lane<V> sum_lanes(V values) {
  if constexpr (Scalar<V>) {
    return values;
  } else {
    return add_up_lanes(values);
  }
}

/// target[i] = function(sources[i]...). The target may be one of the sources.
template <class T, class Function, class... Sources>
[[gnu::always_inline]] inline void transform_row(T* target, std::size_t count, Function function,
                                                 const Sources*... sources) {
  using V = RowStep<T>;
  const std::size_t whole = count - count % lane_count<V>;
  for (std::size_t i = 0; i < whole; i += lane_count<V>) store(function(load<V>(sources + i)...), target + i);
  if (whole == count) return;
  const std::size_t rest = count - whole;
  store_first(function(load_first<V>(sources + whole, rest, T{0})...), target + whole, rest);
}

/// Folds a row with `accumulate(partial, values)` in four chains, which `combine` then joins. Each lane of
/// the result covers a part of the row. `padding` is an element that leaves a partial result unchanged.
template <class T, class Accumulate, class Combine>
[[gnu::always_inline]] inline RowStep<T> fold_row(const T* row, std::size_t count, T start, T padding,
                                                  Accumulate accumulate, Combine combine) {
  using V = RowStep<T>;
  constexpr std::size_t width = lane_count<V>;
  V first(start), second(start), third(start), fourth(start);  // NOLINT(readability-isolate-declaration)
  for (; count >= 4 * width; count -= 4 * width, row += 4 * width) {
    first = accumulate(first, load<V>(row));
    second = accumulate(second, load<V>(row + width));
    third = accumulate(third, load<V>(row + 2 * width));
    fourth = accumulate(fourth, load<V>(row + 3 * width));
  }
  for (; count >= width; count -= width, row += width) first = accumulate(first, load<V>(row));
  if (count != 0) second = accumulate(second, load_first<V>(row, count, padding));
  return combine(combine(first, second), combine(third, fourth));
}

/// A float sum is moved to a double after this many terms, so that its error does not grow with the length.
inline constexpr std::size_t terms_per_float_sum = 1024;

}  // namespace tyke::detail::inline TYKE_ISA
