#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "tyke/compute/move/strided_copy.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// A copy of a cache, with each sample's update written along `axis` from that sample's index on.
struct TensorScatter {
  static constexpr OpId id{"TensorScatter"};
  static constexpr Dispatch dispatch = Dispatch::by_size;
  static constexpr std::size_t in_place_input = 0;

  /// Whether an update that passes the end fails, or goes on at the start.
  enum class Mode : std::uint8_t { linear, circular };

  std::int64_t axis = -2;
  Mode mode = Mode::linear;

  void attributes(AttributeReader& read) {
    read("axis", axis);
    read("mode", mode, "linear|circular");
  }

  struct Plan {
    std::size_t axis;
  };

  Status plan(Planner& planner, Plan& plan) const {
    const Shape& cache = planner.shape(0);
    TYKE_ASSIGN(plan.axis, detail::normalize_axis(axis, cache.rank()));
    if (plan.axis == 0) return invalid("axis must not be that of the batch");
    Shape filled = planner.shape(1);
    if (filled.rank() == cache.rank()) filled[plan.axis] = std::max(filled[plan.axis], cache[plan.axis]);
    if (filled != cache)
      return invalid("an update of shape {} does not fit a cache of shape {}", planner.shape(1), cache);
    if (planner.has_input(2) && planner.shape(2) != Shape{cache[0]}) {
      return invalid("write_indices of shape {} does not fit a cache of shape {}", planner.shape(2), cache);
    }
    return planner.output(0, cache);
  }

  template <class T>
  Status run(Context& context, const Plan& plan, In<T> past, In<T> update, In<int64> starts,
             Out<T> present) const {
    return write(context, detail::mover_of<T>, plan.axis, past, update, starts ? starts.data() : nullptr,
                 present.data());
  }

 private:
  [[gnu::noinline]] Status write(Context& context, const detail::Mover& mover, std::size_t along,
                                 const TensorView& past, const TensorView& update, const int64* starts,
                                 void* present) const {
    if (present != past.data) detail::copy_in_parallel(context, mover, past.data, present, past.size());
    const std::int64_t capacity = past.shape[along];
    const std::int64_t length = update.shape[along];
    const std::ptrdiff_t stride = detail::dense_stride(past.shape, along);
    const detail::CopyAxis rows{past.shape.count(1, along), static_cast<std::ptrdiff_t>(length) * stride,
                                static_cast<std::ptrdiff_t>(capacity) * stride};
    for (std::int64_t sample = 0; sample < past.shape[0]; ++sample) {
      std::int64_t start = starts != nullptr ? starts[sample] : 0;
      if (mode == Mode::circular) {
        start = (start % capacity + capacity) % capacity;
      } else if (start < 0 || start > capacity - length) {
        return fail(Code::run_failed, "{} steps at index {} are out of range for a cache of {}", length,
                    start, capacity);
      }
      const auto copy_steps = [&](std::int64_t from, std::int64_t to, std::int64_t count) {
        const void* const source =
            mover.at(update.data, sample * detail::dense_stride(update.shape, 0) + from * stride);
        void* const target = mover.at(present, sample * detail::dense_stride(past.shape, 0) + to * stride);
        detail::copy_matrix(context, mover, source, target, rows, static_cast<std::size_t>(count * stride));
      };
      const std::int64_t before_end = std::min(length, capacity - start);
      copy_steps(0, start, before_end);
      copy_steps(before_end, 0, length - before_end);
    }
    return {};
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
