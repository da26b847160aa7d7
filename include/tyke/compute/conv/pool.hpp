#pragma once

// Pooling of tensors laid out as [batch, channel, spatial axes...]. A plane is one channel of one image,
// and a row is a plane's last axis. Padding is never visited, so its size costs nothing.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>

#include "tyke/compute/conv/window.hpp"
#include "tyke/compute/math/row.hpp"
#include "tyke/core/operator.hpp"
#include "tyke/core/stop_meter.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// The larger value. NaN wins.
struct MaxFold {
  template <class T>
  static constexpr T identity = math::bottom<T>;

  template <class V>
  static V apply(V best, V value) {
    if constexpr (Lanes<V>) {
      return math::max(best, value);
    } else {
      return xsimd::max(best, value);
    }
  }
};

struct SumFold {
  template <class T>
  static constexpr T identity = 0;

  template <class V>
  static V apply(V sum, V value) {
    return sum + value;
  }
};

/// Gives each output the shape that pooling input 0 has.
inline Status plan_pool(Planner& planner, const WindowSpec& spec, Window& window) {
  const Shape& x = planner.shape(0);
  TYKE_TRY(slide_window(spec, x.axes(2), window));
  for (std::size_t i = 0; i < planner.output_count(); ++i)
    TYKE_TRY(planner.output(i, window.shape(x[0], x[1])));
  return {};
}

/// Gives output 0 one element for each plane of input 0.
inline Status plan_global_pool(Planner& planner) {
  Shape shape = planner.shape(0);
  if (shape.rank() < 2) return invalid("the input needs a batch and a channel axis, but has shape {}", shape);
  std::fill(shape.begin() + 2, shape.end(), 1);
  return planner.output(0, shape);
}

/// Calls `visit`, in order, with the index of each input row that output row `row` reads. Rows are counted
/// over all planes, and made of the first `axes` spatial axes.
inline void for_each_input_row(const Window& window, std::size_t axes, std::size_t row,
                               FunctionRef<void(std::size_t)> visit) {
  if (axes == 0) return visit(row);
  const WindowAxis& axis = window[axes - 1];
  const std::size_t at = row % static_cast<std::size_t>(axis.output);
  const IndexRange taps = axis.taps_inside(at);
  for_each_input_row(window, axes - 1, row / static_cast<std::size_t>(axis.output), [&](std::size_t outer) {
    for (std::size_t tap = taps.first; tap < taps.last; ++tap) {
      visit(outer * static_cast<std::size_t>(axis.input) + static_cast<std::size_t>(axis.position(at, tap)));
    }
  });
}

/// Calls `visit`, in order, with the flat index of each input element that one output reads.
inline void for_each_input(const Window& window, std::size_t output, FunctionRef<void(std::size_t)> visit) {
  if (window.inputs() != 0) for_each_input_row(window, window.size(), output, visit);
}

/// How many taps the averages of an output row have along the first `axes` spatial axes.
inline double averaged_taps(const Window& window, std::size_t axes, std::size_t row, bool count_padding) {
  double taps = 1;
  while (axes-- > 0) {
    const auto outputs = static_cast<std::size_t>(window[axes].output);
    taps *= static_cast<double>(window[axes].averaged_taps(row % outputs, count_padding));
    row /= outputs;
  }
  return taps;
}

/// Folds `values` into `totals`, element by element.
template <class Fold, class T>
[[gnu::noinline]] void fold_into(T* totals, const T* values, std::size_t count) {
  std::size_t i = 0;
  for (; i + lanes<T> <= count; i += lanes<T>) {
    Fold::apply(Batch<T>::load_unaligned(totals + i), Batch<T>::load_unaligned(values + i))
        .store_unaligned(totals + i);
  }
  for (; i < count; ++i) totals[i] = Fold::apply(totals[i], values[i]);
}

/// Pools one row along its own axis. `row` and `dense` have a spare vector.
template <class Fold, class T>
void pool_row(const WindowAxis& axis, IndexRange interior, const T* row, T* dense, T* y, StopMeter& meter) {
  const auto reads = static_cast<std::size_t>(std::min(axis.kernel, axis.input)) + 1;
  const auto stride = static_cast<std::size_t>(axis.stride);
  for (std::size_t at = 0; at < static_cast<std::size_t>(axis.output);) {
    if (interior.contains(at)) {
      // Whole vectors at every position cost less than single elements at every stride-th.
      const T* const first = row + axis.position(at);
      for (std::size_t i = 0; i <= (interior.size() - 1) * stride; i += lanes<T>) {
        if (meter.stops(reads)) return;
        auto total = Batch<T>::load_unaligned(first + i);
        for (std::int64_t tap = 1; tap < axis.kernel; ++tap) {
          total = Fold::apply(total, Batch<T>::load_unaligned(first + i + tap * axis.dilation));
        }
        total.store_unaligned(dense + i);
      }
      for (const T* pick = dense; at < interior.last; pick += stride) y[at++] = *pick;
    } else {
      if (meter.stops(reads)) return;
      const IndexRange taps = axis.taps_inside(at);
      T total = Fold::template identity<T>;
      for (std::size_t tap = taps.first; tap < taps.last; ++tap)
        total = Fold::apply(total, row[axis.position(at, tap)]);
      y[at++] = total;
    }
  }
}

/// Folds each window of `x` into `y`, first across rows and then along them. `finish` gets each row's index.
template <class Fold, class T>
Status pool(Context& context, const Window& window, const T* x, Out<T> y,
            FunctionRef<void(std::size_t)> finish) {
  const WindowAxis& axis = window.back();
  const bool empty = window.inputs() == 0;
  const auto width = static_cast<std::size_t>(axis.input);
  const auto outputs = static_cast<std::size_t>(axis.output);
  const std::size_t room = round_up(width + 2 * lanes<T>, buffer_alignment);
  TYKE_ASSIGN(T* const rows, context.scratch<T>(2 * room * context.concurrency()));
  IndexRange interior;  // outputs that read no padding, where vectors pay
  if (static_cast<std::size_t>(axis.stride) < lanes<T>) {
    interior = {axis.outputs_inside(0).first,
                axis.outputs_inside(static_cast<std::size_t>(axis.kernel - 1)).last};
  }
  const std::size_t rows_read =
      empty ? 0 : window.most_reads() / static_cast<std::size_t>(std::min(axis.kernel, axis.input));
  context.parallel_for(
      y.size() / outputs, 2 * width, [&](std::size_t begin, std::size_t end, std::size_t worker) {
        T* const row = rows + 2 * room * worker;
        StopMeter meter(context);
        for (std::size_t index = begin; index < end && !meter.stops((rows_read + 1) * width); ++index) {
          for (std::size_t i = 0; i < width + lanes<T> - 1; i += lanes<T>) {
            Batch<T>(Fold::template identity<T>).store_unaligned(row + i);
          }
          if (!empty) {
            for_each_input_row(window, window.size() - 1, index,
                               [&](std::size_t source) { fold_into<Fold>(row, x + source * width, width); });
          }
          pool_row<Fold>(axis, interior, row, row + room, y.data() + index * outputs, meter);
          finish(index);
        }
      });
  return {};
}

/// The mean of each window of `x`.
template <class T>
Status average_pool(Context& context, const Window& window, const T* x, Out<T> y, bool count_padding) {
  const auto width = static_cast<std::size_t>(window.back().output);
  TYKE_ASSIGN(T* const taps_along, context.scratch<T>(width));
  for (std::size_t at = 0; at < width; ++at) {
    taps_along[at] = static_cast<T>(window.back().averaged_taps(at, count_padding));
  }
  return pool<SumFold>(context, window, x, y, [&](std::size_t row) {
    const auto across = static_cast<T>(averaged_taps(window, window.size() - 1, row, count_padding));
    T* const sums = y.data() + row * width;
    for (std::size_t at = 0; at < width; ++at) sums[at] /= std::max(T{1}, across * taps_along[at]);
  });
}

/// Folds consecutive elements. Blocks are combined in double, so a long sum keeps its precision.
template <class Fold, class T>
double fold_all(const T* values, std::size_t count) {
  double total = Fold::template identity<double>;
  std::size_t i = 0;
  while (i + lanes<T> <= count) {
    Batch<T> partial(Fold::template identity<T>);
    for (const std::size_t end = std::min(i + terms_per_float_sum, count); i + lanes<T> <= end;
         i += lanes<T>) {
      partial = Fold::apply(partial, Batch<T>::load_unaligned(values + i));
    }
    total = Fold::apply(total, static_cast<double>(fold_lanes(partial, Fold::template apply<T>)));
  }
  for (; i < count; ++i) total = Fold::apply(total, static_cast<double>(values[i]));
  return total;
}

/// Sets each element of `y` to `reduce(elements, count)` of its plane of `x`.
template <class T, class Reduce>
void pool_planes(Context& context, In<T> x, Out<T> y, Reduce reduce) {
  const std::size_t count = x.shape().count(2);
  context.parallel_for(y.size(), count, [&](std::size_t begin, std::size_t end, std::size_t) {
    for (std::size_t plane = begin; plane < end; ++plane) {
      y[plane] = static_cast<T>(reduce(x.data() + plane * count, count));
    }
  });
}

/// A p-norm, kept relative to the largest magnitude so far, so that no power overflows or vanishes.
class LpNorm {
 public:
  explicit LpNorm(double p) : p_(p) {}

  /// Reads the attribute, which is a float in the first version and an integer since.
  static void read_order(AttributeReader& read, double& p) {
    if (read.version() == 1) {
      auto given = static_cast<float>(p);
      read("p", given);
      p = given;
    } else {
      auto given = static_cast<std::int64_t>(p);
      read("p", given);
      p = static_cast<double>(given);
    }
    if (!(p > 0)) read.reject(invalid("p must be positive"));
  }

  void add(double value) {
    const double magnitude = std::abs(value);
    if (magnitude > largest_) {
      sum_ = sum_ * power(largest_ / magnitude) + 1;
      largest_ = magnitude;
    } else {
      sum_ += magnitude == largest_ ? 1 : power(magnitude / largest_);
    }
  }

  double result() const { return largest_ * (p_ == 2 ? std::sqrt(sum_) : std::pow(sum_, 1 / p_)); }

 private:
  double power(double ratio) const { return p_ == 2 ? ratio * ratio : p_ == 1 ? ratio : std::pow(ratio, p_); }

  double p_;
  double largest_ = 0;
  double sum_ = 0;
};

}  // namespace tyke::detail::inline TYKE_ISA
