// Written by `tyke compile`; do not edit. It needs tyke's and xsimd's headers, and links nothing.
// clang-format off
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>

#include <tyke/compiled_v1.hpp>
#include TYKE_COMPILED_V1_OPERATOR(Conv)
#include TYKE_COMPILED_V1_OPERATOR(GlobalAveragePool)
#include TYKE_COMPILED_V1_OPERATOR(MaxPool)
#include TYKE_COMPILED_V1_OPERATOR(tyke_FusedConv)
#include TYKE_COMPILED_V1_OPERATOR(tyke_FusedMatMul)

static_assert(std::endian::native == std::endian::little, "the weights are little-endian");

namespace cnn_float16 {

inline constexpr std::size_t tensor_bytes = 18432;
inline constexpr std::size_t arena_bytes = tensor_bytes + tyke::compiled::v1::scratch_bytes(108928, "avx512vnni");
inline constexpr std::size_t weights_bytes = 6528;

/// Runs the model. No two arguments may overlap.
/// - input_0 is "x0": float16[2, 3, 12, 12]
/// - output_0 is "v23": float16[2, 4]
/// - arena is `arena_bytes` of working memory, aligned to 64
/// - weights is the `weights_bytes` of the side file, aligned to 16
inline tyke::Status run([[maybe_unused]] const tyke::float16* input_0, tyke::float16* output_0, std::byte* arena, [[maybe_unused]] const std::byte* weights) {
  namespace v1 = tyke::compiled::v1;
  using Type [[maybe_unused]] = v1::Type;
  v1::Steps steps(arena + tensor_bytes, arena_bytes - tensor_bytes);
  steps.call<v1::ops::tyke_FusedConv, 1, Type::float16>(
      {{"pads", v1::ints<1, 1, 1, 1>}, {"activation", "Relu"}},
      {{Type::float16, v1::ints<2, 3, 12, 12>, input_0}, {Type::float16, v1::ints<16, 3, 3, 3>, weights + 0}, {Type::float16, v1::ints<16>, weights + 896}},
      {{Type::float16, v1::ints<2, 16, 12, 12>, arena + 0}});
  steps.call<v1::ops::tyke_FusedConv, 1, Type::float16>(
      {{"pads", v1::ints<1, 1, 1, 1>}, {"activation", "Relu"}},
      {{Type::float16, v1::ints<2, 16, 12, 12>, arena + 0}, {Type::float16, v1::ints<16, 16, 3, 3>, weights + 960}, {Type::float16, v1::ints<16>, weights + 5568}, {Type::float16, v1::ints<2, 16, 12, 12>, arena + 0}},
      {{Type::float16, v1::ints<2, 16, 12, 12>, arena + 9216}});
  steps.call<v1::ops::MaxPool, 12, Type::float16>(
      {{"kernel_shape", v1::ints<2, 2>}, {"strides", v1::ints<2, 2>}},
      {{Type::float16, v1::ints<2, 16, 12, 12>, arena + 9216}},
      {{Type::float16, v1::ints<2, 16, 6, 6>, arena + 0}});
  steps.call<v1::ops::Conv, 11, Type::float16>(
      {{"group", 16}, {"pads", v1::ints<1, 1, 1, 1>}},
      {{Type::float16, v1::ints<2, 16, 6, 6>, arena + 0}, {Type::float16, v1::ints<16, 1, 3, 3>, weights + 5632}, {Type::float16, v1::ints<16>, weights + 5952}},
      {{Type::float16, v1::ints<2, 16, 6, 6>, arena + 2304}});
  steps.call<v1::ops::tyke_FusedConv, 1, Type::float16>(
      {{"activation", "Clip"}, {"activation_params", v1::Floats{-1.0F, 6.0F}}},
      {{Type::float16, v1::ints<2, 16, 6, 6>, arena + 2304}, {Type::float16, v1::ints<8, 16, 1, 1>, weights + 6016}, {Type::float16, v1::ints<8>, weights + 6272}},
      {{Type::float16, v1::ints<2, 8, 6, 6>, arena + 0}});
  steps.call<v1::ops::GlobalAveragePool, 1, Type::float16>(
      {},
      {{Type::float16, v1::ints<2, 8, 6, 6>, arena + 0}},
      {{Type::float16, v1::ints<2, 8, 1, 1>, arena + 1152}});
  steps.call<v1::ops::tyke_FusedMatMul, 1, Type::float16>(
      {{"trans_b", 1}, {"activation", "Tanh"}},
      {{Type::float16, v1::ints<2, 8>, arena + 1152}, {Type::float16, v1::ints<4, 8>, weights + 6400}, {Type::float16, v1::ints<4>, weights + 6464}},
      {{Type::float16, v1::ints<2, 4>, output_0}});
  return steps.status();
}

}  // namespace cnn_float16
