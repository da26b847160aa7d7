// Transposes on one thread by element size, in bytes a second and as a share of memcpy's speed on the same
// data.

#include <benchmark/benchmark.h>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstring>

#include "tyke/compute/move/transpose.hpp"
#include "tyke/core/tensor.hpp"

namespace {

using tyke::Bits;

double fastest_memcpy_seconds(const void* source, void* target, std::size_t bytes) {
  using Clock = std::chrono::steady_clock;
  auto fastest = Clock::duration::max();
  for (int round = 0; round < 20; ++round) {
    const auto start = Clock::now();
    std::memcpy(target, source, bytes);
    benchmark::ClobberMemory();
    fastest = std::min(fastest, Clock::now() - start);
  }
  return std::chrono::duration<double>(fastest).count();
}

/// Swaps the first two axes of a tensor of three.
template <class T>
void transpose(benchmark::State& state) {
  const tyke::Shape shape{state.range(0), state.range(1), state.range(2)};
  const std::size_t bytes = shape.count() * sizeof(T);
  const auto source = tyke::detail::allocate_bytes(bytes);
  const auto target = tyke::detail::allocate_bytes(bytes);
  if (!source.ok() || !target.ok()) return state.SkipWithError("out of memory");
  std::memset(source->get(), 1, bytes);
  const double memcpy_seconds = fastest_memcpy_seconds(source->get(), target->get(), bytes);

  tyke::detail::StridedCopy copy;
  for (const std::size_t axis : {1U, 0U, 2U}) {
    copy.add_dense(shape.extent(axis), tyke::detail::dense_stride(shape, axis));
  }
  tyke::detail::Call call;
  tyke::Context context(call);
  for ([[maybe_unused]] const auto iteration : state) {
    tyke::detail::copy_strided(context, tyke::detail::transposer_of<T>, source->get(), target->get(), copy);
    benchmark::ClobberMemory();
  }
  state.SetBytesProcessed(state.iterations() * static_cast<std::int64_t>(bytes));
  state.counters["of_memcpy"] = {memcpy_seconds, benchmark::Counter::kIsIterationInvariantRate};
}

/// A weight matrix, a power of two, a feature map and an image each way, and attention heads.
void shapes(benchmark::Benchmark* family) {
  family->Args({768, 768, 1})->Args({1024, 1024, 1})->Args({64, 3136, 1})->Args({3136, 64, 1});
  family->Args({3, 50176, 1})->Args({50176, 3, 1})->Args({128, 12, 32});
}

BENCHMARK(transpose<Bits<1>>)->Apply(shapes);
BENCHMARK(transpose<Bits<2>>)->Apply(shapes);
BENCHMARK(transpose<Bits<4>>)->Apply(shapes);
BENCHMARK(transpose<Bits<8>>)->Apply(shapes);

}  // namespace
