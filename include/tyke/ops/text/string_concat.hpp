#pragma once

#include <cstddef>

#include "tyke/compute/elementwise/broadcast_index.hpp"
#include "tyke/core/operator.hpp"
#include "tyke/core/room.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// Joins pairs of strings, with broadcasting.
struct StringConcat {
  static constexpr OpId id{"StringConcat"};

  static Status plan(Planner& planner) {
    TYKE_ASSIGN(const Shape shape, detail::broadcast_shapes(planner.shape(0), planner.shape(1)));
    return planner.output(0, shape);
  }

  static Status run(Context& context, In<string> x, In<string> y, Out<string> z) {
    const std::size_t count = z.size();
    const auto part = [&](In<string> input, std::size_t i) -> const string& {
      return input[detail::broadcast_source(i, input.shape(), z.shape())];
    };
    std::size_t characters = 0;
    for (std::size_t i = 0; i < count; ++i) characters += part(x, i).size() + part(y, i).size();
    TYKE_TRY(detail::check_room(context, characters));
    for (std::size_t i = 0; i < count; ++i) {
      z[i].reserve(part(x, i).size() + part(y, i).size());
      z[i].assign(part(x, i)).append(part(y, i));
    }
    return {};
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
