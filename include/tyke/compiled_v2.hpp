#pragma once

// All that a header from `tyke compile` may use, beside `compiled::v1` for the operators that have no loop
// here. Such headers are stored, so nothing here may change its meaning: a change that they would notice
// belongs in a `v3`.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <limits>

#include "tyke/compute/fixed/convolve.hpp"
#include "tyke/compute/fixed/depthwise.hpp"
#include "tyke/compute/fixed/map.hpp"
#include "tyke/compute/fixed/reduce.hpp"
#include "tyke/compute/fixed/trees.hpp"
#include "tyke/core/status.hpp"

namespace tyke::compiled::v2::inline TYKE_ISA {

using detail::fixed::add_codes, detail::fixed::arg_max, detail::fixed::copy, detail::fixed::gather;
using detail::fixed::Addend, detail::fixed::Average, detail::fixed::CodeAverage, detail::fixed::CodeResults;
using detail::fixed::FloatResults, detail::fixed::Lines, detail::fixed::Maximum, detail::fixed::Trees;
using detail::fixed::map, detail::fixed::map_elements, detail::fixed::pool, detail::fixed::softmax;
using detail::fixed::Walk, detail::fixed::Window;

inline constexpr std::size_t weight_alignment = detail::fixed::has_vectors ? 64 : 16;

/// The elements that start so many bytes into the arena or the weights.
template <class T>
T* at(std::byte* base, std::size_t offset) {
  return reinterpret_cast<T*>(base + offset);
}
template <class T>
const T* at(const std::byte* base, std::size_t offset) {
  return reinterpret_cast<const T*>(base + offset);
}

/// The size of an arena that reaches each of these ends.
constexpr std::size_t arena_for(std::initializer_list<std::size_t> ends) {
  return detail::round_up(std::max(ends), 64);
}

/// Without SIMD the check is left out, since its message takes as much flash as a layer's code.
inline bool is_aligned(const std::byte* arena) {
  return !detail::fixed::has_vectors || reinterpret_cast<std::uintptr_t>(arena) % 64 == 0;
}

// Convolutions and products. X is float or a type of bytes, and `results` a `FloatResults` or `CodeResults`.
// With `SmallWeights`, the sizes of the first two int8 weights of each word, and of the last two, add up to
// 128 at most.

template <class X, bool SmallWeights = false>
constexpr std::size_t convolve_scratch(const Window& window) {
  using namespace detail::fixed;
  return ConvolutionPlan<std::conditional_t<Byte<X>, ByteProductsFor<SmallWeights>,
                                            FloatProducts<float>>>::scratch_bytes(window);
}

/// `zero` is the input's zero point. Bytes are taken as unsigned, so int8 ones count 128 more.
template <const Window& Shape, bool SmallWeights = false, class X, class Weight, class Results>
void convolve(const X* x, [[maybe_unused]] int zero, const Weight* weights, std::byte* scratch,
              const Results& results) {
  using namespace detail::fixed;
  if constexpr (Byte<X>) {
    static constexpr ConvolutionPlan<ByteProductsFor<SmallWeights>> plan(Shape);
    const detail::fixed::ByteCoding coding{static_cast<std::uint8_t>(zero), std::is_signed_v<X> ? 0x80 : 0};
    detail::fixed::convolve<Shape.groups != 1>(plan, reinterpret_cast<const std::uint8_t*>(x), weights,
                                               scratch, results, coding);
  } else {
    static constexpr ConvolutionPlan<FloatProducts<Weight>> plan(Shape);
    detail::fixed::convolve<Shape.groups != 1>(plan, x, weights, scratch, results);
  }
}

template <class X>
constexpr std::size_t depthwise_scratch(const Window& window) {
  return detail::fixed::DepthwisePlan<X>(window).bytes;
}

/// Bytes are taken as they are.
template <const Window& Shape, class X, class Weight, class Results>
void depthwise(const X* x, int zero, const Weight* weights, std::byte* scratch, const Results& results) {
  detail::fixed::Depthwise<X, Weight>::run(Shape, x, static_cast<X>(zero), weights, scratch, results);
}

/// y = table[x], for bytes. `y` may be `x`.
[[gnu::noinline]] inline void look_up(void* y, const void* x, const void* table, std::size_t count) {
  detail::look_up_bytes(static_cast<const std::uint8_t*>(table), static_cast<const std::uint8_t*>(x),
                        static_cast<std::uint8_t*>(y), count);
}

// What formulas are written in. V is lanes of floats, or where the operator allows it an integer.

using detail::math::abs, detail::math::add, detail::math::ceil, detail::math::clamp, detail::math::cos;
using detail::math::divide, detail::math::erf, detail::math::exp, detail::math::floor, detail::math::gelu;
using detail::math::gelu_tanh, detail::math::log, detail::math::max, detail::math::min,
    detail::math::multiply;
using detail::math::negate, detail::math::round, detail::math::select, detail::math::sigmoid,
    detail::math::sin;
using detail::math::softplus, detail::math::subtract, detail::math::tanh, detail::math::at_least;

template <class V>
V sqrt(V x) {
  if constexpr (std::is_same_v<V, float>) {
    return x >= 0 ? __builtin_sqrtf(x)
                  : std::numeric_limits<float>::quiet_NaN();  // which spares the call that sets errno
  } else {
    return detail::math::sqrt(x);
  }
}

/// x / scale, rounded to even within [low, high]. NaN counts as 0.
template <class V>
V steps(V x, float scale, float low, float high) {
  constexpr float rounder = detail::math::single::rounder;
  const V quotient = x / scale;
  return (clamp(select(detail::math::is_nan(quotient), V(0), quotient), V(low), V(high)) + rounder) - rounder;
}

}  // namespace tyke::compiled::v2::inline TYKE_ISA
