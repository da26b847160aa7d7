#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "tyke/core/message.hpp"
#include "tyke/core/small_vector.hpp"

namespace tyke {

inline constexpr std::size_t max_rank = 16;

/// A short list of integers with up to two for each axis: axes, strides, pads.
using Dims = SmallVector<std::int64_t, 2 * max_rank>;

/// The extents of a tensor's axes, outermost first.
class Shape : public SmallVector<std::int64_t, max_rank> {
 public:
  using SmallVector::SmallVector;

  constexpr std::size_t rank() const { return size(); }

  /// The extent of an axis, unsigned for indexing.
  constexpr std::size_t extent(std::size_t axis) const { return static_cast<std::size_t>((*this)[axis]); }

  /// The number of elements that axes [first, last) span.
  constexpr std::size_t count(std::size_t first = 0, std::size_t last = max_rank) const {
    std::size_t product = 1;
    for (std::size_t axis = first; axis < std::min(last, size()); ++axis) product *= extent(axis);
    return product;
  }

  /// The extents of axes [first, last).
  constexpr std::span<const std::int64_t> axes(std::size_t first, std::size_t last = max_rank) const {
    last = std::min(last, size());
    return {data() + std::min(first, last), data() + last};
  }
};

namespace detail {

/// No tensor's non-zero extents multiply to more, so sizes in bytes and sums of a few extents cannot
/// overflow.
inline constexpr std::size_t max_elements = std::size_t{1} << (sizeof(std::size_t) >= 8 ? 56 : 27);

/// The number of elements, or why no tensor can have this shape.
[[gnu::noinline]] inline Result<std::size_t> checked_count(const Shape& shape,
                                                           Code code = Code::invalid_model) {
  if (shape.overflowed())
    return fail(Code::unsupported, "a tensor has more than {} axes, the rank limit", max_rank);
  std::uint64_t product = 1;
  bool empty = false;
  for (const std::int64_t extent : shape) {
    if (extent < 0) return fail(code, "shape {} has a negative dimension", shape);
    empty = empty || extent == 0;
    const auto factor = static_cast<std::uint64_t>(std::max<std::int64_t>(extent, 1));
    if (__builtin_mul_overflow(product, factor, &product) || product > max_elements) {
      return fail(code, "shape {} has too many elements", shape);
    }
  }
  return empty ? std::size_t{0} : static_cast<std::size_t>(product);
}

/// `axis` in [0, rank), counted from the end if it is negative.
[[gnu::noinline]] inline Result<std::size_t> normalize_axis(std::int64_t axis, std::size_t rank) {
  const auto signed_rank = static_cast<std::int64_t>(rank);
  if (axis < -signed_rank || axis >= signed_rank)
    return invalid("axis {} is out of range for rank {}", axis, rank);
  return static_cast<std::size_t>(axis < 0 ? axis + signed_rank : axis);
}

/// A set of axes, one bit each.
struct AxisSet {
  std::uint32_t bits = 0;

  constexpr bool contains(std::size_t axis) const { return ((bits >> axis) & 1U) != 0; }
  constexpr void insert(std::size_t axis) { bits |= std::uint32_t{1} << axis; }
};

/// The set of these axes, each in range and named once.
inline Result<AxisSet> normalize_axes(std::span<const std::int64_t> axes, std::size_t rank) {
  if (rank > max_rank)
    return fail(Code::unsupported, "a tensor has more than {} axes, the rank limit", max_rank);
  AxisSet set;
  for (const std::int64_t given : axes) {
    TYKE_ASSIGN(const std::size_t axis, normalize_axis(given, rank));
    if (set.contains(axis)) return invalid("axes {} name axis {} twice", axes, axis);
    set.insert(axis);
  }
  return set;
}

/// The shape that NumPy's broadcasting gives.
[[gnu::noinline]] inline Result<Shape> broadcast_shapes(const Shape& a, const Shape& b) {
  Shape result = a.rank() >= b.rank() ? a : b;
  const Shape& shorter = a.rank() >= b.rank() ? b : a;
  std::int64_t* extent = result.end() - shorter.rank();
  for (const std::int64_t other : shorter) {
    if (*extent == 1) {
      *extent = other;
    } else if (other != 1 && other != *extent) {
      return invalid("shapes {} and {} do not broadcast", a, b);
    }
    ++extent;
  }
  return result;
}

/// Whether `from` broadcasts to exactly `to`.
constexpr bool broadcasts_to(const Shape& from, const Shape& to) {
  if (from.rank() > to.rank()) return false;
  const std::int64_t* target = to.end() - from.rank();
  for (std::size_t axis = 0; axis < from.rank(); ++axis) {
    if (from[axis] != 1 && from[axis] != target[axis]) return false;
  }
  return true;
}

constexpr std::size_t ceil_div(std::size_t value, std::size_t divisor) {
  return (value + divisor - 1) / divisor;
}
constexpr std::size_t round_up(std::size_t value, std::size_t step) { return ceil_div(value, step) * step; }

}  // namespace detail
}  // namespace tyke
