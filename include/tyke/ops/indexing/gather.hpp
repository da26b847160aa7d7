#pragma once

#include <cstddef>
#include <cstdint>

#include "tyke/ops/indexing/indices.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// Picks slices of `data` along `axis`. Negative indices count from the end.
struct Gather {
  static constexpr OpId id{"Gather"};
  static constexpr Dispatch dispatch = Dispatch::by_size;

  std::int64_t axis = 0;

  void attributes(AttributeReader& read) { read("axis", axis); }

  struct Plan {
    std::size_t axis;
  };

  Status plan(Planner& planner, Plan& plan) const {
    const Shape& data = planner.shape(0);
    TYKE_ASSIGN(plan.axis, detail::normalize_axis(axis, data.rank()));
    Shape shape(data.axes(0, plan.axis));
    shape.append(planner.shape(1));
    shape.append(data.axes(plan.axis + 1));
    return planner.output(0, shape);
  }

  template <class T>
  static Status run(Context& context, const Plan& plan, In<T> data, In<> indices, Out<T> output) {
    return move(context, detail::mover_of<T>, plan.axis, data, indices, output.data());
  }

 private:
  [[gnu::noinline]] static Status move(Context& context, const detail::Mover& mover, std::size_t along,
                                       const TensorView& data, const TensorView& indices, void* output) {
    TYKE_ASSIGN(const std::int64_t* const picks,
                detail::resolve_indices(context, indices, data.shape[along]));
    detail::gather_slices(context, mover, data.data, output, data.shape, along, picks, indices.size());
    return {};
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
