// Conversions between element types on one thread, over more memory than a cache holds.

#include <benchmark/benchmark.h>

#include <cstddef>
#include <vector>

#include "machine.hpp"
#include "tyke/compute/convert/convert.hpp"

namespace tyke::benchmarks {
namespace {

template <class From, class To>
void cast_elements(benchmark::State& state) {
  constexpr std::size_t count = std::size_t{1} << 24;
  const std::vector<From> source(count, static_cast<From>(1.0F));
  std::vector<To> target(count);
  for ([[maybe_unused]] const auto iteration : state) {
    detail::convert(element_type_of<From>, source.data(), 0, element_type_of<To>, target.data(), 0, count);
    benchmark::ClobberMemory();
  }
  count_bytes(state, static_cast<double>(count * (sizeof(From) + sizeof(To))));
}

BENCHMARK(cast_elements<float, float16>);
BENCHMARK(cast_elements<float16, float>);
BENCHMARK(cast_elements<float, bfloat16>);
BENCHMARK(cast_elements<bfloat16, float>);
BENCHMARK(cast_elements<float, float8e4m3fn>);
BENCHMARK(cast_elements<float8e4m3fn, float>);
BENCHMARK(cast_elements<float, double>);
BENCHMARK(cast_elements<float, int32>);
BENCHMARK(cast_elements<uint8, float>);
BENCHMARK(cast_elements<int64, float>);

}  // namespace
}  // namespace tyke::benchmarks
