#pragma once

// The plan and the loops that Resize and Upsample share.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>

#include "tyke/compute/move/resample.hpp"
#include "tyke/compute/move/strided_copy.hpp"
#include "tyke/ops/image/resize_axis.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// The elements of a float input that `plan` needs; none if it is omitted.
inline std::span<const float> planned_floats(Planner& planner, std::size_t input) {
  const TensorView& tensor = planner.values(input);
  return {static_cast<const float*>(tensor.data), tensor.type == ElementType::float32 ? tensor.size() : 0};
}

class Resizing {
 public:
  ResizeSampling sampling;
  SmallVector<ResizeAxis, max_rank> axes;

  /// Starts with no axis changed.
  void begin(const Shape& input, const ResizeSampling& how) {
    sampling = how;
    for (std::size_t axis = 0; axis < input.rank(); ++axis)
      axes.push_back({input.extent(axis), input.extent(axis)});
  }

  /// Scales an axis by a fraction. Its extent is rounded down, after `bias` is added.
  [[gnu::noinline]] Status scale(std::size_t index, double numerator, double denominator = 1,
                                 double bias = 0) {
    ResizeAxis& axis = axes[index];
    axis.numerator = numerator;
    axis.denominator = denominator;
    const double extent = std::floor(axis.scaled_extent() + bias);
    if (!(extent >= 0 && extent <= static_cast<double>(max_elements))) {
      return invalid("cannot scale an axis of {} elements by {}", axis.input, numerator / denominator);
    }
    axis.output = static_cast<std::size_t>(extent);
    return {};
  }

  /// Scales the axes that are `listed`.
  [[gnu::noinline]] Status scale_each(std::span<const float> scales, std::span<const std::int64_t> listed) {
    if (scales.size() != listed.size())
      return invalid("{} scales do not fit {} axes", scales.size(), listed.size());
    for (std::size_t i = 0; i < scales.size(); ++i) {
      if (!(scales[i] > 0)) return invalid("scale {} is not positive", scales[i]);
      const auto index = static_cast<std::size_t>(listed[i]);
      const auto extent = static_cast<double>(axes[index].input);
      const double size = std::round(extent * scales[i]);
      TYKE_TRY(is_ratio(scales[i], size, extent) ? scale(index, size, extent) : scale(index, scales[i]));
    }
    return {};
  }

  /// Gives output 0 from input 0.
  [[gnu::noinline]] Status plan_output(Planner& planner) const {
    Shape shape;
    for (const ResizeAxis& axis : axes) shape.push_back(static_cast<std::int64_t>(axis.output));
    return std::ranges::any_of(axes, &ResizeAxis::changes) ? planner.output(0, shape)
                                                           : planner.alias(0, 0, shape);
  }

  /// T is dispatched `blockwise`.
  template <class T>
  Status run(Context& context) const {
    using Mix = Mixing<T>;
    using Real = typename Mix::Real;
    const ElementType type = context.input(0).type();
    if (sampling.mode == ops::Interpolation::nearest) {
      typename Mix::Element outside{};
      Mix::store_element(sampling.extrapolation_value, type, &outside);
      return pick_nearest(context, mover_for<T>(type), &outside);
    }
    return Mix::run(context, Interpolator<Real>{*this, context, Mix::reals_per_element});
  }

 private:
  /// Whether a scale stands for size / extent. As a float that ratio may be a little low, and the extent that
  /// it gives would then be rounded down to one less than `size`.
  static bool is_ratio(float factor, double size, double extent) {
    constexpr double largest = 0x1p23;  // above it, one float may be nearest to the ratios of two sizes
    if (size == 0 || size > largest || extent > largest) return false;
    return static_cast<float>(size / extent) == factor || static_cast<float>(extent * factor) == size;
  }

  /// Gathers each row of the last axis that changes, or copies it from the row before.
  [[gnu::noinline]] Status pick_nearest(Context& context, const Mover& mover, const void* outside) const {
    const In<> x = context.input(0);
    const Out<> y = context.output(0);
    std::size_t last = axes.size() - 1;
    while (!axes[last].changes()) --last;
    std::array<std::int64_t*, max_rank> picks{};
    std::array<CopyAxis, max_rank> outer;
    for (std::size_t axis = 0; axis <= last; ++axis) {
      TYKE_ASSIGN(picks[axis], context.scratch<std::int64_t>(axes[axis].output));
      for (std::size_t i = 0; i < axes[axis].output; ++i) picks[axis][i] = axes[axis].nearest(i, sampling);
      outer[axis].extent = axes[axis].output;
    }
    const PickedRuns runs{picks[last], axes[last].output, y.shape().count(last + 1)};
    const std::size_t length = runs.count * runs.length;
    const std::size_t source_length = x.shape().count(last);
    const void* const fill =
        sampling.transform == ops::CoordinateTransform::tf_crop_and_resize ? outside : nullptr;

    bool doubles = runs.length == 1 && runs.count == 2 * source_length;
    for (std::size_t i = 0; doubles && i < runs.count; ++i)
      doubles = runs.picks[i] == static_cast<int64>(i / 2);
    const auto resize_row = [&](const void* source, void* target) {
      if (doubles) return mover.copy(source, target, {source_length, 1, 2}, {2, 0, 1});
      mover.gather(source, target, runs, fill);
    };

    context.parallel_for(
        y.shape().count(0, last), length / 2, [&](std::size_t begin, std::size_t end, std::size_t) {
          std::int64_t previous = -1;
          for (AxisCursor row({outer.data(), last}, begin); begin < end; ++begin, row.advance()) {
            std::int64_t source = 0;
            for (std::size_t axis = 0; axis < last && source >= 0; ++axis) {
              const std::int64_t pick = picks[axis][row.index(axis)];
              source = pick < 0 ? pick : source * x.shape()[axis] + pick;
            }
            void* const target = mover.at(y.data(), begin * length);
            if (source < 0) {
              mover.fill_run(outside, target, length);
            } else if (source == previous) {
              mover.copy_run(mover.at(y.data(), (begin - 1) * length), target, length);
            } else {
              resize_row(mover.at(x.data(), static_cast<std::size_t>(source) * source_length), target);
            }
            previous = source;
          }
        });
    return {};
  }

  /// The axes that change. Those that shrink come first, so that no stage is larger than input or output, and
  /// the innermost, whose loop is the slowest, meets the fewest elements.
  SmallVector<std::size_t, max_rank> order_of_passes() const {
    SmallVector<std::size_t, max_rank> order;
    for (std::size_t axis = 0; axis < axes.size(); ++axis) {
      if (axes[axis].output < axes[axis].input) order.push_back(axis);
    }
    for (std::size_t axis = axes.size(); axis-- > 0;) {
      if (axes[axis].changes() && axes[axis].output >= axes[axis].input) order.push_back(axis);
    }
    return order;
  }

  /// Filters one axis after another.
  template <class Real>
  struct Interpolator {
    const Resizing& resizing;
    Context& context;
    std::size_t reals_per_element;

    Status operator()(const Real* input, Real* output) const {
      const auto order = resizing.order_of_passes();
      Shape shape = context.input(0).shape();
      for (const std::size_t index : order) {
        const ResizeAxis& axis = resizing.axes[index];
        shape[index] = static_cast<std::int64_t>(axis.output);
        Real* stage = output;
        if (index != order.back()) {
          TYKE_ASSIGN(stage, context.scratch<Real>(shape.count() * reals_per_element));
        }
        TYKE_ASSIGN(const AxisFilter<Real> filter, filter_of(axis));
        filter.apply(context, input, stage, shape.count(0, index),
                     shape.count(index + 1) * reals_per_element);
        input = stage;
      }
      if (resizing.sampling.transform == ops::CoordinateTransform::tf_crop_and_resize) {
        for (const std::size_t index : order) extrapolate(shape, index, output);
      }
      return {};
    }

    Result<AxisFilter<Real>> filter_of(const ResizeAxis& axis) const {
      const std::size_t taps = axis.taps(resizing.sampling);
      TYKE_ASSIGN(double* const exact, context.scratch<double>(taps));
      TYKE_ASSIGN(std::size_t* const sources, context.scratch<std::size_t>(taps * axis.output));
      TYKE_ASSIGN(Real* const weights, context.scratch<Real>(taps * axis.output));
      for (std::size_t i = 0; i < axis.output; ++i) {
        axis.write_taps(i, resizing.sampling, sources + i * taps, exact);
        for (std::size_t tap = 0; tap < taps; ++tap) weights[i * taps + tap] = static_cast<Real>(exact[tap]);
      }
      return AxisFilter<Real>{axis.input, axis.output, taps, sources, weights};
    }

    void extrapolate(const Shape& shape, std::size_t index, Real* output) const {
      const ResizeAxis& axis = resizing.axes[index];
      const std::size_t length = shape.count(index + 1) * reals_per_element;
      for (std::size_t i = 0; i < axis.output; ++i) {
        if (!std::isnan(axis.position(i, resizing.sampling.transform))) continue;
        for (std::size_t plane = 0, planes = shape.count(0, index); plane < planes; ++plane) {
          Real* const run = output + (plane * axis.output + i) * length;
          for (std::size_t j = 0; j < length; ++j) {
            run[j] = j % reals_per_element == 0 ? resizing.sampling.extrapolation_value : 0;
          }
        }
      }
    }
  };
};

}  // namespace tyke::detail::inline TYKE_ISA
