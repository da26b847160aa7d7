#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "tyke/ops/image/resizing.hpp"
#include "tyke/ops/layout/arguments.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// Resamples a tensor by scales or to sizes. An axis whose scale is 1 and that is not cropped stays as it is.
struct Resize {
  static constexpr OpId id{"Resize"};
  static constexpr Dispatch dispatch = Dispatch::blockwise;

  enum class AspectPolicy : std::uint8_t { stretch, not_larger, not_smaller };

  bool antialias = false;
  Dims axes{};
  CoordinateTransform coordinate_transformation_mode = CoordinateTransform::half_pixel;
  float cubic_coeff_a = -0.75F;
  bool exclude_outside = false;
  float extrapolation_value = 0;
  AspectPolicy keep_aspect_ratio_policy = AspectPolicy::stretch;
  Interpolation mode = Interpolation::nearest;
  NearestMode nearest_mode = NearestMode::round_prefer_floor;

  void attributes(AttributeReader& read) {
    read("antialias", antialias);
    read("axes", axes);
    read("coordinate_transformation_mode", coordinate_transformation_mode,
         "half_pixel|half_pixel_symmetric|pytorch_half_pixel|align_corners|asymmetric|tf_half_pixel_for_nn|"
         "tf_crop_and_resize");
    read("cubic_coeff_a", cubic_coeff_a);
    read("exclude_outside", exclude_outside);
    read("extrapolation_value", extrapolation_value);
    read("keep_aspect_ratio_policy", keep_aspect_ratio_policy, "stretch|not_larger|not_smaller");
    read("mode", mode, read.version() == 10 ? "nearest|linear" : "nearest|linear|cubic");
    read("nearest_mode", nearest_mode, "round_prefer_floor|round_prefer_ceil|floor|ceil");
  }

  using Plan = detail::Resizing;

  Status plan(Planner& planner, Plan& resizing) const {
    const Shape& input = planner.shape(0);
    TYKE_ASSIGN(const Dims listed, detail::listed_axes(axes, input.rank(), input.rank()));
    if (planner.version() == 10) {
      resizing.begin(input, {.mode = mode});
      TYKE_TRY(resizing.scale_each(detail::planned_floats(planner, 1), listed));
      return resizing.plan_output(planner);
    }
    resizing.begin(input, {mode, coordinate_transformation_mode, nearest_mode, antialias, exclude_outside,
                           cubic_coeff_a, extrapolation_value});
    const std::span<const float> scales = detail::planned_floats(planner, 2);
    TYKE_ASSIGN(const Dims sizes, planner.integers(3));
    if (scales.empty() == sizes.empty() && !listed.empty()) {
      return invalid("exactly one of scales and sizes must be given");
    }
    TYKE_TRY(sizes.empty() ? resizing.scale_each(scales, listed) : scale_to(sizes, listed, resizing));
    if (coordinate_transformation_mode == CoordinateTransform::tf_crop_and_resize) {
      TYKE_TRY(crop(planner.values(1), listed, resizing));
    }
    return resizing.plan_output(planner);
  }

  template <class T>
  static Status run(Context& context, const Plan& resizing) {
    return resizing.run<T>(context);
  }

 private:
  Status scale_to(const Dims& sizes, const Dims& listed, Plan& resizing) const {
    if (sizes.size() != listed.size()) return invalid("sizes {} do not fit {} axes", sizes, listed.size());
    const auto size = [&](std::size_t i) { return static_cast<double>(sizes[i]); };
    const auto extent = [&](std::size_t i) {
      return static_cast<double>(resizing.axes[static_cast<std::size_t>(listed[i])].input);
    };
    std::size_t ruling = sizes.size();  // the entry whose scale all take, to keep the aspect ratio
    for (std::size_t i = 0; i < sizes.size(); ++i) {
      if (sizes[i] < 0 || (extent(i) == 0 && sizes[i] != 0)) {
        return invalid("cannot resize an axis of {} elements to {}", extent(i), sizes[i]);
      }
      if (extent(i) == 0) continue;
      const double gain = ruling == sizes.size() ? 0 : size(i) * extent(ruling) - size(ruling) * extent(i);
      if (keep_aspect_ratio_policy == AspectPolicy::not_larger ? gain <= 0 : gain >= 0) ruling = i;
    }
    for (std::size_t i = 0; i < sizes.size(); ++i) {
      if (extent(i) == 0) continue;
      const std::size_t from = keep_aspect_ratio_policy == AspectPolicy::stretch ? i : ruling;
      TYKE_TRY(resizing.scale(static_cast<std::size_t>(listed[i]), size(from), extent(from), 0.5));
    }
    return {};
  }

  static Status crop(const TensorView& roi, const Dims& listed, Plan& resizing) {
    const std::size_t count = listed.size();
    if (!roi || roi.size() != 2 * count)
      return invalid("tf_crop_and_resize needs a roi of {} numbers", 2 * count);
    std::array<double, 2 * max_rank> bounds{};
    detail::convert(roi.type, roi.data, 0, ElementType::float64, bounds.data(), 0, 2 * count);
    for (std::size_t i = 0; i < count; ++i) {
      detail::ResizeAxis& axis = resizing.axes[static_cast<std::size_t>(listed[i])];
      axis.roi_start = bounds[i];
      axis.roi_end = bounds[count + i];
    }
    return {};
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
