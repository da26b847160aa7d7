#pragma once

#include <atomic>
#include <bit>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <optional>
#include <random>

#include "tyke/types/isa.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// The random numbers of one call. With a seed they are those of NumPy's `RandomState(seed).random()`, and
/// the same in every call; without one each call has its own. Calls share no state but a counter.
class RandomStream {
 public:
  explicit RandomStream(std::optional<std::int64_t> seed)
      : engine_(seed ? static_cast<std::uint32_t>(*seed) : fresh_seed()) {}
  explicit RandomStream(std::optional<float> seed) : engine_(seed ? seed_from(*seed) : fresh_seed()) {}

  /// In [0, 1), with 53 random bits.
  [[gnu::noinline]] double uniform() {
    const auto high = static_cast<double>(engine_() >> 5U);
    const auto low = static_cast<double>(engine_() >> 6U);
    return (high * 0x1p26 + low) * 0x1p-53;
  }

  /// From the standard normal distribution, by Box and Muller's method.
  double normal() {
    const double radius = std::sqrt(-2 * std::log(1 - uniform()));
    return radius * std::cos(2 * std::numbers::pi * uniform());
  }

 private:
  static std::uint32_t seed_from(float seed) {
    const bool whole = seed >= 0 && seed < 0x1p32F && seed == std::floor(seed);
    return whole ? static_cast<std::uint32_t>(seed) : std::bit_cast<std::uint32_t>(seed);
  }

  static std::uint32_t fresh_seed() {
    static std::atomic<std::uint32_t> next(
        static_cast<std::uint32_t>(std::chrono::system_clock::now().time_since_epoch().count()));
    return next.fetch_add(1, std::memory_order_relaxed);
  }

  std::mt19937 engine_;
};

}  // namespace tyke::detail::inline TYKE_ISA
