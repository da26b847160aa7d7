#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "tyke/compute/simd/simd.hpp"

namespace tyke::detail::inline TYKE_ISA {

// Winograd's minimal filtering F(n, 3) along one axis: n outputs from n + 2 products, as
// output(input(data) * filter(taps)). Applied along both axes it gives an n x n block. The float forms
// leave the first and last tap as they are, which `WinogradTaps` relies on.

template <std::size_t Size>
using FloatVectors = std::array<Batch<float>, Size>;

/// Interpolates at 0, 1, -1 and infinity: 2.25 times fewer products in two dimensions.
struct WinogradOf2 {
  using Word = float;
  static constexpr std::size_t outputs = 2;

  static FloatVectors<4> input(const FloatVectors<4>& d) {
    return {d[0] - d[2], d[1] + d[2], d[2] - d[1], d[3] - d[1]};
  }
  static FloatVectors<4> filter(const FloatVectors<3>& g) {
    return {g[0], (g[0] + g[2] + g[1]) * 0.5F, (g[0] + g[2] - g[1]) * 0.5F, g[2]};
  }
  static FloatVectors<2> output(const FloatVectors<4>& m) { return {m[0] + m[1] + m[2], m[1] - m[2] + m[3]}; }
};

/// `WinogradOf2` on pairs of 9-bit integers, with the filter doubled so that every step is exact.
struct IntegerWinogradOf2 {
  using Word = std::int32_t;
  static constexpr std::size_t outputs = 2;

  /// With up to this many input channels no doubled sum passes 31 bits.
  static constexpr std::size_t most_channels = 512;

  template <std::size_t Size>
  using Words = std::array<Batch<Word>, Size>;

  [[gnu::always_inline]] static Words<4> input(const Words<4>& words) {
    const auto d = as<std::int16_t>(words);
    return as<Word>(std::array{d[0] - d[2], d[1] + d[2], d[2] - d[1], d[3] - d[1]});
  }
  static Words<4> filter(const Words<3>& words) {
    const auto g = as<std::int16_t>(words);
    return as<Word>(std::array{g[0] + g[0], g[0] + g[2] + g[1], g[0] + g[2] - g[1], g[2] + g[2]});
  }
  [[gnu::always_inline]] static Words<2> output(const Words<4>& words) {
    const auto m = as<std::uint32_t>(words);
    const Words<2> doubled = as<Word>(std::array{m[0] + m[1] + m[2], m[1] - m[2] + m[3]});
    return {doubled[0] >> 1, doubled[1] >> 1};
  }

 private:
  template <class To, class From, std::size_t Size>
  [[gnu::always_inline]] static std::array<Batch<To>, Size> as(const std::array<From, Size>& vectors) {
    std::array<Batch<To>, Size> result;
#pragma GCC unroll 4
    for (std::size_t i = 0; i < Size; ++i) result[i] = xsimd::bitwise_cast<To>(vectors[i]);
    return result;
  }
};

/// Interpolates at 0, a, -a, b, -b and infinity: 4 times fewer products. Points on both sides of 1 keep the
/// coefficients closer, and so the error smaller, than the usual 1 and 2.
struct WinogradOf4 {
  using Word = float;
  static constexpr std::size_t outputs = 4;
  static constexpr float a = 0.625F;
  static constexpr float b = 1.5F;
  static constexpr float aa = a * a;
  static constexpr float bb = b * b;

  [[gnu::always_inline]] static FloatVectors<6> input(const FloatVectors<6>& d) {
    const Batch<float> even_a = d[4] - bb * d[2];
    const Batch<float> odd_a = d[3] - bb * d[1];
    const Batch<float> even_b = d[4] - aa * d[2];
    const Batch<float> odd_b = d[3] - aa * d[1];
    return {even_a - aa * (d[2] - bb * d[0]),
            even_a + a * odd_a,
            even_a - a * odd_a,
            even_b + b * odd_b,
            even_b - b * odd_b,
            d[5] - bb * d[3] - aa * odd_a};
  }

  static FloatVectors<6> filter(const FloatVectors<3>& g) {
    const auto at = [&g](float point, float other) {
      return (g[0] + point * point * g[2] + point * g[1]) *
             (0.5F / (point * point * (point * point - other * other)));
    };
    return {g[0], at(a, b), at(-a, b), at(b, a), at(-b, a), g[2]};
  }

  [[gnu::always_inline]] static FloatVectors<4> output(const FloatVectors<6>& m) {
    const Batch<float> even_a = m[1] + m[2];
    const Batch<float> odd_a = m[1] - m[2];
    const Batch<float> even_b = m[3] + m[4];
    const Batch<float> odd_b = m[3] - m[4];
    return {m[0] * (1 / (aa * bb)) + even_a + even_b, a * odd_a + b * odd_b, aa * even_a + bb * even_b,
            m[5] + a * aa * odd_a + b * bb * odd_b};
  }
};

/// Applies `transform` down the columns and then along the rows of a square of `From` x `From` vectors.
template <std::size_t From, std::size_t To, auto transform, class Load, class Store>
[[gnu::always_inline]] inline void transform_square(Load load, Store store) {
  using Line = std::array<decltype(load(0, 0)), From>;
  Line rows[To];
#pragma GCC unroll 6
  for (std::size_t column = 0; column < From; ++column) {
    Line given;
#pragma GCC unroll 6
    for (std::size_t row = 0; row < From; ++row) given[row] = load(row, column);
    const auto result = transform(given);
#pragma GCC unroll 6
    for (std::size_t row = 0; row < To; ++row) rows[row][column] = result[row];
  }
#pragma GCC unroll 6
  for (std::size_t row = 0; row < To; ++row) {
    const auto result = transform(rows[row]);
#pragma GCC unroll 6
    for (std::size_t column = 0; column < To; ++column) store(row, column, result[column]);
  }
}

}  // namespace tyke::detail::inline TYKE_ISA
