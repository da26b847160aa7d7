#pragma once

#include <cstddef>
#include <cstdint>

#include "tyke/core/operator.hpp"
#include "tyke/ops/contrib/projected_attention.hpp"
#include "tyke/ops/linalg/scaled_product.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// Self-attention whose input and projection are quantised. All after that product is float.
struct com_microsoft_QAttention {
  static constexpr OpId id{"QAttention", "com.microsoft"};
  using State = detail::ByteWeights;
  using Plan = detail::ProjectedAttention::Plan;
  std::int64_t num_heads = 0;
  bool unidirectional = false;
  float scale = 0;
  float mask_filter_value = -10000;

  void attributes(AttributeReader& read) {
    read("num_heads", num_heads);
    read("unidirectional", unidirectional);
    read("scale", scale);
    read("mask_filter_value", mask_filter_value);
    for (const char* name : {"do_rotary", "past_present_share_buffer"})
      detail::read_only_default(read, name, std::int64_t{0});
  }

  static Status prepare(Preparer& preparer, State& weights) { return weights.pack(preparer, 1); }

  Status plan(Planner& planner, Plan& plan) const {
    TYKE_TRY(attention().plan(planner, plan));
    if (planner.shape(3).count() != 1 || planner.shape(6).count() != 1)
      return invalid("the input's scale and zero point must be scalars");
    for (const std::size_t input : {3U, 4U, 7U}) {
      if (planner.shape(input).rank() > 1)
        return invalid("input {} has shape {}, but must be a scalar or a list", input, planner.shape(input));
    }
    TYKE_TRY(detail::check_parameters(planner, 4, 1, "weight_scale"));
    return detail::check_parameters(planner, 7, 1, "weight_zero_point");
  }

  Status run(Context& context, const State& packed, const Plan& plan, In<> input, In<> weights,
             In<float> bias, In<float> input_scale, In<float> weight_scale, In<> /*mask*/, In<> input_zero,
             In<> weight_zero) const {
    TYKE_ASSIGN(const detail::Heads projected, detail::ProjectedAttention::projection(context, plan));
    TYKE_ASSIGN(const TensorView factors, detail::scaled_copy(context, weight_scale, input_scale[0]));
    const TensorView product{ElementType::float32, projected.with_rank(3), projected.data};
    TYKE_TRY((detail::ScaledByteProduct{input, weights, input_zero, weight_zero, factors, bias, product}.run(
        context, packed)));
    return attention().run<float>(context, plan, projected, detail::omitted_tensor);
  }

 private:
  detail::ProjectedAttention attention() const {
    return {num_heads, {}, unidirectional, scale, mask_filter_value, 5, 8};
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
