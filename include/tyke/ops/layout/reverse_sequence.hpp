#pragma once

#include <cstddef>
#include <cstdint>

#include "tyke/compute/move/gather.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// Reverses the first `sequence_lens[i]` steps of the i-th sequence of a batch.
struct ReverseSequence {
  static constexpr OpId id{"ReverseSequence"};
  static constexpr Dispatch dispatch = Dispatch::by_size;

  std::int64_t batch_axis = 1;
  std::int64_t time_axis = 0;

  void attributes(AttributeReader& read) {
    read("batch_axis", batch_axis);
    read("time_axis", time_axis);
  }

  Status plan(Planner& planner) const {
    const Shape& input = planner.shape(0);
    if ((batch_axis != 0 && batch_axis != 1) || time_axis != 1 - batch_axis) {
      return invalid("batch_axis and time_axis must be 0 and 1 in some order, not {} and {}", batch_axis,
                     time_axis);
    }
    if (input.rank() < 2 || planner.shape(1) != Shape{input[static_cast<std::size_t>(batch_axis)]}) {
      return invalid("sequence_lens of shape {} does not fit an input of shape {}", planner.shape(1), input);
    }
    return planner.output(0, input);
  }

  template <class T>
  Status run(Context& context, In<T> input, In<int64> lengths, Out<T> y) const {
    return reverse(context, detail::mover_of<T>, input, lengths.data(), y.data());
  }

 private:
  [[gnu::noinline]] Status reverse(Context& context, const detail::Mover& mover, const TensorView& input,
                                   const int64* lengths, void* y) const {
    const Shape& shape = input.shape;
    const std::int64_t steps = shape[static_cast<std::size_t>(time_axis)];
    const std::int64_t time_stride = time_axis == 0 ? shape[1] : 1;
    const std::int64_t batch_stride = time_axis == 0 ? 1 : shape[1];
    TYKE_ASSIGN(std::int64_t* const picks, context.scratch<std::int64_t>(shape.count(0, 2)));
    for (std::int64_t sequence = 0; sequence < shape[static_cast<std::size_t>(batch_axis)]; ++sequence) {
      const std::int64_t length = lengths[sequence];
      if (length < 0 || length > steps) {
        return fail(Code::run_failed, "sequence length {} is out of range for {} steps", length, steps);
      }
      const std::int64_t first = sequence * batch_stride;
      for (std::int64_t step = 0; step < steps; ++step) {
        picks[first + step * time_stride] = first + (step < length ? length - 1 - step : step) * time_stride;
      }
    }
    detail::gather_runs(context, mover, input.data, y, {picks, shape.count(0, 2), shape.count(2)});
    return {};
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
