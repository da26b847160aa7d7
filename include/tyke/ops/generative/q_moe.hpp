#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <new>
#include <string_view>

#include "tyke/compute/gemm/blockwise.hpp"
#include "tyke/compute/gemm/blockwise_pack.hpp"
#include "tyke/ops/generative/experts.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// One layer of all experts, as unsigned codes with scales and optional zero points: one for each row of
/// codes, or one for each block of a row.
struct QuantizedExperts {
  const TensorView& codes;
  const TensorView& scales;
  const TensorView& zeros;
  std::size_t bits;
  std::int64_t block_size;

  std::size_t width() const { return codes.shape.extent(1); }
  std::size_t depth() const { return codes.shape.extent(2) * 8 / bits; }
  bool by_blocks() const { return scales.shape.rank() == 3 && scales.shape[2] != 1; }

  [[gnu::noinline]] Status check() const {
    if (codes.shape.rank() != 3 || codes.size() == 0)
      return invalid("weights of shape {} are no stack of matrices", codes.shape);
    const auto bytes_of = [this](std::size_t count) {
      return static_cast<std::int64_t>(ceil_div(count * bits, 8));
    };
    Shape wanted_scales(codes.shape.axes(0, 2));
    Shape wanted_zeros{codes.shape[0], bytes_of(width())};
    if (scales.shape.rank() == 3) {
      const auto size = by_blocks() ? static_cast<std::size_t>(block_size) : depth();
      if (by_blocks() && (block_size < 16 || !std::has_single_bit(size) || depth() % size != 0))
        return invalid("block_size is {}, but must be a power of two, 16 or more, that divides {}",
                       block_size, depth());
      wanted_scales.push_back(static_cast<std::int64_t>(depth() / size));
      wanted_zeros = {codes.shape[0], codes.shape[1], bytes_of(depth() / size)};
    }
    if (scales.shape != wanted_scales)
      return invalid("scales have shape {}, but must have {}", scales.shape, wanted_scales);
    if (zeros && zeros.shape != wanted_zeros)
      return invalid("zero points have shape {}, but must have {}", zeros.shape, wanted_zeros);
    return {};
  }

  template <class Phase>
  Result<BlockwiseWeights> pack(Phase& phase, std::size_t expert) const {
    const auto part = [expert](const TensorView& tensor) {
      return static_cast<const std::byte*>(tensor.data) +
             byte_size(tensor.type, expert * tensor.shape.count(1));
    };
    const ElementType code_type = bits == 8   ? ElementType::uint8
                                  : bits == 4 ? ElementType::uint4
                                              : ElementType::uint2;
    const std::size_t blocks = scales.shape.count(2);
    BlockwiseWeights weights{bits, by_blocks() ? depth() / blocks : std::bit_ceil(round_up(depth(), 16))};
    const std::size_t words = depth() * bits / 32;
    TYKE_ASSIGN(weights.words, depth() % 16 == 0 ? pack_matrix(phase, {part(codes), 1, words}, words, width())
                                                 : pack_codes(phase, {part(codes), code_type, depth(),
                                                                      width(), 1, depth()}));
    TYKE_ASSIGN(weights.scales,
                pack_block_parameters(phase, {part(scales), scales.type, blocks, width(), 1, blocks}));
    if (!zeros) return weights;
    const std::size_t zeros_apart = zeros.shape.rank() == 3 ? zeros.shape.extent(2) * 8 / bits : 1;
    TYKE_ASSIGN(weights.zeros,
                pack_block_parameters(phase, {part(zeros), code_type, blocks, width(), 1, zeros_apart}));
    return weights;
  }

  /// An array with each expert's weights.
  Result<const BlockwiseWeights*> pack_all(Preparer& preparer) const {
    TYKE_ASSIGN(void* const memory, preparer.allocate(codes.shape.extent(0) * sizeof(BlockwiseWeights)));
    auto* const all = static_cast<BlockwiseWeights*>(memory);
    for (std::size_t expert = 0; expert < codes.shape.extent(0); ++expert) {
      TYKE_ASSIGN(const BlockwiseWeights weights, pack(preparer, expert));
      new (all + expert) BlockwiseWeights(weights);
    }
    return all;
  }
};

}  // namespace tyke::detail::inline TYKE_ISA

namespace tyke::ops::inline TYKE_ISA {

/// A mixture of experts with integer weights of 2, 4 or 8 bits. It always computes in float, which meets
/// every `accuracy_level`. As on ONNX Runtime's CPU, weights that come from the router's scores always add up
/// to 1.
struct com_microsoft_QMoE {
  static constexpr OpId id{"QMoE", "com.microsoft"};
  static constexpr Dispatch dispatch = Dispatch::blockwise;
  using State = std::array<const detail::BlockwiseWeights*, 3>;  ///< For each layer that is constant.
  using Plan = detail::ExpertsPlan;
  ExpertLayer layer{};
  std::array<std::int64_t, 3> bits{4, 4, 4};  ///< For each layer.
  std::int64_t block_size = 0;

  void attributes(AttributeReader& read) {
    layer.attributes(read);
    read("expert_weight_bits", bits[0]);
    bits[1] = bits[2] = bits[0];
    read("fc1_expert_weight_bits", bits[0]);
    read("fc2_expert_weight_bits", bits[1]);
    read("fc3_expert_weight_bits", bits[2]);
    read("block_size", block_size);
    read.ignore("accuracy_level");
    detail::read_only_default(read, "quant_type", std::string_view("int"));
    std::int64_t prepacked = -1;
    read("weights_prepacked", prepacked);
    if (prepacked != -1 && prepacked != 0)
      read.reject(fail(Code::unsupported, "weights that are packed for a GPU cannot be read"));
  }

  Status prepare(Preparer& preparer, State& packed) const {
    TYKE_TRY(check_bits());
    for (std::size_t i = 0; i < packed.size(); ++i) {
      const bool has_zeros = preparer.type(zeros_input(i)) != ElementType::undefined;
      const TensorView* const given[]{
          preparer.constant(codes_input(i)), preparer.constant(codes_input(i) + 1),
          has_zeros ? preparer.constant(zeros_input(i)) : &detail::omitted_tensor};
      if (std::ranges::count(given, nullptr) != 0 || given[0]->type != ElementType::uint8) continue;
      const detail::QuantizedExperts weights{*given[0], *given[1], *given[2],
                                             static_cast<std::size_t>(bits[i]), block_size};
      TYKE_TRY(weights.check());
      TYKE_ASSIGN(packed[i], preparer.pack_once({given[0], given[1], given[2]}, {weights.bits},
                                                [&] { return weights.pack_all(preparer); }));
      for (const std::size_t input : {codes_input(i), codes_input(i) + 1, zeros_input(i)})
        preparer.release(input);
    }
    return {};
  }

  Status plan(Planner& planner, Plan& plan) const {
    TYKE_TRY(check_bits());
    TYKE_TRY(detail::refuse_inputs(planner, router_weights + 1, planner.input_count(), "float codes"));
    if (planner.type(2) != ElementType::uint8)
      return fail(Code::unsupported, "weights of {} are not handled", planner.type(2));
    if (planner.has_input(router_weights) && planner.shape(router_weights) != planner.shape(1))
      return invalid("router_weights has shape {}, but router_probs has {}", planner.shape(router_weights),
                     planner.shape(1));
    TYKE_TRY(detail::plan_experts(planner, layer, inputs(), plan));
    for (std::size_t i = 0; i < (plan.has_third ? 3U : 2U); ++i) {
      const auto layout = [&](std::size_t input) {
        return TensorView{planner.type(input), planner.shape(input)};
      };
      TYKE_TRY(
          (detail::QuantizedExperts{layout(codes_input(i)), layout(codes_input(i) + 1),
                                    layout(zeros_input(i)), static_cast<std::size_t>(bits[i]), block_size}
               .check()));
    }
    return {};
  }

  template <class T>
  Status run(Context& context, const State& packed, const Plan& plan, In<T> x) const {
    return mix(context, packed, plan, detail::matrix_format_for<T>(x.type()));
  }

 private:
  static constexpr std::size_t router_weights = 14;

  /// A layer's scales and its bias follow its codes.
  static std::size_t codes_input(std::size_t index) { return 2 + 3 * index; }
  static std::size_t zeros_input(std::size_t index) { return 11 + index; }

  std::array<detail::LayerInputs, 3> inputs() const {
    return {{{2, 4, 8 / bits[0]}, {5, 7, 8 / bits[1]}, {8, 10, 8 / bits[2]}}};
  }

  Status check_bits() const {
    for (const std::int64_t each : bits) {
      if (each != 2 && each != 4 && each != 8)
        return fail(Code::unsupported, "weights of {} bits are not handled, only of 2, 4 or 8", each);
    }
    return {};
  }

  [[gnu::noinline]] Status mix(Context& context, const State& packed, const Plan& plan,
                               const detail::MatrixFormat* format) const {
    const auto multiply = [&](std::size_t index, std::size_t expert,
                              const detail::MatrixProduct& product) -> Status {
      if (packed[index] != nullptr) return detail::gemm_blockwise(context, product, packed[index][expert]);
      const detail::QuantizedExperts given{
          context.input(codes_input(index)), context.input(codes_input(index) + 1),
          context.input(zeros_input(index)), static_cast<std::size_t>(bits[index]), block_size};
      TYKE_ASSIGN(const detail::BlockwiseWeights weights, given.pack(context, expert));
      return detail::gemm_blockwise(context, product, weights);
    };
    const In<> given = context.input(router_weights);
    return detail::ExpertsDriver(context, layer, plan, inputs(), format, multiply)
        .run(given, !given || layer.normalize_routing_weights);
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
