#pragma once

#include <cstddef>

#include "tyke/ops/indexing/scattering.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// A copy of `data` with updates to the slices that the tuples along the last axis of `indices` name.
struct ScatterND {
  static constexpr OpId id{"ScatterND"};
  static constexpr Dispatch dispatch = Dispatch::blockwise;
  static constexpr std::size_t in_place_input = 0;

  ScatterReduction reduction = ScatterReduction::none;

  void attributes(AttributeReader& read) { detail::read_scatter_reduction(read, reduction); }

  static Status plan(Planner& planner) {
    TYKE_ASSIGN(const Shape slices, detail::shape_of_tuple_slices(planner.shape(0), planner.shape(1), 0));
    if (slices != planner.shape(2))
      return invalid("updates must have shape {}, not {}", slices, planner.shape(2));
    return planner.output(0, planner.shape(0));
  }

  template <class T>
  Status run(Context& context, In<T> data, In<> indices) const {
    return detail::scatter_reducing<T>(context, detail::pick_tuple_slices(context, data.shape(), indices, 0),
                                       reduction);
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
