#pragma once

#include <cstddef>
#include <cstdint>

#include "tyke/ops/indexing/scattering.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// The deprecated name of ScatterElements, without reductions.
struct Scatter {
  static constexpr OpId id{"Scatter"};
  static constexpr Dispatch dispatch = Dispatch::by_size;
  static constexpr std::size_t in_place_input = 0;

  std::int64_t axis = 0;

  void attributes(AttributeReader& read) { read("axis", axis); }

  Status plan(Planner& planner) const { return detail::plan_scatter_elements(planner, axis); }

  template <class T>
  Status run(Context& context, In<T> data, In<> indices) const {
    return detail::scatter_picked(context, detail::mover_of<T>,
                                  detail::pick_elements(context, data.shape(), indices, axis));
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
