// Matrix products by the type of their weights. The arguments are rows, depth and columns. "Streamed" weights
// come from memory on each call, as those of a large model do.

#include "tyke/compute/gemm/gemm.hpp"

#include <benchmark/benchmark.h>

#include <cstddef>
#include <cstdint>

#include "machine.hpp"
#include "tyke/compute/gemm/blockwise.hpp"
#include "tyke/compute/gemm/integer.hpp"

namespace tyke::benchmarks {
namespace {

using namespace detail;

enum Weights : std::uint8_t { cached, streamed };

/// Float operands of the benchmark's size, but for the weights.
struct GemmOperands {
  explicit GemmOperands(const benchmark::State& state)
      : rows(static_cast<std::size_t>(state.range(0))),
        depth(static_cast<std::size_t>(state.range(1))),
        columns(static_cast<std::size_t>(state.range(2))) {}

  MatrixProduct product(const Matrix& b = {}) const {
    return {rows, columns, depth, {a.data(), depth}, b, {y.data(), columns}, {.bias = {bias.data()}}};
  }

  std::size_t rows;
  std::size_t depth;
  std::size_t columns;
  Buffer a{rows * depth * sizeof(float)};
  Buffer bias{columns * sizeof(float)};
  Buffer y{rows * columns * sizeof(float)};
};

/// Times `multiply(context, weights)` on weights of this size.
template <class Multiply>
void time_product(benchmark::State& state, const GemmOperands& operands, Weights where, std::size_t bytes,
                  Multiply multiply) {
  const std::size_t copies = where == streamed ? uncached_bytes / bytes : 1;
  const Buffer& weights = uncached_memory();
  Harness harness;
  static std::size_t turn = 0;
  for ([[maybe_unused]] const auto iteration : state) {
    if (!multiply(harness.context(), weights.data() + turn++ % copies * bytes).ok())
      state.SkipWithError("failed");
    benchmark::ClobberMemory();
  }
  count_operations(state, 2.0 * static_cast<double>(operands.rows * operands.depth * operands.columns));
  if (where == streamed) count_bytes(state, static_cast<double>(bytes));
}

template <class T, Weights where>
void gemm_packed(benchmark::State& state) {
  const GemmOperands o(state);
  time_product(state, o, where, packed_bytes(o.depth, o.columns, &matrix_format<T>),
               [&](Context& context, void* weights) {
                 return gemm(context,
                             o.product(packed_matrix(weights, o.depth, o.columns, &matrix_format<T>)));
               });
}

template <class T, Weights where, bool transposed>
void gemm_unpacked(benchmark::State& state) {
  const GemmOperands o(state);
  time_product(state, o, where, o.depth * o.columns * sizeof(T), [&](Context& context, void* weights) {
    return gemm(context, o.product({weights, transposed ? 1 : o.columns, transposed ? o.depth : 1,
                                    &matrix_format<T>}));
  });
}

template <class T, bool transposed>
void gemm_packing(benchmark::State& state) {
  const GemmOperands o(state);
  const Buffer packed(packed_bytes(o.depth, o.columns, &matrix_format<T>));
  time_product(state, o, streamed, o.depth * o.columns * sizeof(T), [&](Context& /*context*/, void* weights) {
    pack_matrix({weights, transposed ? 1 : o.columns, transposed ? o.depth : 1, &matrix_format<T>}, o.depth,
                o.columns, packed.data());
    return Status();
  });
}

template <Weights where>
void gemm_int8(benchmark::State& state) {
  const GemmOperands o(state);
  const std::uint8_t zero = 3;
  time_product(state, o, where, PackedBytes{nullptr, o.depth, o.columns}.bytes(),
               [&](Context& context, void* weights) {
                 return gemm_integer(
                     context, {o.rows, {o.a.data(), o.depth}, {weights, o.depth, o.columns, true}, {&zero}},
                     StoreScaled{o.product().y, o.product().epilogue});
               });
}

template <Weights where>
void gemm_4_bits(benchmark::State& state) {
  constexpr std::size_t block = 32;
  constexpr const MatrixFormat* words = &matrix_format<float>;
  const GemmOperands o(state);
  const std::size_t code_bytes = packed_bytes(o.depth / 8, o.columns, words);
  time_product(state, o, where, code_bytes + packed_bytes(o.depth / block, o.columns, words),
               [&](Context& context, std::byte* weights) {
                 return gemm_blockwise(
                     context, o.product(),
                     {4, block, packed_matrix(weights, o.depth / 8, o.columns, words),
                      packed_matrix(weights + code_bytes, o.depth / block, o.columns, words)});
               });
}

void square(benchmark::Benchmark* each) { each->Args({128, 768, 768}); }
void encoder(benchmark::Benchmark* each) {
  each->Args({16, 384, 1536})->Args({128, 384, 1536})->Args({128, 1536, 384});
}
void decoder(benchmark::Benchmark* each) { each->Args({1, 768, 3072}); }

BENCHMARK(gemm_packed<float, cached>)->Apply(square)->Args({1500, 384, 1536})->Args({3136, 64, 256});
BENCHMARK(gemm_packed<float16, cached>)->Apply(square);
BENCHMARK(gemm_packed<bfloat16, cached>)->Apply(square);
BENCHMARK(gemm_packed<float8e4m3fn, cached>)->Apply(square);
BENCHMARK(gemm_int8<cached>)->Apply(square);
BENCHMARK(gemm_4_bits<cached>)->Apply(square);
BENCHMARK(gemm_unpacked<float, cached, false>)->Apply(square);
BENCHMARK(gemm_unpacked<float, cached, true>)->Apply(square);

BENCHMARK(gemm_packed<float, streamed>)->Apply(encoder)->Apply(decoder);
BENCHMARK(gemm_packed<float16, streamed>)->Apply(encoder)->Apply(decoder);
BENCHMARK(gemm_packed<bfloat16, streamed>)->Apply(decoder);
BENCHMARK(gemm_packed<float8e4m3fn, streamed>)->Apply(encoder)->Apply(decoder);
BENCHMARK(gemm_packed<float8e5m2, streamed>)->Apply(decoder);
BENCHMARK(gemm_int8<streamed>)->Apply(encoder)->Apply(decoder);
BENCHMARK(gemm_4_bits<streamed>)->Apply(encoder)->Apply(decoder);
BENCHMARK(gemm_unpacked<float, streamed, false>)->Apply(decoder);
BENCHMARK(gemm_unpacked<float, streamed, true>)->Apply(decoder);
BENCHMARK(gemm_unpacked<float16, streamed, true>)->Apply(decoder);
BENCHMARK(gemm_unpacked<float8e4m3fn, streamed, true>)->Apply(decoder);

BENCHMARK(gemm_packing<float, false>)->Args({0, 768, 3072});
BENCHMARK(gemm_packing<float, true>)->Args({0, 768, 3072});
BENCHMARK(gemm_packing<float16, true>)->Args({0, 768, 3072});

}  // namespace
}  // namespace tyke::benchmarks
