#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "tyke/ops/layout/arguments.hpp"
#include "tyke/ops/layout/padding.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// Adds elements at both ends of each axis. Negative pads remove elements first.
struct Pad {
  static constexpr OpId id{"Pad"};
  static constexpr Dispatch dispatch = Dispatch::by_size;

  PadMode mode = PadMode::constant;

  // Before opset 11, in place of the inputs.
  Dims pads{};
  float value = 0;

  void attributes(AttributeReader& read) {
    read("mode", mode, "constant|reflect|edge|wrap");
    read(read.version() == 1 ? "paddings" : "pads", pads);
    read("value", value);
  }

  using Plan = detail::Padding;

  Status plan(Planner& planner, Plan& padding) const {
    const std::size_t rank = planner.shape(0).rank();
    TensorView given = planner.values(1);
    if (planner.version() == 1 && given.shape.rank() == 2 && given.shape[0] == 1)
      given.shape = {given.shape[1]};
    TYKE_ASSIGN(const Dims amounts, given ? detail::integer_list(given) : pads);
    TYKE_ASSIGN(const Dims named, planner.integers(3));
    const bool no_axes = planner.has_input(3) && amounts.empty();
    TYKE_ASSIGN(const Dims axes, detail::listed_axes(named, no_axes ? 0 : rank, rank));
    if (amounts.size() != 2 * axes.size()) return invalid("pads {} do not fit {} axes", amounts, axes.size());
    if (mode == PadMode::constant && planner.shape(2).count() > 1) {
      return invalid("the constant must be a scalar, but has shape {}", planner.shape(2));
    }
    Shape before;
    before.resize(rank);
    Shape after = before;
    for (std::size_t i = 0; i < axes.size(); ++i) {
      before[static_cast<std::size_t>(axes[i])] = amounts[i];
      after[static_cast<std::size_t>(axes[i])] = amounts[axes.size() + i];
    }
    return padding.plan(planner, before, after, mode);
  }

  template <class T>
  void run(Context& context, const Plan& padding, In<T> data, In<> amounts, In<T> constant,
           Out<T> output) const {
    T fill{};
    if (constant && constant.size() == 1) fill = constant[0];
    if constexpr (std::is_trivially_copyable_v<T>) {
      if (!amounts && detail::float_types.contains(data.type())) {
        detail::convert(ElementType::float32, &value, 0, data.type(), &fill, 0, 1);
      }
    }
    padding.run(context, detail::mover_of<T>, data, &fill, output);
  }
};

/// From before the standard took the pads as an input. They may be a matrix of one row.
struct com_microsoft_Pad {
  static constexpr OpId id{"Pad", "com.microsoft"};
  using Kernel = Pad;
};

}  // namespace tyke::ops::inline TYKE_ISA
