#pragma once

#include <cstddef>

#include "tyke/core/operator.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// Drops the named axes, or else all whose extent is 1.
struct Squeeze {
  static constexpr OpId id{"Squeeze"};
  static constexpr Dispatch dispatch = Dispatch::as_stored;

  Dims axes{};  ///< Before opset 13, in place of the input.

  void attributes(AttributeReader& read) { read("axes", axes); }

  Status plan(Planner& planner) const {
    const Shape& input = planner.shape(0);
    TYKE_ASSIGN(const Dims named, planner.has_input(1) ? planner.integers(1) : axes);
    TYKE_ASSIGN(const detail::AxisSet dropped, detail::normalize_axes(named, input.rank()));
    const bool drop_all = named.empty() && !planner.has_input(1);
    Shape shape;
    for (std::size_t axis = 0; axis < input.rank(); ++axis) {
      if (drop_all ? input[axis] != 1 : !dropped.contains(axis)) {
        shape.push_back(input[axis]);
      } else if (input[axis] != 1) {
        return invalid("cannot squeeze axis {} of shape {}", axis, input);
      }
    }
    return planner.alias(0, 0, shape);
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
