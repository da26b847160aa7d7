#pragma once

#include <cstddef>
#include <cstdint>

#include "tyke/compute/conv/pool.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// The largest element of each window, and optionally its flat index. NaN wins, and the first of equals.
struct MaxPool {
  static constexpr OpId id{"MaxPool"};
  using Plan = detail::Window;

  AutoPad auto_pad = AutoPad::notset;
  bool ceil_mode = false;
  Dims dilations{};
  Dims kernel_shape{};
  Dims pads{};
  std::int64_t storage_order = 0;
  Dims strides{};

  void attributes(AttributeReader& read) {
    detail::read_window(read, *this);
    read("storage_order", storage_order);
    if (storage_order != 0 && storage_order != 1) read.reject(invalid("storage_order must be 0 or 1"));
  }

  Status plan(Planner& planner, Plan& window) const {
    return detail::plan_pool(planner, detail::window_spec(*this), window);
  }

  template <class T>
  Status run(Context& context, const Plan& window, In<T> x, Out<T> y, Out<int64> indices) const {
    if (!detail::optimize_for_size && !indices)
      return detail::pool<detail::MaxFold>(context, window, x.data(), y, [](std::size_t) {});
    context.parallel_for_until_stopped(
        y.size(), 32 + window.most_reads(), [&](std::size_t begin, std::size_t end, std::size_t) {
          for (std::size_t output = begin; output < end; ++output) {
            T best = detail::MaxFold::identity<T>;
            int64 found = -1;
            detail::for_each_input(window, output, [&](std::size_t index) {
              // NOLINTNEXTLINE(misc-redundant-expression): a test for NaN that integers pass through
              if (found >= 0 && (best != best || x[index] <= best)) return;
              best = x[index];
              found = static_cast<int64>(index);
            });
            y[output] = best;
            if (indices)
              indices[output] = storage_order == 1 && found >= 0 ? column_major(window, found) : found;
          }
        });
    return {};
  }

 private:
  /// The flat index with the spatial axes reversed.
  static int64 column_major(const Plan& window, int64 index) {
    int64 reversed = 0;
    for (std::size_t axis = window.size(); axis-- > 0;) {
      reversed = reversed * window[axis].input + index % window[axis].input;
      index /= window[axis].input;
    }
    return index * static_cast<int64>(window.inputs()) + reversed;
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
