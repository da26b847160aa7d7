// The layouts of the float product that no matrix operator reaches; the sweep covers the others.

#include "tyke/compute/gemm.hpp"

#include <doctest/doctest.h>

#include <cstddef>
#include <vector>

namespace {

using namespace tyke::detail;

struct Size {
  std::size_t rows;
  std::size_t columns;
  std::size_t taps;
  std::size_t run;
};

constexpr Size sizes[] = {{1, 1, 1, 1},   {1, 333, 1, 400}, {2, 70, 1, 3100},
                          {7, 17, 3, 0},  {13, 64, 9, 5},   {1, 200, 4, 8},
                          {5, 40, 70, 2}, {9, 33, 2, 500},  {150, 530, 1, 390}};

/// Small whole numbers, whose products add exactly in any order.
std::vector<float> ramp(std::size_t count, std::size_t step) {
  std::vector<float> values(count);
  for (std::size_t i = 0; i < count; ++i) values[i] = static_cast<float>((i * step + i / 29) % 13) - 6;
  return values;
}

/// Runs `check` on a dense product of each size, with a function that computes it and compares the result.
template <class Check>
void for_each_product(Check check) {
  for (const Size& size : sizes) {
    const std::size_t depth = size.taps * size.run;
    const std::vector<float> a = ramp(size.rows * depth, 3);
    const std::vector<float> b = ramp(depth * size.columns, 5);
    std::vector<float> expected(size.rows * size.columns);
    for (std::size_t i = 0; i < expected.size(); ++i) {
      const std::size_t row = i / size.columns;
      for (std::size_t k = 0; k < depth; ++k)
        expected[i] += a[row * depth + k] * b[k * size.columns + i % size.columns];
    }
    const MatrixProduct dense{size.rows, size.columns, depth, {a.data(), depth}, {b.data(), size.columns}};
    check(size, dense, [&](MatrixProduct product) {
      std::vector<float> y(expected.size(), -1);
      product.y = {y.data(), size.columns};
      std::vector<float> workspace(gemm_workspace(product));
      gemm_serial(product, workspace.data());
      CAPTURE(size.rows);
      CAPTURE(size.columns);
      CHECK(workspace.size() <= any_gemm_workspace);
      CHECK(y == expected);
    });
  }
}

TEST_CASE("A product reads B as stored, packed or transposed") {
  for_each_product([](const Size& size, MatrixProduct product, auto verify) {
    verify(product);
    std::vector<float> transposed(size.columns * product.depth);
    widen_matrix(product.b.transposed(), size.columns, product.depth, transposed.data(), product.depth);
    product.b = {transposed.data(), 1, product.depth};
    verify(product);
    std::vector<std::byte> packed(packed_bytes(product.depth, size.columns, product.b.format));
    product.b = pack_matrix(product.b, product.depth, size.columns, packed.data());
    verify(product);
  });
}

TEST_CASE("A product reads indirect rows of A") {
  for_each_product([](const Size& size, MatrixProduct product, auto verify) {
    const Matrix a = product.a;
    const auto locate = [&](std::size_t row, std::size_t rows, std::size_t tap, std::size_t taps,
                            const float** table) {
      for (std::size_t i = 0; i < rows * taps; ++i) {
        table[i] = static_cast<const float*>(a.at(row + i / taps, (tap + i % taps) * size.run));
      }
    };
    const IndirectRows indirect{size.taps, locate};
    product.a = {};
    product.indirect_a = &indirect;
    verify(product);
  });
}

TEST_CASE("A product reads computed panels of B") {
  for_each_product([](const Size& /*size*/, MatrixProduct product, auto verify) {
    const Matrix b = product.b;
    const auto fill = [&](std::size_t row, std::size_t rows, std::size_t column, std::size_t columns,
                          float* target) {
      widen_matrix(b.panel(row, column), rows, columns, target, panel_columns);
    };
    const PanelSource source(fill);
    product.b = {};
    product.computed_b = &source;
    verify(product);
  });
}

}  // namespace
