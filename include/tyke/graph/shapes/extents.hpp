#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>

#include "tyke/graph/shapes/extent.hpp"

namespace tyke::detail {

/// A tensor's extents, or the elements of a short list of integers. It converts to false if not even their
/// number is known, and then has none.
class Extents {
 public:
  static constexpr std::size_t capacity = 8;

  // Out of line, because every rule makes and copies several of these.
  // NOLINTBEGIN(modernize-use-equals-default)
  [[gnu::noinline]] Extents() {}
  [[gnu::noinline]] Extents(const Extents& other) { *this = other; }
  // NOLINTEND(modernize-use-equals-default)
  [[gnu::noinline]] Extents& operator=(const Extents& other) {
    if (this != &other) std::ranges::copy(other.items_, items_);
    size_ = other.size_;
    return *this;
  }

  /// So many unknown extents.
  [[gnu::noinline]] static Extents of_size(std::size_t size) {
    Extents extents;
    extents.size_ = static_cast<std::uint8_t>(std::min(size, absent));
    return extents;
  }

  [[gnu::noinline]] static Extents of(std::initializer_list<Extent> items) {
    Extents extents = of_size(0);
    for (const Extent& item : items) extents.push_back(item);
    return extents;
  }

  explicit operator bool() const { return size_ != absent; }
  bool has_size(std::size_t size) const { return size_ == size && size != absent; }
  std::size_t size() const { return size_ == absent ? 0 : size_; }
  Extent* begin() { return items_; }
  Extent* end() { return items_ + size(); }
  const Extent* begin() const { return items_; }
  const Extent* end() const { return items_ + size(); }
  Extent& operator[](std::size_t index) { return items_[index]; }
  const Extent& operator[](std::size_t index) const { return items_[index]; }

  /// Unknown past the end.
  [[gnu::noinline]] Extent at(std::size_t index) const { return index < size() ? items_[index] : Extent{}; }

  /// 0 is the last. Those before the first are 1, as in broadcasting.
  [[gnu::noinline]] Extent from_end(std::size_t index) const {
    return index < size() ? items_[size_ - 1 - index] : Extent{1};
  }

  /// Past the capacity nothing is known any more.
  [[gnu::noinline]] void push_back(const Extent& extent) {
    if (size_ < capacity) items_[size_] = extent;
    if (size_ != absent) ++size_;
  }

  /// Appends items [first, last) of another.
  [[gnu::noinline]] void append(const Extents& other, std::size_t first = 0, std::size_t last = capacity) {
    if (!other) size_ = absent;
    for (std::size_t i = first; i < std::min(last, other.size()); ++i) push_back(other[i]);
  }

  /// Items [first, last).
  [[gnu::noinline]] Extents part(std::size_t first, std::size_t last = capacity) const {
    Extents result = of_size(0);
    result.append(*this, first, last);
    return result;
  }

  [[gnu::noinline]] Extent product(std::size_t first = 0, std::size_t last = capacity) const {
    Extent total{*this ? 1 : Extent::unknown};
    for (std::size_t i = first; i < std::min(last, size()); ++i) total = total.times(items_[i]);
    return total;
  }

  [[gnu::noinline]] bool equals(const Extents& other) const {
    return other.has_size(size_) && std::equal(begin(), end(), other.begin(),
                                               [](const Extent& a, const Extent& b) { return a.equals(b); });
  }

  [[gnu::noinline]] bool all_numbers() const {
    return *this && std::all_of(begin(), end(), [](const Extent& e) { return e.is_number(); });
  }

  /// The position that an axis names, counted from the end if it is negative.
  [[gnu::noinline]] std::optional<std::size_t> position(const Extent& axis) const {
    const auto count = static_cast<std::int64_t>(size());
    if (!axis.is_number() || axis.factor < -count || axis.factor >= count) return std::nullopt;
    return static_cast<std::size_t>(axis.factor < 0 ? axis.factor + count : axis.factor);
  }

 private:
  static constexpr std::size_t absent = capacity + 1;

  Extent items_[capacity];
  std::uint8_t size_ = absent;
};

[[gnu::noinline]] inline Extents numbers_as_extents(std::span<const std::int64_t> numbers) {
  Extents extents = Extents::of_size(numbers.size());
  for (std::size_t i = 0; i < extents.size(); ++i) extents[i].factor = numbers[i];
  return extents;
}

/// The axes of `shape` that a list names, as a set in which axis i is bit i. It is empty unless each is a
/// valid number and is named once.
[[gnu::noinline]] inline unsigned axis_bits(const Extents& axes, const Extents& shape) {
  unsigned bits = 0;
  for (const Extent& axis : axes) {
    const auto position = shape.position(axis);
    if (!position || ((bits >> *position) & 1U) != 0) return 0;
    bits |= 1U << *position;
  }
  return bits;
}

constexpr bool has_axis(unsigned bits, std::size_t axis) { return ((bits >> axis) & 1U) != 0; }

}  // namespace tyke::detail
