#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>

#include "tyke/core/operator.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// The operator Shape: the extents of the axes from `start` to `end`. `Shape` itself names the extents' type.
struct ShapeOf {
  static constexpr OpId id{"Shape"};
  static constexpr Dispatch dispatch = Dispatch::as_stored;

  std::int64_t start = 0;
  std::int64_t end = std::numeric_limits<std::int64_t>::max();

  void attributes(AttributeReader& read) {
    read("start", start);
    read("end", end);
  }

  Status plan(Planner& planner) const {
    return planner.output(0, {static_cast<int64>(extents(planner.shape(0)).size())});
  }

  void run(Context& /*context*/, In<> data, Out<int64> shape) const {
    std::ranges::copy(extents(data.shape()), shape.data());
  }

 private:
  std::span<const std::int64_t> extents(const Shape& shape) const {
    const auto rank = static_cast<std::int64_t>(shape.rank());
    const auto clamp = [rank](std::int64_t axis) {
      return static_cast<std::size_t>(std::clamp<std::int64_t>(axis < 0 ? axis + rank : axis, 0, rank));
    };
    return shape.axes(clamp(start), clamp(end));
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
