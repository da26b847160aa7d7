#pragma once

// What is certain about shapes before a run. It starts from the constants and from the numbers in the shapes
// of the model's inputs, which a session checks. It ignores every other declared shape, since those are often
// wrong.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <unordered_map>
#include <utility>

#include "tyke/graph/graph.hpp"
#include "tyke/graph/shapes/extent.hpp"

namespace tyke::detail {

/// A tensor's extents, or the elements of a short list of integers; or not even how many they are.
class Extents {
 public:
  static constexpr std::size_t capacity = 8;

  static Extents of_size(std::size_t size) {
    Extents extents;
    extents.size_ = static_cast<std::uint8_t>(std::min(size, absent));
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

  /// 0 is the last. Those before the first are 1, as in broadcasting.
  Extent from_end(std::size_t index) const { return index < size() ? items_[size_ - 1 - index] : Extent{1}; }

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

  [[gnu::noinline]] Extent product(std::size_t first = 0, std::size_t last = capacity) const {
    Extent total{*this ? 1 : Extent::unknown};
    for (std::size_t i = first; i < std::min(last, size()); ++i) total = total.times(items_[i]);
    return total;
  }

  [[gnu::noinline]] bool equals(const Extents& other) const {
    return other.has_size(size_) && std::equal(begin(), end(), other.begin(),
                                               [](const Extent& a, const Extent& b) { return a.equals(b); });
  }

  bool all_numbers() const {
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

class ShapeFacts {
 public:
  Symbols symbols;

  /// `graph` is the model's own.
  [[gnu::cold]] explicit ShapeFacts(const Graph& graph) {
    for (const NodeArg* input : graph.inputs()) {
      if (!input->has_tensor_or_scalar_shape() || input->initializer() != nullptr) continue;
      Extents shape = Extents::of_size(0);
      for (const Dimension& axis : *input->shape()) {
        shape.push_back(axis.is_number() ? Extent{axis.extent()}
                                         : symbols.fresh(axis.is_symbol() ? axis.symbol : input->name()));
      }
      set_shape(input, shape);
    }
  }

  [[gnu::noinline]] Extents shape(const NodeArg* value) const {
    if (const Tensor* constant = value != nullptr ? value->constant() : nullptr)
      return numbers_as_extents(constant->shape());
    return find(shapes_, value);
  }

  /// The elements of a short int64 tensor of rank 0 or 1.
  [[gnu::noinline]] Extents elements(const NodeArg* value) const {
    const Tensor* const constant = value != nullptr ? value->constant() : nullptr;
    if (constant == nullptr) return find(elements_, value);
    const bool is_list = constant->type() == ElementType::int64 && constant->shape().rank() <= 1;
    return is_list ? numbers_as_extents(constant->elements<std::int64_t>()) : Extents();
  }

  /// Each extent that is unknown, or that no axis can have, gets a symbol.
  [[gnu::noinline]] void set_shape(const NodeArg* value, Extents shape) {
    if (value == nullptr || !shape) return;
    for (Extent& extent : shape) {
      if (extent.factor < 0) extent = symbols.fresh();
    }
    shapes_[value] = shape;
  }

  [[gnu::noinline]] void set_elements(const NodeArg* value, const Extents& items) {
    if (value != nullptr && items) elements_[value] = items;
  }

 private:
  using Table = std::unordered_map<const NodeArg*, Extents>;

  static Extents find(const Table& table, const NodeArg* value) {
    while (value != nullptr && value->outer() != nullptr) value = value->outer();
    const auto found = table.find(value);
    return found != table.end() ? found->second : Extents();
  }

  Table shapes_;
  Table elements_;
};

}  // namespace tyke::detail
