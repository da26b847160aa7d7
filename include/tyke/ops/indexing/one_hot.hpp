#pragma once

#include <cstddef>
#include <cstdint>

#include "tyke/compute/convert/operands.hpp"
#include "tyke/compute/move/strided_copy.hpp"
#include "tyke/ops/layout/arguments.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// A new axis of `depth` elements, which are `values[1]` at each index and `values[0]` elsewhere.
struct OneHot {
  static constexpr OpId id{"OneHot"};
  static constexpr Dispatch dispatch = Dispatch::by_size;
  static constexpr DispatchOn dispatch_on = DispatchOn::input(2);

  std::int64_t axis = -1;

  void attributes(AttributeReader& read) { read("axis", axis); }

  struct Plan {
    std::size_t axis;
  };

  Status plan(Planner& planner, Plan& plan) const {
    const Shape& indices = planner.shape(0);
    TYKE_ASSIGN(plan.axis, detail::normalize_axis(axis, indices.rank() + 1));
    TYKE_ASSIGN(const std::int64_t depth, detail::whole_number(planner.values(1)));
    if (planner.shape(2).count() != 2)
      return invalid("values must be a pair, but has shape {}", planner.shape(2));
    Shape shape(indices.axes(0, plan.axis));
    shape.push_back(depth);
    shape.append(indices.axes(plan.axis));
    return planner.output(0, shape);
  }

  template <class T>
  static Status run(Context& context, const Plan& plan, In<> indices, In<> /*depth*/, In<T> values,
                    Out<T> output) {
    return mark(context, detail::mover_of<T>, plan.axis, indices, values.data(), output);
  }

 private:
  [[gnu::noinline]] static Status mark(Context& context, const detail::Mover& mover, std::size_t along,
                                       const TensorView& indices, const void* values,
                                       const TensorView& output) {
    TYKE_ASSIGN(const int64* index, detail::read_as<int64>(context, indices));
    detail::fill_elements(context, mover, values, output.data, output.size());
    // A uint64 that reads as negative is large, and does not count from the end.
    const bool from_end = context.version() >= 11 && indices.type != ElementType::uint64;
    const std::int64_t depth = output.shape[along];
    const std::ptrdiff_t stride = detail::dense_stride(output.shape, along);
    for (std::size_t first = 0, size = output.size(); first < size; first += output.shape.count(along)) {
      void* const plane = mover.at(output.data, first);
      for (std::ptrdiff_t i = 0; i < stride; ++i, ++index) {
        const std::int64_t hot = *index < 0 && from_end ? *index + depth : *index;
        if (hot >= 0 && hot < depth)
          mover.copy_run(mover.at(values, 1), mover.at(plane, hot * stride + i), 1);
      }
    }
    return {};
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
