#pragma once

// The loop of each step of a chain. Each takes whole groups, and gives the bits of the operator that it
// stands for.

#include <cstddef>
#include <cstdint>

#include "tyke/compute/elementwise/reader.hpp"
#include "tyke/compute/math/activation.hpp"
#include "tyke/core/chain_program.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// x / scale, rounded to even within [low, high], plus 1.5 * 2^23. NaN counts as 0.
[[gnu::always_inline]] inline Batch<float> lifted_steps(Batch<float> x, float scale, float low, float high) {
  const Batch<float> quotient = x / scale;
  const Batch<float> number = xsimd::select(xsimd::isnan(quotient), Batch<float>(0), quotient);
  return math::clamp(number, Batch<float>(low), Batch<float>(high)) + math::single::rounder;
}

/// `flip` makes the codes that a step dequantises unsigned.
[[gnu::noinline, gnu::flatten]] inline void run_chain_step(const ChainStep step, Stream a, Stream b,
                                                           std::int32_t flip, float* target,
                                                           std::size_t count) {
  using V = Batch<float>;
  const auto at = [](Stream stream, std::size_t i) {
    return V::load_unaligned(reinterpret_cast<const float*>(stream.data) + (i & stream.mask));
  };
  const auto fill = [=](auto value) {
    for (std::size_t i = 0; i < count; i += lanes<float>) value(i).store_unaligned(target + i);
  };
  const auto one = [=](auto formula) { fill([=](std::size_t i) { return formula(at(a, i)); }); };
  const auto two = [=](auto formula) { fill([=](std::size_t i) { return formula(at(a, i), at(b, i)); }); };
  const float* const numbers = step.numbers;
  // clang-format off
  switch (step.op) {
    case ChainOp::add:      return two([](V x, V y) { return x + y; });
    case ChainOp::subtract: return two([](V x, V y) { return x - y; });
    case ChainOp::multiply: return two([](V x, V y) { return x * y; });
    case ChainOp::divide:   return two([](V x, V y) { return x / y; });
    case ChainOp::maximum:  return two([](V x, V y) { return math::max(x, y); });
    case ChainOp::minimum:  return two([](V x, V y) { return math::min(x, y); });
    case ChainOp::negate:   return one([](V x) { return math::negate(x); });
    case ChainOp::absolute: return one([](V x) { return math::abs(x); });
    case ChainOp::root:     return one([](V x) { return xsimd::sqrt(x); });
    case ChainOp::exp:      return one([](V x) { return math::exp(x); });
    case ChainOp::erf:      return one([](V x) { return math::erf(x); });
    case ChainOp::sin:      return one([](V x) { return math::sin(x); });
    default:                break;
  }
  // clang-format on
  if (step.op == ChainOp::dequantize) {
    const V zero(numbers[1] + static_cast<float>(flip));
    return fill([=](std::size_t i) {
      return (xsimd::to_float(load_codes<1>(a.data + (i & a.mask)) ^ flip) - zero) * numbers[0];
    });
  }
  if (step.op == ChainOp::round)
    return one([=](V x) {
      return (lifted_steps(x, numbers[0], numbers[1], numbers[2]) - math::single::rounder) * numbers[0];
    });
  Activation activation;
  activation.kind =
      static_cast<Activation::Kind>(static_cast<int>(step.op) - static_cast<int>(ChainOp::constant));
  activation.alpha = numbers[0];
  activation.beta = numbers[1];
  with_formula<V>(activation, one);
}

/// QuantizeLinear to bytes.
struct ChainQuantization {
  float scale;
  float zero;
  float lowest;

  void operator()(Stream x, std::byte* codes, std::size_t count) const {
    const ChainQuantization own = *this;  // since the bytes could alias it
    for (std::size_t i = 0; i < count; i += lanes<float>) {
      const auto value = Batch<float>::load_unaligned(reinterpret_cast<const float*>(x.data) + (i & x.mask));
      const Batch<float> lifted =
          lifted_steps(value, own.scale, own.lowest - own.zero, own.lowest + 255 - own.zero);
      store_codes<1>(xsimd::bitwise_cast<std::int32_t>(lifted + own.zero) & 0xFF, codes + i);
    }
  }
};

}  // namespace tyke::detail::inline TYKE_ISA
