#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "tyke/compute/move/transpose.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// Axis i of the output is axis `perm[i]` of the input. By default the axes are reversed.
struct Transpose {
  static constexpr OpId id{"Transpose"};
  static constexpr Dispatch dispatch = Dispatch::by_size;

  Dims perm{};

  void attributes(AttributeReader& read) { read("perm", perm); }

  using Plan = detail::StridedCopy;

  Status plan(Planner& planner, Plan& copy) const {
    const Shape& input = planner.shape(0);
    const std::size_t rank = input.rank();
    if (!perm.empty() && perm.size() != rank) return invalid("perm {} does not fit shape {}", perm, input);
    TYKE_TRY(detail::normalize_axes(perm, rank).status());
    Shape shape;
    for (std::size_t i = 0; i < rank; ++i) {
      const std::size_t axis =
          perm.empty() ? rank - 1 - i : static_cast<std::size_t>(perm[i]) + (perm[i] < 0 ? rank : 0);
      shape.push_back(input[axis]);
      copy.add_dense(input.extent(axis), detail::dense_stride(input, axis));
    }
    return copy.plan_output(planner, shape);
  }

  template <class T>
  static void run(Context& context, const Plan& copy, In<T> data, Out<T> transposed) {
    detail::copy_strided(context, detail::transposer_of<T>, data.data(), transposed.data(), copy);
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
