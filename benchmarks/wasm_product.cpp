// Prints the GFLOP/s of a float product of 128 x 768 by 768 x 768. wasm_simd.py builds it for WebAssembly.

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <vector>

#include "tyke/call.hpp"
#include "tyke/ops/linalg/mat_mul.hpp"

int main() {
  constexpr int rows = 128;
  constexpr int side = 768;
  const std::vector<float> a(std::size_t{rows} * side, 0.5F);
  const std::vector<float> b(std::size_t{side} * side, 0.25F);
  std::vector<float> y(a.size());
  std::vector<std::byte> scratch(std::size_t{8} << 20);
  double best = 0;
  for (int round = 0; round < 20; ++round) {
    tyke::TensorView product = tyke::view_of(y.data(), {rows, side});
    const auto start = std::chrono::steady_clock::now();
    const tyke::Status status = tyke::call<float>(
        tyke::ops::MatMul{}, {tyke::view_of(a.data(), {rows, side}), tyke::view_of(b.data(), {side, side})},
        product, {.scratch = scratch});
    const std::chrono::duration<double, std::nano> time = std::chrono::steady_clock::now() - start;
    if (!status.ok() || y.back() != side * 0.125F) return 1;
    best = std::max(best, 2.0 * rows * side * side / time.count());
  }
  std::printf("%.2f\n", best);
}
