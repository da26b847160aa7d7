#pragma once

// What one core of this machine can do, and counters that give a kernel's speed as a share of it.

#include <benchmark/benchmark.h>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstring>
#include <memory>

#include "tyke/compute/simd/simd.hpp"
#include "tyke/core/context.hpp"
#include "tyke/core/tensor.hpp"

namespace tyke::benchmarks {

/// More than any cache holds.
inline constexpr std::size_t uncached_bytes = std::size_t{256} << 20;

/// Aligned memory whose every byte is `fill`. The default is a moderate number in each float type.
class Buffer {
 public:
  explicit Buffer(std::size_t bytes, int fill = 0x3C) : memory_(*detail::allocate_bytes(bytes)) {
    std::memset(memory_.get(), fill, bytes);
  }

  template <class T = std::byte>
  T* data() const {
    return static_cast<T*>(memory_.get());
  }

 private:
  std::shared_ptr<void> memory_;
};

/// Memory to read from that is not in a cache. It is shared, since touching new pages is slow.
inline const Buffer& uncached_memory() {
  static const Buffer memory(uncached_bytes);
  return memory;
}

/// A kernel's context on one thread.
class Harness {
 public:
  Context& context() { return context_; }

 private:
  static constexpr std::size_t scratch_bytes = std::size_t{4} << 20;

  Buffer memory_{scratch_bytes};
  detail::Scratch scratch_{{memory_.data(), scratch_bytes}};
  detail::Call call_{.inputs = {}, .outputs = {}, .scratch = &scratch_};
  Context context_{call_};
};

/// The highest rate of a few calls of `work`, which does `amount` each time.
template <class Work>
double best_rate(double amount, Work work) {
  double best = 0;
  for (int round = 0; round < 9; ++round) {
    const auto start = std::chrono::steady_clock::now();
    work();
    best = std::max(best,
                    amount / std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  return best;
}

/// Float operations a second, in independent multiply-adds on registers.
inline double fma_peak() {
  constexpr std::size_t chains = 12;
  constexpr std::size_t steps = 2'000'000;
  static const double peak = best_rate(2.0 * detail::lanes<float> * chains * steps, [] {
    const volatile float unknown = 0.5F;
    const detail::Batch<float> factor(unknown);
    detail::Batch<float> sums[chains];
#pragma GCC unroll 12
    for (auto& sum : sums) sum = unknown;
    for (std::size_t step = 0; step < steps; ++step) {
#pragma GCC unroll 12
      for (auto& sum : sums) sum = xsimd::fma(factor, factor, sum);
    }
    detail::Batch<float> total = factor;
#pragma GCC unroll 12
    for (const auto& sum : sums) total += sum;
    benchmark::DoNotOptimize(total);
  });
  return peak;
}

/// Bytes a second, reading memory in four streams.
inline double memory_bandwidth() {
  static const double bandwidth = [] {
    const Buffer& memory = uncached_memory();
    return best_rate(uncached_bytes, [values = memory.data<const float>()] {
      constexpr std::size_t quarter = uncached_bytes / sizeof(float) / 4;
      const auto load = [&](std::size_t at) { return detail::Batch<float>::load_aligned(values + at); };
      detail::Batch<float> total(0.0F);
      for (std::size_t at = 0; at < quarter; at += detail::lanes<float>) {
        total += (load(at) + load(at + quarter)) + (load(at + 2 * quarter) + load(at + 3 * quarter));
      }
      benchmark::DoNotOptimize(total);
    });
  }();
  return bandwidth;
}

/// Reports a benchmark that does this many operations each iteration.
inline void count_operations(benchmark::State& state, double operations) {
  state.counters["ops"] = {operations, benchmark::Counter::kIsIterationInvariantRate};
  state.counters["peak_%"] = {100 * operations / fma_peak(), benchmark::Counter::kIsIterationInvariantRate};
}

/// Reports a benchmark that moves this many bytes each iteration.
inline void count_bytes(benchmark::State& state, double bytes) {
  state.counters["bytes"] = {bytes, benchmark::Counter::kIsIterationInvariantRate};
  state.counters["bandwidth_%"] = {100 * bytes / memory_bandwidth(),
                                   benchmark::Counter::kIsIterationInvariantRate};
}

}  // namespace tyke::benchmarks
