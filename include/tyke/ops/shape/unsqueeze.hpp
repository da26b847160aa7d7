#pragma once

#include <cstddef>
#include <cstdint>

#include "tyke/core/operator.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// Inserts axes of extent 1, at the named places of the output.
struct Unsqueeze {
  static constexpr OpId id{"Unsqueeze"};
  static constexpr Dispatch dispatch = Dispatch::as_stored;

  Dims axes{};  ///< Before opset 13, in place of the input.

  void attributes(AttributeReader& read) { read("axes", axes); }

  Status plan(Planner& planner) const {
    if (!planner.has_input(1)) return insert(planner, axes);
    const Result<Dims> named = planner.integers(1);
    return named.ok() ? insert(planner, *named) : named.status();
  }

 private:
  static Status insert(Planner& planner, const Dims& named) {
    const std::size_t rank = planner.shape(0).rank() + named.size();
    TYKE_ASSIGN(const detail::AxisSet inserted, detail::normalize_axes(named, rank));
    const std::int64_t* kept = planner.shape(0).begin();
    Shape shape;
    for (std::size_t axis = 0; axis < rank; ++axis) shape.push_back(inserted.contains(axis) ? 1 : *kept++);
    return planner.alias(0, 0, shape);
  }
};

/// Inserts one axis, which an input names.
struct com_microsoft_ExpandDims {
  static constexpr OpId id{"ExpandDims", "com.microsoft"};

  static Status plan(Planner& planner) {
    const Shape& x = planner.shape(0);
    TYKE_ASSIGN(const std::int64_t given, planner.integer(1));
    TYKE_ASSIGN(const std::size_t axis, detail::normalize_axis(given, x.rank() + 1));
    Shape shape(x.axes(0, axis));
    shape.push_back(1);
    shape.append(x.axes(axis));
    return planner.alias(0, 0, shape);
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
