#pragma once

#include <cstddef>
#include <cstdint>

#include "tyke/core/operator.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// The same elements as a matrix, whose rows span the axes from `axis` on.
struct Flatten {
  static constexpr OpId id{"Flatten"};
  static constexpr Dispatch dispatch = Dispatch::as_stored;

  std::int64_t axis = 1;

  void attributes(AttributeReader& read) { read("axis", axis); }

  Status plan(Planner& planner) const {
    const Shape& input = planner.shape(0);
    std::size_t cut = input.rank();
    if (axis != static_cast<std::int64_t>(cut)) {
      TYKE_ASSIGN(cut, detail::normalize_axis(axis, input.rank()));
    }
    return planner.alias(0, 0,
                         {static_cast<int64>(input.count(0, cut)), static_cast<int64>(input.count(cut))});
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
