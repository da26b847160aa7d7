#pragma once

#include "tyke/compute/move/strided_copy.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// A tensor of the given shape, filled with the one element of `value`, or with float zeros.
struct ConstantOfShape {
  static constexpr OpId id{"ConstantOfShape"};
  static constexpr Dispatch dispatch = Dispatch::by_size;
  static constexpr DispatchOn dispatch_on = DispatchOn::output(0);

  const TensorView* value = nullptr;

  void attributes(AttributeReader& read) { read("value", value); }

  Status plan(Planner& planner) const {
    if (value != nullptr) {
      if (value->size() != 1)
        return invalid("the value must have one element, but has shape {}", value->shape);
      // Sizes are compared, since a packed output is seen here as bytes.
      if (detail::byte_size(value->type, 1) != detail::byte_size(planner.output_type(0), 1)) {
        return invalid("the value has type {}, but the output {}", value->type, planner.output_type(0));
      }
    }
    TYKE_ASSIGN(const Dims extents, planner.integers(0));
    return planner.output(0, Shape(extents));
  }

  template <class T>
  void run(Context& context, In<int64> /*shape*/, Out<T> output) const {
    const T zero{};
    detail::fill_elements(context, detail::mover_of<T>, value != nullptr ? value->data : &zero, output.data(),
                          output.size());
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
