#pragma once

#include <cstdint>

#include "tyke/ops/indexing/indices.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// Each output element is the one of `data` at the same place, but at its index along `axis`.
struct GatherElements {
  static constexpr OpId id{"GatherElements"};
  static constexpr Dispatch dispatch = Dispatch::by_size;

  std::int64_t axis = 0;

  void attributes(AttributeReader& read) { read("axis", axis); }

  Status plan(Planner& planner) const {
    TYKE_TRY(detail::check_element_indices(planner.shape(0), planner.shape(1), axis));
    return planner.output(0, planner.shape(1));
  }

  template <class T>
  Status run(Context& context, In<T> data, In<> indices, Out<T> output) const {
    return detail::gather_picked(context, detail::mover_of<T>, data.data(), output.data(),
                                 detail::pick_elements(context, data.shape(), indices, axis));
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
