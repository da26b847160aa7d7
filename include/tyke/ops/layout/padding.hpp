#pragma once

// Crops a tensor and surrounds what is left, for Pad and CenterCropPad.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "tyke/compute/move/strided_copy.hpp"

namespace tyke::ops::inline TYKE_ISA {

enum class PadMode : std::uint8_t { constant, reflect, edge, wrap };

}  // namespace tyke::ops::inline TYKE_ISA

namespace tyke::detail::inline TYKE_ISA {

/// Where the part of the input that is kept lies, in the input and in the output.
class Padding {
 public:
  /// Gives output 0 from input 0. The lists have an amount for each axis; a negative one crops.
  [[gnu::noinline]] Status plan(Planner& planner, const Shape& before, const Shape& after,
                                ops::PadMode mode) {
    const Shape& input = planner.shape(0);
    constexpr auto limit = static_cast<std::int64_t>(max_elements);
    mode_ = mode;
    Shape shape;
    for (std::size_t axis = 0; axis < input.rank(); ++axis) {
      if (std::max(before[axis], after[axis]) > limit || std::min(before[axis], after[axis]) < -limit) {
        return invalid("pads of {} and {} are too large", before[axis], after[axis]);
      }
      const std::int64_t cropped = std::clamp<std::int64_t>(-before[axis], 0, input[axis]);
      shape.push_back(input[axis] + before[axis] + after[axis]);
      kept_.push_back(
          std::max<std::int64_t>(input[axis] - cropped + std::min<std::int64_t>(after[axis], 0), 0));
      cropped_.push_back(cropped);
      start_.push_back(std::max<std::int64_t>(before[axis], 0));
    }
    TYKE_ASSIGN(const std::size_t count, checked_count(shape));
    if (count != 0 && kept_.count() == 0 && mode != ops::PadMode::constant) {
      return invalid("nothing of shape {} is left to repeat into shape {}", input, shape);
    }
    return kept_ == shape ? interior(input, shape).plan_output(planner, shape) : planner.output(0, shape);
  }

  /// Only constant padding reads `value`, which is one element.
  [[gnu::noinline]] void run(Context& context, const Mover& mover, const TensorView& input, const void* value,
                             const TensorView& output) const {
    if (kept_.count() == 0) return fill_elements(context, mover, value, output.data, output.size());
    copy_strided(context, mover, input.data, output.data, interior(input.shape, output.shape));
    for (std::size_t axis = kept_.rank(); axis-- > 0;) {
      const std::int64_t end = start_[axis] + kept_[axis];
      const Margins margins{*this, context, mover, output, axis};
      margins.fill(start_[axis], -1, start_[axis], value);
      margins.fill(end - 1, 1, output.shape[axis] - end, value);
    }
  }

 private:
  /// Extends the written part of the output along one axis, once the axes inside it are whole.
  struct Margins {
    const Padding& padding;
    Context& context;
    const Mover& mover;
    const TensorView& output;
    std::size_t axis;

    /// Writes the `width` slices that lie past the kept one at `border`, in `direction`.
    void fill(std::int64_t border, std::int64_t direction, std::int64_t width, const void* value) const {
      using enum ops::PadMode;
      if (width == 0) return;
      const auto lowest = [&](std::int64_t done, std::int64_t count) {
        return direction > 0 ? border + done + 1 : border - done - count;
      };
      const std::int64_t kept = padding.kept_[axis];
      if (padding.mode_ == constant) return write(lowest(0, width), width, 0, 0, value);
      if (padding.mode_ == edge || kept == 1) return write(lowest(0, width), width, border, 0);
      std::int64_t done = 0;
      if (padding.mode_ == reflect) {
        done = std::min(width, kept - 1);
        write(lowest(0, done), done, 2 * border - lowest(0, done), -1);
      }
      // The rest is periodic, so each copy can double what is written.
      const std::int64_t period = padding.mode_ == reflect ? 2 * (kept - 1) : kept;
      while (done < width) {
        const std::int64_t distance = (kept + done) / period * period;
        const std::int64_t count = std::min(width - done, distance);
        write(lowest(done, count), count, lowest(done, count) - direction * distance, 1);
        done += count;
      }
    }

    /// Slices [first, first + count) become `value`, or else the output's own from `source` on.
    [[gnu::noinline]] void write(std::int64_t first, std::int64_t count, std::int64_t source,
                                 std::int64_t step, const void* value = nullptr) const {
      const std::ptrdiff_t moves = value == nullptr ? 1 : 0;
      StridedCopy copy;
      for (std::size_t outer = 0; outer < axis; ++outer) {
        const std::ptrdiff_t stride = dense_stride(output.shape, outer);
        copy.add({padding.kept_.extent(outer), moves * stride, stride});
        copy.target_offset += padding.start_[outer] * stride;
      }
      const std::ptrdiff_t stride = dense_stride(output.shape, axis);
      copy.add({static_cast<std::size_t>(count), static_cast<std::ptrdiff_t>(step) * stride, stride});
      copy.add({static_cast<std::size_t>(stride), moves, 1});
      copy.source_offset = moves * (copy.target_offset + static_cast<std::ptrdiff_t>(source) * stride);
      copy.target_offset += first * stride;
      copy_strided(context, mover, value != nullptr ? value : output.data, output.data, copy);
    }
  };

  [[gnu::noinline]] StridedCopy interior(const Shape& input, const Shape& output) const {
    StridedCopy copy;
    for (std::size_t axis = 0; axis < kept_.rank(); ++axis) {
      const CopyAxis part{kept_.extent(axis), dense_stride(input, axis), dense_stride(output, axis)};
      copy.add(part);
      copy.source_offset += cropped_[axis] * part.source_stride;
      copy.target_offset += std::min(start_[axis], output[axis]) * part.target_stride;
    }
    return copy;
  }

  ops::PadMode mode_{};
  Shape kept_;
  Shape cropped_;
  Shape start_;
};

}  // namespace tyke::detail::inline TYKE_ISA
