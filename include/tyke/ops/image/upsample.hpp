#pragma once

#include <algorithm>
#include <array>
#include <span>

#include "tyke/ops/image/resizing.hpp"
#include "tyke/ops/layout/arguments.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// The deprecated forerunner of Resize, whose scales are at least 1.
struct Upsample {
  static constexpr OpId id{"Upsample"};
  static constexpr Dispatch dispatch = Dispatch::blockwise;

  Interpolation mode = Interpolation::nearest;
  std::span<const float> scales{};  ///< In opsets 7 and 8, in place of the input.

  // Before opset 7.
  float height_scale = 1;
  float width_scale = 1;

  void attributes(AttributeReader& read) {
    read("mode", mode, read.version() == 1 ? "nearest|bilinear" : "nearest|linear");
    read("scales", scales);
    read("height_scale", height_scale);
    read("width_scale", width_scale);
  }

  using Plan = detail::Resizing;

  Status plan(Planner& planner, Plan& resizing) const {
    const Shape& input = planner.shape(0);
    const std::array<float, 4> image_scales{1, 1, height_scale, width_scale};
    std::span<const float> factors = planner.has_input(1) ? detail::planned_floats(planner, 1) : scales;
    if (planner.version() == 1) factors = image_scales;
    for (const float factor : factors) {
      if (factor < 1) return invalid("scale {} is less than 1", factor);
    }
    TYKE_ASSIGN(const Dims all, detail::listed_axes({}, input.rank(), input.rank()));
    resizing.begin(input, {.mode = mode});
    TYKE_TRY(resizing.scale_each(factors, all));
    return resizing.plan_output(planner);
  }

  template <class T>
  static Status run(Context& context, const Plan& resizing) {
    return resizing.run<T>(context);
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
