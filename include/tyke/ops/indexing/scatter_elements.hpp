#pragma once

#include <cstddef>
#include <cstdint>

#include "tyke/ops/indexing/scattering.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// A copy of `data` with each update at its own place, but at its index along `axis`.
struct ScatterElements {
  static constexpr OpId id{"ScatterElements"};
  static constexpr Dispatch dispatch = Dispatch::blockwise;
  static constexpr std::size_t in_place_input = 0;

  std::int64_t axis = 0;
  ScatterReduction reduction = ScatterReduction::none;

  void attributes(AttributeReader& read) {
    read("axis", axis);
    detail::read_scatter_reduction(read, reduction);
  }

  Status plan(Planner& planner) const { return detail::plan_scatter_elements(planner, axis); }

  template <class T>
  Status run(Context& context, In<T> data, In<> indices) const {
    return detail::scatter_reducing<T>(context, detail::pick_elements(context, data.shape(), indices, axis),
                                       reduction);
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
