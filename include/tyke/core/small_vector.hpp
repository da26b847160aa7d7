#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>

namespace tyke {

/// A vector that needs no heap. Elements past its capacity are dropped, and `overflowed()` says so.
template <class T, std::size_t Capacity>
class SmallVector {
 public:
  using value_type = T;

  constexpr SmallVector() = default;
  constexpr SmallVector(std::initializer_list<T> values) { append({values.begin(), values.size()}); }
  constexpr explicit SmallVector(std::span<const T> values) { append(values); }

  static constexpr std::size_t capacity() { return Capacity; }
  constexpr std::size_t size() const { return size_; }
  constexpr bool empty() const { return size_ == 0; }
  constexpr bool overflowed() const { return overflowed_; }

  constexpr T* data() { return values_; }
  constexpr const T* data() const { return values_; }
  constexpr T* begin() { return values_; }
  constexpr const T* begin() const { return values_; }
  constexpr T* end() { return values_ + size_; }
  constexpr const T* end() const { return values_ + size_; }
  constexpr T& operator[](std::size_t index) { return values_[index]; }
  constexpr const T& operator[](std::size_t index) const { return values_[index]; }
  constexpr T& back() { return values_[size_ - 1]; }
  constexpr const T& back() const { return values_[size_ - 1]; }

  constexpr void push_back(const T& value) {
    if (size_ < Capacity) {
      values_[size_++] = value;
    } else {
      overflowed_ = true;
    }
  }
  constexpr void pop_back() { --size_; }
  constexpr void clear() { size_ = 0; }
  constexpr void append(std::span<const T> values) {
    for (const T& value : values) push_back(value);
  }
  constexpr void resize(std::size_t size, const T& value = T{}) {
    overflowed_ = overflowed_ || size > Capacity;
    while (size_ < std::min(size, Capacity)) values_[size_++] = value;
    if (size < size_) size_ = static_cast<std::uint32_t>(size);
  }

  friend constexpr bool operator==(const SmallVector& a, const SmallVector& b) {
    if (a.size_ != b.size_) return false;
    for (std::size_t i = 0; i < a.size_; ++i) {
      if (!(a.values_[i] == b.values_[i])) return false;
    }
    return true;
  }

 private:
  std::uint32_t size_ = 0;
  bool overflowed_ = false;
  T values_[Capacity]{};
};

}  // namespace tyke
