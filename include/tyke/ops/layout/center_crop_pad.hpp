#pragma once

#include <cstddef>
#include <cstdint>

#include "tyke/ops/layout/arguments.hpp"
#include "tyke/ops/layout/padding.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// Crops `axes`, or pads them with zeros, to the given extents. An odd difference leaves its extra at the
/// end.
struct CenterCropPad {
  static constexpr OpId id{"CenterCropPad"};
  static constexpr Dispatch dispatch = Dispatch::by_size;

  Dims axes{};

  void attributes(AttributeReader& read) { read("axes", axes); }

  using Plan = detail::Padding;

  Status plan(Planner& planner, Plan& padding) const {
    const Shape& input = planner.shape(0);
    TYKE_ASSIGN(const Dims extents, planner.integers(1));
    TYKE_ASSIGN(const Dims changed, detail::listed_axes(axes, input.rank(), input.rank()));
    if (extents.size() != changed.size())
      return invalid("shape {} does not fit {} axes", extents, changed.size());
    TYKE_TRY(detail::checked_count(Shape(extents)).status());
    Shape before;
    before.resize(input.rank());
    Shape after = before;
    for (std::size_t i = 0; i < changed.size(); ++i) {
      const auto axis = static_cast<std::size_t>(changed[i]);
      before[axis] = (extents[i] - input[axis]) / 2;
      after[axis] = extents[i] - input[axis] - before[axis];
    }
    return padding.plan(planner, before, after, PadMode::constant);
  }

  template <class T>
  static void run(Context& context, const Plan& padding, In<T> input, Out<T> output) {
    const T zero{};
    padding.run(context, detail::mover_of<T>, input, &zero, output);
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
