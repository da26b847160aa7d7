#pragma once

// The part of xsimd's interface that the kernels use, for builds without SIMD, which thus need no xsimd. The
// compiler takes its generic vectors apart, and drops the lanes that nothing reads.

#include <cmath>
#include <cstddef>
#include <cstring>
#include <utility>

#include "tyke/types/isa.hpp"

namespace tyke::detail::inline TYKE_ISA::plain {

inline constexpr std::size_t vector_bytes = 16;

// NOLINTBEGIN(readability-identifier-naming): the names are xsimd's

template <class T>
struct batch_bool {
  using Lanes [[gnu::vector_size(vector_bytes)]] = T;
  using Mask = decltype(Lanes{} < Lanes{});

  Mask bits;

  batch_bool(Mask mask) : bits(mask) {}
  explicit batch_bool(bool value) : bits(value ? ~Mask{} : Mask{}) {}

  friend batch_bool operator&(batch_bool a, batch_bool b) { return a.bits & b.bits; }
  friend batch_bool operator|(batch_bool a, batch_bool b) { return a.bits | b.bits; }
  friend batch_bool operator^(batch_bool a, batch_bool b) { return a.bits ^ b.bits; }
  friend batch_bool operator&&(batch_bool a, batch_bool b) { return a & b; }
  friend batch_bool operator||(batch_bool a, batch_bool b) { return a | b; }
  batch_bool& operator&=(batch_bool other) { return *this = *this & other; }
  batch_bool& operator|=(batch_bool other) { return *this = *this | other; }
  batch_bool operator~() const { return ~bits; }
  batch_bool operator!() const { return ~bits; }
};

template <class T>
struct batch {
  using value_type = T;
  using batch_bool_type = batch_bool<T>;
  using Lanes = typename batch_bool_type::Lanes;
  using Mask = typename batch_bool_type::Mask;
  static constexpr std::size_t size = vector_bytes / sizeof(T);

  Lanes lanes;

  batch() = default;
  batch(Lanes values) : lanes(values) {}
  [[gnu::always_inline]] batch(T value) : batch(each([value](std::size_t) { return value; })) {}

  /// `lane(i)` in each lane.
  template <class Lane>
  [[gnu::always_inline]] static Lanes each(Lane lane) {
    return each(lane, std::make_index_sequence<size>());
  }
  template <class Lane, std::size_t... Index>
  [[gnu::always_inline]] static Lanes each(Lane lane, std::index_sequence<Index...> /*lanes*/) {
    return Lanes{static_cast<T>(lane(Index))...};
  }

  template <class From>
  static batch load_unaligned(const From* source) {
    From values[size];
    std::memcpy(values, source, sizeof values);
    return each([&](std::size_t i) { return values[i]; });
  }
  template <class To>
  void store_unaligned(To* target) const {
    To values[size];
    for (std::size_t i = 0; i < size; ++i) values[i] = static_cast<To>(lanes[i]);
    std::memcpy(target, values, sizeof values);
  }
  static batch load_aligned(const T* source) { return load_unaligned(source); }
  void store_aligned(T* target) const { store_unaligned(target); }
  T get(std::size_t lane) const { return lanes[lane]; }

  Mask bits() const { return __builtin_bit_cast(Mask, lanes); }
  static batch from_bits(Mask mask) { return __builtin_bit_cast(Lanes, mask); }

  friend batch operator+(batch a, batch b) { return a.lanes + b.lanes; }
  friend batch operator-(batch a, batch b) { return a.lanes - b.lanes; }
  friend batch operator*(batch a, batch b) { return a.lanes * b.lanes; }
  friend batch operator/(batch a, batch b) { return a.lanes / b.lanes; }
  friend batch operator&(batch a, batch b) { return from_bits(a.bits() & b.bits()); }
  friend batch operator|(batch a, batch b) { return from_bits(a.bits() | b.bits()); }
  friend batch operator^(batch a, batch b) { return from_bits(a.bits() ^ b.bits()); }
  friend batch operator<<(batch a, int count) { return a.lanes << count; }
  friend batch operator>>(batch a, int count) { return a.lanes >> count; }
  friend batch operator<<(batch a, batch counts) { return a.lanes << counts.lanes; }
  friend batch operator>>(batch a, batch counts) { return a.lanes >> counts.lanes; }
  batch operator-() const { return -lanes; }
  batch operator~() const { return from_bits(~bits()); }
  batch& operator+=(batch other) { return *this = *this + other; }
  batch& operator-=(batch other) { return *this = *this - other; }
  batch& operator*=(batch other) { return *this = *this * other; }
  batch& operator/=(batch other) { return *this = *this / other; }
  batch& operator&=(batch other) { return *this = *this & other; }
  batch& operator|=(batch other) { return *this = *this | other; }
  batch& operator^=(batch other) { return *this = *this ^ other; }

  friend batch_bool_type operator==(batch a, batch b) { return a.lanes == b.lanes; }
  friend batch_bool_type operator!=(batch a, batch b) { return a.lanes != b.lanes; }
  friend batch_bool_type operator<(batch a, batch b) { return a.lanes < b.lanes; }
  friend batch_bool_type operator<=(batch a, batch b) { return a.lanes <= b.lanes; }
  friend batch_bool_type operator>(batch a, batch b) { return a.lanes > b.lanes; }
  friend batch_bool_type operator>=(batch a, batch b) { return a.lanes >= b.lanes; }
};

// NOLINTEND(readability-identifier-naming)

template <class To, class From>
batch<To> bitwise_cast(batch<From> x) {
  return __builtin_bit_cast(typename batch<To>::Lanes, x.lanes);
}

template <class T>
batch<T> select(batch_bool<T> condition, batch<T> if_true, batch<T> if_false) {
  return condition.bits ? if_true.lanes : if_false.lanes;
}

template <class T>
bool any(batch_bool<T> condition) {
  for (std::size_t i = 0; i < batch<T>::size; ++i) {
    if (condition.bits[i] != 0) return true;
  }
  return false;
}
template <class T>
bool none(batch_bool<T> condition) {
  return !any(condition);
}
template <class T>
bool all(batch_bool<T> condition) {
  return !any(~condition);
}

template <class T>
batch<T> min(batch<T> a, batch<T> b) {
  return select(b < a, b, a);
}
template <class T>
batch<T> max(batch<T> a, batch<T> b) {
  return select(a < b, b, a);
}
template <class T>
batch<T> fma(batch<T> a, batch<T> b, batch<T> c) {
  return a * b + c;
}
template <class T>
batch_bool<T> isnan(batch<T> x) {
  return x != x;  // NOLINT(misc-redundant-expression)
}
template <class T>
batch<T> abs(batch<T> x) {
  return batch<T>::each([x](std::size_t i) { return std::abs(x.get(i)); });
}
template <class T>
batch<T> sqrt(batch<T> x) {
  return batch<T>::each([x](std::size_t i) { return std::sqrt(x.get(i)); });
}
template <class T>
batch<T> floor(batch<T> x) {
  return batch<T>::each([x](std::size_t i) { return std::floor(x.get(i)); });
}
template <class T>
batch<T> ceil(batch<T> x) {
  return batch<T>::each([x](std::size_t i) { return std::ceil(x.get(i)); });
}
template <class T>
batch<T> nearbyint(batch<T> x) {
  return batch<T>::each([x](std::size_t i) { return std::nearbyint(x.get(i)); });
}
template <class T>
batch<T> copysign(batch<T> magnitude, batch<T> sign) {
  return batch<T>::each([=](std::size_t i) { return std::copysign(magnitude.get(i), sign.get(i)); });
}
template <class T>
batch<float> to_float(batch<T> x) {
  return batch<float>::each([x](std::size_t i) { return x.get(i); });
}

template <class T, class Fold>
T reduce(batch<T> x, Fold fold) {
  T result = x.get(0);
  for (std::size_t i = 1; i < batch<T>::size; ++i) result = static_cast<T>(fold(result, x.get(i)));
  return result;
}
template <class T>
T reduce_add(batch<T> x) {
  return reduce(x, [](T a, T b) { return a + b; });
}
template <class T>
T reduce_min(batch<T> x) {
  return reduce(x, [](T a, T b) { return b < a ? b : a; });
}
template <class T>
T reduce_max(batch<T> x) {
  return reduce(x, [](T a, T b) { return a < b ? b : a; });
}

}  // namespace tyke::detail::inline TYKE_ISA::plain
