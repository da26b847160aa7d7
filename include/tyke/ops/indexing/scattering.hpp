#pragma once

// Writes updates into a copy of a tensor, or into the tensor itself if nothing else reads it. They apply in
// order on one thread, so repeated indices have one result.

#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>

#include "tyke/compute/convert/operands.hpp"
#include "tyke/ops/indexing/indices.hpp"
#include "tyke/ops/indexing/scatter_mean.hpp"

namespace tyke::ops::inline TYKE_ISA {

enum class ScatterReduction : std::uint8_t { none, add, mul, max, min, mean };

}  // namespace tyke::ops::inline TYKE_ISA

namespace tyke::detail::inline TYKE_ISA {

inline void read_scatter_reduction(AttributeReader& read, ops::ScatterReduction& reduction) {
  read("reduction", reduction, read.version() >= 29 ? "none|add|mul|max|min|mean" : "none|add|mul|max|min");
}

/// Complex numbers are ordered by real part, then by imaginary part.
template <class T>
bool scatter_less(const T& a, const T& b) {
  if constexpr (requires { a.imag(); }) {
    return a.real() < b.real() || (a.real() == b.real() && a.imag() < b.imag());
  } else {
    return a < b;
  }
}

/// Integers wrap, bools add as `or` and multiply as `and`, strings add by joining, and NaN propagates.
template <class T>
void reduce_into(T& total, const T& update, ops::ScatterReduction reduction) {
  using enum ops::ScatterReduction;
  if (reduction == max || reduction == min) {
    const bool is_nan = update != update;  // NOLINT(misc-redundant-expression): serves complex numbers too
    if (is_nan || (reduction == max ? scatter_less(total, update) : scatter_less(update, total)))
      total = update;
  } else if constexpr (std::is_same_v<T, string>) {
    total += update;
  } else if constexpr (std::is_integral_v<T>) {
    const auto a = static_cast<std::uint64_t>(total);
    const auto b = static_cast<std::uint64_t>(update);
    total = static_cast<T>(reduction == add ? a + b : a * b);
  } else {
    total = reduction == add ? total + update : total * update;
  }
}

template <class T>
void reduce_runs(const void* updates, void* totals, const PickedRuns& runs, ops::ScatterReduction reduction) {
  const auto* update = static_cast<const T*>(updates);
  for (const std::int64_t pick : std::span(runs.picks, runs.count)) {
    T* const run = static_cast<T*>(totals) + static_cast<std::size_t>(pick) * runs.length;
    for (T& total : std::span(run, runs.length)) reduce_into(total, *update++, reduction);
  }
}

/// Converts at least the `runs` of a tensor of `size` elements, to the same places in `target`.
inline void convert_runs(ElementType from, const void* source, ElementType to, void* target,
                         const PickedRuns& runs, std::size_t size) {
  constexpr std::size_t cost_of_a_run = 64;  // in elements
  const Converter converter(from, to);
  if (runs.count * (runs.length + cost_of_a_run) >= size) return converter(source, 0, target, 0, size);
  for (const std::int64_t pick : std::span(runs.picks, runs.count)) {
    const std::size_t first = static_cast<std::size_t>(pick) * runs.length;
    converter(source, first, target, first, runs.length);
  }
}

/// Gives output 0 the elements of input 0, with those of input 2 at `runs`. For a narrow float, `reduce` is
/// that of float.
[[gnu::noinline]] inline Status scatter_picked(Context& context, const Mover& mover,
                                               const Result<PickedRuns>& runs,
                                               ops::ScatterReduction reduction = ops::ScatterReduction::none,
                                               decltype(&reduce_runs<float>) reduce = nullptr) {
  TYKE_TRY(runs.status());
  const In<> data = context.input(0);
  const In<> updates = context.input(2);
  const Out<> output = context.output(0);
  if (reduction == ops::ScatterReduction::mul && data.type() == ElementType::string) {
    return invalid("strings cannot be multiplied");
  }
  if (output.data() != data.data()) copy_in_parallel(context, mover, data.data(), output.data(), data.size());
  if (reduction == ops::ScatterReduction::none) {
    mover.scatter(updates.data(), output.data(), *runs);
  } else if (narrow_floats.contains(data.type())) {
    TYKE_ASSIGN(const float* const widened, read_as<float>(context, updates));
    TYKE_ASSIGN(float* const totals, write_as<float>(context, output));
    convert_runs(data.type(), output.data(), ElementType::float32, totals, *runs, data.size());
    reduce(widened, totals, *runs, reduction);
    convert_runs(ElementType::float32, totals, data.type(), output.data(), *runs, data.size());
  } else {
    reduce(updates.data(), output.data(), *runs, reduction);
  }
  return {};
}

/// The same for a T that is dispatched `blockwise`.
template <class T>
Status scatter_reducing(Context& context, const Result<PickedRuns>& runs, ops::ScatterReduction reduction) {
  const Mover& mover = mover_for<T>(context.input(0).type());
  if (reduction != ops::ScatterReduction::mean)
    return scatter_picked(context, mover, runs, reduction, &reduce_runs<Compute<T>>);
  if constexpr (std::is_arithmetic_v<Compute<T>> && !std::is_same_v<T, bool>) {
    TYKE_TRY(runs.status());
    return scatter_means<MeanCarrier<Compute<T>>>(context, mover, *runs);
  } else {
    return invalid("there is no mean of {}", context.input(0).type());
  }
}

/// The plan of Scatter and ScatterElements.
inline Status plan_scatter_elements(Planner& planner, std::int64_t axis) {
  TYKE_TRY(check_element_indices(planner.shape(0), planner.shape(1), axis));
  if (planner.shape(1) != planner.shape(2)) {
    return invalid("indices of shape {} and updates of shape {} differ", planner.shape(1), planner.shape(2));
  }
  return planner.output(0, planner.shape(0));
}

}  // namespace tyke::detail::inline TYKE_ISA
