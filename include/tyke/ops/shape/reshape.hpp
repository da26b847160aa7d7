#pragma once

#include <cstddef>
#include <cstdint>

#include "tyke/core/operator.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// The same elements in another shape, in which -1 is inferred and 0 keeps the input's extent.
struct Reshape {
  static constexpr OpId id{"Reshape"};
  static constexpr Dispatch dispatch = Dispatch::as_stored;

  bool allowzero = false;  ///< Makes 0 mean 0.
  Dims shape{};            ///< Before opset 5, in place of the input.

  void attributes(AttributeReader& read) {
    read("allowzero", allowzero);
    read("shape", shape);
  }

  Status plan(Planner& planner) const {
    if (!planner.has_input(1)) return view_as(planner, shape);
    const Result<Dims> wanted = planner.integers(1);
    return wanted.ok() ? view_as(planner, *wanted) : wanted.status();
  }

 private:
  Status view_as(Planner& planner, const Dims& wanted) const {
    const Shape& input = planner.shape(0);
    const auto mismatch = [&] { return invalid("cannot reshape {} to {}", input, wanted); };
    Shape result(wanted);
    std::int64_t* inferred = nullptr;
    for (std::size_t axis = 0; axis < result.rank(); ++axis) {
      if (result[axis] == -1) {
        if (inferred != nullptr) return invalid("shape {} has more than one -1", wanted);
        inferred = &result[axis];
        *inferred = 1;
      } else if (result[axis] == 0 && !allowzero) {
        if (axis >= input.rank()) return mismatch();
        result[axis] = input[axis];
      }
    }
    TYKE_ASSIGN(const std::size_t known, detail::checked_count(result));
    const std::size_t count = input.count();
    if (inferred == nullptr ? known != count : known == 0 || count % known != 0) return mismatch();
    if (inferred != nullptr) *inferred = static_cast<std::int64_t>(count / known);
    return planner.alias(0, 0, result);
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
