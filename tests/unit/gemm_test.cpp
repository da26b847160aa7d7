// The matrix products on every layout and format. Unlike the sweep, this runs on any instruction set.

#include "tyke/compute/gemm/gemm.hpp"

#include <doctest/doctest.h>

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

#include "tyke/compute/gemm/blockwise.hpp"
#include "tyke/compute/gemm/integer.hpp"

namespace {

using namespace tyke::detail;

struct Size {
  std::size_t rows;
  std::size_t columns;
  std::size_t taps;
  std::size_t run;
};

constexpr Size sizes[] = {{1, 1, 1, 1},     {1, 333, 1, 400}, {2, 70, 1, 3100}, {7, 17, 3, 0},
                          {13, 64, 9, 5},   {1, 200, 4, 8},   {5, 40, 70, 2},   {9, 33, 2, 500},
                          {150, 530, 2, 9}, {14, 130, 1, 390}};

/// Zeros that have an address even if there are none, as a tensor's do.
template <class T>
std::vector<T> zeros_with_address(std::size_t count) {
  std::vector<T> values(count + 1);
  values.pop_back();
  return values;
}

/// Small whole numbers, whose products add exactly in any order.
std::vector<float> ramp(std::size_t count, std::size_t step) {
  std::vector<float> values = zeros_with_address<float>(count);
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
    auto transposed = zeros_with_address<float>(size.columns * product.depth);
    widen_matrix(product.b.transposed(), size.columns, product.depth, transposed.data(), product.depth);
    product.b = {transposed.data(), 1, product.depth};
    verify(product);
    auto packed = zeros_with_address<std::byte>(packed_bytes(product.depth, size.columns, product.b.format));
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

TEST_CASE("A product reads narrow operands, and keeps a NaN weight to its column") {
  for (const tyke::ElementType type : narrow_floats) {
    const MatrixFormat* const format = matrix_format_of(type);
    constexpr std::size_t side = 150;
    const std::vector<float> ones(side * side, 1);
    std::vector<float> values = ramp(side * side, 5);
    values[3 * side + 3] = std::numeric_limits<float>::quiet_NaN();
    std::vector<std::uint16_t> stored(values.size());
    format->codec->narrow(values.data(), stored.data(), values.size());
    const Matrix strided{stored.data(), side, 1, format};
    std::vector<std::uint16_t> memory(packed_bytes(side, side, format));
    for (const Matrix& b : {strided, strided.transposed(), pack_matrix(strided, side, side, memory.data())}) {
      for (const std::size_t rows : {1U, 2U, 13U}) {
        std::vector<float> y(rows * side);
        const MatrixProduct product{rows, side, side, {ones.data(), side}, b, {y.data(), side}};
        gemm_serial(product, std::vector<float>(gemm_workspace(product)).data());
        std::size_t wrong = 0;
        for (std::size_t i = 0; i < y.size(); ++i) {
          float sum = 0;
          for (std::size_t k = 0; k < side; ++k)
            sum += values[b.row_stride == 1 ? i % side * side + k : k * side + i % side];
          wrong += (std::isnan(sum) ? std::isnan(y[i]) : y[i] == sum) ? 0U : 1U;
        }
        CAPTURE(tyke::name_of(type));
        CHECK(wrong == 0);
      }
    }
  }
}

/// A kernel's context on one thread.
struct Caller {
  alignas(buffer_alignment) static inline std::byte memory[1 << 20];
  Scratch scratch{memory};
  Call call{.inputs = {}, .outputs = {}, .scratch = &scratch};
  tyke::Context context{call};
};

/// Bytes from the whole range.
std::vector<std::uint8_t> noise(std::size_t count, std::uint32_t state) {
  std::vector<std::uint8_t> bytes(count);
  for (std::uint8_t& byte : bytes)
    byte = static_cast<std::uint8_t>((state = state * 1664525 + 1013904223) >> 24);
  return bytes;
}

TEST_CASE("An integer product is exact for either sign, through indirect rows") {
  for (const Size& size : sizes) {
    const std::size_t depth = size.taps * size.run;
    const auto a = noise(size.rows * depth, 1);
    const auto b = noise(depth * size.columns, 2);
    const auto zeros = noise(size.rows + size.columns, 3);
    const auto locate = [&](std::size_t row, std::size_t rows, std::size_t tap, std::size_t taps,
                            const std::uint8_t** table) {
      for (std::size_t i = 0; i < rows * taps; ++i)
        table[i] = &a[(row + i / taps) * depth + (tap + i % taps) * size.run];
    };
    const IndirectBytes indirect{size.taps, locate};
    for (const bool is_signed : {false, true}) {
      const auto value = [&](std::uint8_t byte) {
        return is_signed ? int{static_cast<std::int8_t>(byte)} : int{byte};
      };
      std::vector<std::int32_t> expected(size.rows * size.columns);
      for (std::size_t i = 0; i < expected.size() * depth; ++i) {
        const std::size_t row = i / depth / size.columns;
        const std::size_t column = i / depth % size.columns;
        expected[i / depth] += (value(a[row * depth + i % depth]) - value(zeros[row])) *
                               (value(b[i % depth * size.columns + column]) - value(zeros[column]));
      }
      Caller caller;
      const auto packed =
          pack_bytes(caller.context, {b.data(), size.columns, 1, is_signed}, depth, size.columns);
      REQUIRE(packed.ok());
      std::vector<std::int32_t> y(expected.size(), -1);
      const IntegerProduct product{size.rows,         {.is_signed = is_signed}, *packed,
                                   {zeros.data(), 1}, {zeros.data(), 1},        nullptr,
                                   &indirect};
      REQUIRE(gemm_integer(caller.context, product, StoreIntegers{y.data(), size.columns}).ok());
      CHECK(y == expected);
    }
  }
}

TEST_CASE("A product reads weights that are quantised in blocks") {
  constexpr std::size_t depth = 416;
  constexpr std::size_t columns = 70;
  constexpr std::size_t block = 32;
  const std::vector<float> a = ramp(7 * depth, 3);
  const std::vector<float> scales = ramp(depth / block * columns, 5);
  for (const std::size_t bits : {2U, 4U, 8U}) {
    const auto codes = noise(columns * depth * bits / 8, 4);
    Caller caller;
    const BlockwiseWeights weights{
        bits, block,
        *pack_matrix(caller.context, {codes.data(), 1, depth * bits / 32}, depth * bits / 32, columns),
        *pack_matrix(caller.context, {scales.data(), columns}, depth / block, columns)};
    for (const std::size_t rows : {1U, 7U}) {
      std::vector<float> expected(rows * columns);
      for (std::size_t i = 0; i < expected.size() * depth; ++i) {
        const std::size_t k = i % depth;
        const std::size_t column = i / depth % columns;
        const std::size_t bit = (column * depth + k) * bits;
        const int code = (codes[bit / 8] >> (bit % 8) & ((1 << bits) - 1)) - (1 << (bits - 1));
        expected[i / depth] += a[i / depth / columns * depth + k] * static_cast<float>(code) *
                               scales[k / block * columns + column];
      }
      std::vector<float> y(expected.size(), -1);
      REQUIRE(gemm_blockwise(caller.context,
                             {rows, columns, depth, {a.data(), depth}, {}, {y.data(), columns}}, weights)
                  .ok());
      CHECK(y == expected);
    }
  }
}

}  // namespace
