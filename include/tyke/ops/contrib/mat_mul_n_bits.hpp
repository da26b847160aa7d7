#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "tyke/compute/gemm/blockwise.hpp"
#include "tyke/compute/gemm/blockwise_integer.hpp"
#include "tyke/compute/gemm/blockwise_pack.hpp"
#include "tyke/core/operator.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// Y = A B' + bias, where B has N rows of K codes, quantised in blocks. At `accuracy_level` 4 it may
/// round A to int8 by blocks. Otherwise it computes in float.
struct com_microsoft_MatMulNBits {
  static constexpr OpId id{"MatMulNBits", "com.microsoft"};
  static constexpr Dispatch dispatch = Dispatch::blockwise;

  std::int64_t K = 0;
  std::int64_t N = 0;
  std::int64_t bits = 4;
  std::int64_t block_size = 0;
  std::int64_t accuracy_level = 0;

  void attributes(AttributeReader& read) {
    bool prepacked = false;
    read("K", K);
    read("N", N);
    read("bits", bits);
    read("block_size", block_size);
    read("weight_prepacked", prepacked);
    read("accuracy_level", accuracy_level);
    if (prepacked) read.reject(fail(Code::unsupported, "weights that are packed for a GPU cannot be read"));
  }

  struct State {
    detail::BlockwiseWeights weights;
  };

  Status prepare(Preparer& preparer, State& state) const {
    TYKE_TRY(check_attributes());
    const bool has_zeros = preparer.type(zero_points) != ElementType::undefined;
    const TensorView* const given[]{preparer.constant(b), preparer.constant(scales),
                                    has_zeros ? preparer.constant(zero_points) : &detail::omitted_tensor};
    if (std::ranges::count(given, nullptr) != 0 || given[0]->size() == 0) return {};
    TYKE_TRY(check_weights(given[0]->shape, given[1]->shape, given[2]->type, given[2]->shape));
    TYKE_ASSIGN(state.weights, pack(preparer, *given[0], *given[1], *given[2]));
    for (const Input input : {b, scales, zero_points}) preparer.release(input);
    return {};
  }

  Status plan(Planner& planner) const {
    TYKE_TRY(check_attributes());
    Shape shape = planner.shape(a);
    if (shape.rank() == 0 || shape.back() != K)
      return invalid("A of shape {} must end in K, which is {}", shape, K);
    if (planner.has_input(bias) && planner.shape(bias) != Shape{N})
      return invalid("bias of shape {} must be a list of N, {}", planner.shape(bias), N);
    if (planner.shape(b).count() != 0) {
      TYKE_TRY(check_weights(planner.shape(b), planner.shape(scales), planner.type(zero_points),
                             planner.shape(zero_points)));
      if (planner.has_input(g_idx) && planner.shape(g_idx).count() < depth())
        return invalid("g_idx of shape {} must hold K blocks, {}", planner.shape(g_idx), K);
    }
    shape.back() = N;
    return planner.output(0, shape);
  }

  template <class T>
  Status run(Context& context, const State& state, In<T> x, Out<T> y) const {
    return multiply(context, state.weights, x, y, detail::matrix_format_for<T>(x.type()));
  }

 private:
  enum Input : std::uint8_t { a, b, scales, zero_points, g_idx, bias };

  std::size_t depth() const { return static_cast<std::size_t>(K); }
  std::size_t columns() const { return static_cast<std::size_t>(N); }
  std::size_t code_bits() const { return static_cast<std::size_t>(bits); }
  std::size_t blocks() const { return detail::ceil_div(depth(), static_cast<std::size_t>(block_size)); }
  std::size_t column_bytes() const {
    return blocks() * static_cast<std::size_t>(block_size) * code_bits() / 8;
  }

  /// The zero points that each column has room for. Packed ones fill whole bytes.
  std::size_t zeros_per_column(ElementType type) const {
    return type == ElementType::uint8 ? detail::round_up(blocks(), 8 / code_bits()) : blocks();
  }

  Status check_attributes() const {
    constexpr auto largest = static_cast<std::int64_t>(detail::max_elements);
    if (bits != 2 && bits != 4 && bits != 8)
      return fail(Code::unsupported, "bits is {}, but must be 2, 4 or 8", bits);
    if (block_size < 16 || block_size > largest ||
        !std::has_single_bit(static_cast<std::uint64_t>(block_size))) {
      return invalid("block_size is {}, but must be a power of two, 16 or more", block_size);
    }
    return detail::checked_count({K, N}).status();
  }

  [[gnu::noinline]] Status check_weights(const Shape& codes, const Shape& factors, ElementType zero_type,
                                         const Shape& zeros) const {
    const auto fits = [&](const Shape& shape, std::size_t each) {
      return N != 0 && shape.count() % columns() == 0 && shape.count() / columns() == each;
    };
    const std::size_t zero_count =
        zeros_per_column(zero_type) * (zero_type == ElementType::uint8 ? code_bits() : 8) / 8;
    if (!fits(codes, column_bytes()))
      return invalid("B of shape {} must have {} rows of {} bytes", codes, N, column_bytes());
    if (!fits(factors, blocks()))
      return invalid("scales of shape {} must have {} rows of {}", factors, N, blocks());
    if (zero_type == ElementType::undefined || fits(zeros, zero_count)) return {};
    return invalid("zero_points of shape {} must have {} rows of {}", zeros, N, zero_count);
  }

  template <class Phase>
  Result<detail::BlockwiseWeights> pack(Phase& phase, const TensorView& codes, const TensorView& factors,
                                        const TensorView& zeros) const {
    detail::BlockwiseWeights weights{code_bits(), static_cast<std::size_t>(block_size)};
    const std::size_t words = detail::round_up(depth(), 16) / weights.codes_per_word();
    const auto pack_codes = [&] {
      return detail::pack_matrix(phase, {codes.data, 1, column_bytes() / 4}, words, columns());
    };
    TYKE_ASSIGN(weights.words,
                detail::pack_once(phase, {&codes}, {words, columns(), column_bytes()}, pack_codes));
    TYKE_ASSIGN(weights.scales,
                detail::pack_block_parameters_once(
                    phase, factors, {factors.data, factors.type, blocks(), columns(), 1, blocks()}));
    if (!zeros) return weights;
    const ElementType code_type = bits == 8   ? ElementType::uint8
                                  : bits == 4 ? ElementType::uint4
                                              : ElementType::uint2;
    const ElementType zero_type = zeros.type == ElementType::uint8 ? code_type : zeros.type;
    TYKE_ASSIGN(weights.zeros, detail::pack_block_parameters_once(phase, zeros,
                                                                  {zeros.data, zero_type, blocks(), columns(),
                                                                   1, zeros_per_column(zeros.type)}));
    return weights;
  }

  [[gnu::noinline]] Status multiply(Context& context, detail::BlockwiseWeights weights, const TensorView& x,
                                    const TensorView& y, const detail::MatrixFormat* format) const {
    const bool omitted = context.input(b).size() == 0;  // Empty weights stand for zeros.
    const detail::MatrixProduct product{.rows = y.size() / columns(),
                                        .columns = columns(),
                                        .depth = omitted ? 0 : depth(),
                                        .a = {x.data, depth(), 1, format},
                                        .y = {y.data, columns(), format},
                                        .epilogue = {.bias = {context.input(bias).data(), 0, 1, format}}};
    if (omitted) return detail::gemm(context, product);
    if (!weights.words) {
      TYKE_ASSIGN(weights,
                  pack(context, context.input(b), context.input(scales), context.input(zero_points)));
    }
    weights.blocks = context.input<int32>(g_idx).data();
    for (std::size_t k = 0; weights.blocks != nullptr && k < depth(); ++k) {
      if (static_cast<std::size_t>(weights.blocks[k]) >= blocks()) {
        return fail(Code::run_failed, "g_idx names block {}, but there are {}", weights.blocks[k], blocks());
      }
    }
    if (detail::has_quad_products && accuracy_level == 4) {
      TYKE_ASSIGN(const bool done, detail::gemm_rounding_rows(context, product, weights));
      if (done) return {};
    }
    return detail::gemm_blockwise(context, product, weights);
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
