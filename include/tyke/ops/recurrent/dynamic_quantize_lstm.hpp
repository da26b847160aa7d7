#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "tyke/compute/convert/quantize_range.hpp"
#include "tyke/ops/linalg/scaled_product.hpp"
#include "tyke/ops/recurrent/lstm_cell.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// LSTM with 8-bit weights. The whole input, and the state at each step, are quantised as by
/// DynamicQuantizeLinear, so that the products are on integers.
struct com_microsoft_DynamicQuantizeLSTM {
  static constexpr OpId id{"DynamicQuantizeLSTM", "com.microsoft"};
  using State = std::array<std::array<detail::PackedBytes, 2>, 2>;  ///< W and then R, for each direction.
  using Plan = detail::RecurrentPlan;
  RecurrentLayer layer{};
  bool input_forget = false;

  void attributes(AttributeReader& read) {
    layer.attributes(read);
    read("input_forget", input_forget);
  }

  static Status prepare(Preparer& preparer, State& packed) {
    for (std::size_t side = 0; side < 2; ++side) {
      const TensorView* const codes = preparer.constant(detail::input_weights + side);
      if (codes == nullptr || codes->shape.rank() != 3 || codes->shape[0] > 2 || codes->size() == 0) continue;
      for (std::size_t direction = 0; direction < codes->shape.extent(0); ++direction) {
        TYKE_ASSIGN(packed[side][direction], preparer.pack_once({codes}, {direction}, [&] {
          return pack(preparer, *codes, direction);
        }));
      }
      preparer.release(detail::input_weights + side);
    }
    return {};
  }

  Status plan(Planner& planner, Plan& plan) const {
    TYKE_TRY(detail::plan_recurrent(planner, layer, form, plan));
    if (std::max(plan.inputs, plan.hidden) > detail::exact_byte_products)
      return fail(Code::unsupported, "sums of more than {} products could pass 32 bits",
                  detail::exact_byte_products);
    const Shape& w = planner.shape(detail::input_weights);
    for (std::size_t input = first_scale; input < first_scale + 4; ++input) {
      const Shape& shape = planner.shape(input);
      if (shape != Shape{w[0]} && shape != Shape{w[0], w[2]})
        return invalid("input {} has shape {}, but a scale or zero point must have [{}] or [{}, {}]", input,
                       shape, w[0], w[0], w[2]);
    }
    return {};
  }

  Status run(Context& context, const State& packed, const Plan& plan) const {
    std::array<Weights, 4> all{};  // in the order of `State`
    const std::array<detail::GateProduct, 4> products{all[0], all[1], all[2], all[3]};
    detail::LayerWeights weights{};
    for (std::size_t side = 0; side < 2; ++side) {
      for (std::size_t direction = 0; direction < plan.directions; ++direction) {
        Weights& each = all[2 * side + direction] = {&context, packed[side][direction],
                                                     first_scale + 2 * side, direction};
        if (!each.codes) {
          TYKE_ASSIGN(each.codes, pack(context, context.input(detail::input_weights + side), direction));
        }
        weights[direction][side].product = &products[2 * side + direction];
      }
    }
    const auto advance = [this](const detail::RecurrentStep<float>& step) {
      return detail::advance_lstm(step, input_forget);
    };
    return detail::RecurrentDriver<float>(layer, form, plan, weights, advance).run(context, nullptr);
  }

 private:
  static constexpr detail::CellForm form{4, 4, detail::lstm_activations, true};
  static constexpr std::size_t first_scale = 8;  // W's; then come its zero point, and those two of R

  template <class Phase>
  static Result<detail::PackedBytes> pack(Phase& phase, const TensorView& codes, std::size_t direction) {
    const auto matrix = detail::MatrixStack::of(codes.shape);
    return detail::pack_bytes(phase, detail::bytes_at(codes, matrix, direction * codes.shape.count(1)),
                              matrix.rows, matrix.columns);
  }

  /// W or R of one direction, as a `GateProduct`.
  struct Weights {
    Context* context;
    detail::PackedBytes codes;
    std::size_t scale_input;
    std::size_t direction;

    Status operator()(const float* a, std::size_t rows, float* y, std::size_t y_stride) const {
      const auto scope = context->scratch_scope();
      const TensorView floats{
          ElementType::float32, {static_cast<std::int64_t>(rows * codes.depth)}, const_cast<float*>(a)};
      TYKE_ASSIGN(const detail::DynamicCodes bytes, detail::DynamicCodes::of(*context, floats));
      const In<float> scales = context->input<float>(scale_input);
      const In<uint8> zeros = context->input<uint8>(scale_input + 1);
      const detail::IntegerProduct product{
          rows,
          {bytes.codes.data, codes.depth},
          codes,
          {&bytes.zero},
          {zeros.data() + direction * zeros.shape().count(1), zeros.shape().rank() - 1}};
      const detail::Matrix factors{scales.data() + direction * scales.shape().count(1), 0,
                                   scales.shape().rank() - 1};
      return detail::gemm_integer(
          *context, product,
          detail::StoreScaled{{y, y_stride},
                              {.alpha = bytes.scale, .scale = factors, .residual = {y, y_stride}}});
    }
  };
};

}  // namespace tyke::ops::inline TYKE_ISA
