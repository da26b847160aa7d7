#pragma once

#include <cstddef>
#include <cstdint>

#include "tyke/ops/indexing/indices.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// Picks the slices of `data` that the tuples along the last axis of `indices` name.
struct GatherND {
  static constexpr OpId id{"GatherND"};
  static constexpr Dispatch dispatch = Dispatch::by_size;

  std::int64_t batch_dims = 0;  ///< The leading axes that both inputs share, and the tuples skip.

  void attributes(AttributeReader& read) { read("batch_dims", batch_dims); }

  Status plan(Planner& planner) const {
    TYKE_ASSIGN(const Shape shape,
                detail::shape_of_tuple_slices(planner.shape(0), planner.shape(1), batch_dims));
    return planner.output(0, shape);
  }

  template <class T>
  Status run(Context& context, In<T> data, In<> indices, Out<T> output) const {
    const auto batch = static_cast<std::size_t>(batch_dims);
    TYKE_ASSIGN(const detail::PickedRuns runs,
                detail::pick_tuple_slices(context, data.shape(), indices, batch));
    detail::gather_runs(context, detail::mover_of<T>, data.data(), output.data(), runs);
    return {};
  }
};

/// From before the standard had it.
struct com_microsoft_GatherND {
  static constexpr OpId id{"GatherND", "com.microsoft"};
  using Kernel = GatherND;
};

}  // namespace tyke::ops::inline TYKE_ISA
