#pragma once

// What ONNX Runtime's optimiser makes of dynamically quantised products.

#include <cstddef>

#include "tyke/compute/convert/quantize_range.hpp"
#include "tyke/compute/elementwise/elementwise.hpp"
#include "tyke/ops/linalg/scaled_product.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// DynamicQuantizeLinear of A, its MatMulInteger with B, the two scales, and a bias.
struct com_microsoft_DynamicQuantizeMatMul {
  static constexpr OpId id{"DynamicQuantizeMatMul", "com.microsoft"};
  using State = detail::ByteWeights;

  static Status prepare(Preparer& preparer, State& weights) { return weights.pack(preparer, 1); }

  static Status plan(Planner& planner) {
    TYKE_TRY(detail::check_parameters(planner, 3, 1, "b_zero_point"));
    return detail::plan_product(planner, false, false, {2, 4});
  }

  static Status run(Context& context, const State& weights, In<float> a, In<> b, In<float> b_scale,
                    In<> b_zero, In<float> bias, Out<float> y) {
    TYKE_ASSIGN(detail::DynamicCodes bytes, detail::DynamicCodes::of(context, a));
    TYKE_ASSIGN(const TensorView scale, detail::scaled_copy(context, b_scale, bytes.scale));
    return detail::ScaledByteProduct{bytes.codes, b, bytes.zero_point(), b_zero, scale, bias, y}.run(context,
                                                                                                     weights);
  }
};

/// MatMulInteger as float, times the product of the two scales, plus a bias. All three broadcast.
struct com_microsoft_MatMulIntegerToFloat {
  static constexpr OpId id{"MatMulIntegerToFloat", "com.microsoft"};
  using State = detail::ByteWeights;

  static Status prepare(Preparer& preparer, State& weights) { return weights.pack(preparer, 1); }

  static Status plan(Planner& planner) {
    TYKE_TRY(detail::check_parameters(planner, 4, 0, "a_zero_point"));
    TYKE_TRY(detail::check_parameters(planner, 5, 1, "b_zero_point"));
    return detail::plan_product(planner, false, false, {2, 3, 6});
  }

  static Status run(Context& context, const State& weights, In<> a, In<> b, In<float> a_scale,
                    In<float> b_scale, In<> a_zero, In<> b_zero, In<float> bias, Out<float> y) {
    TensorView scale{ElementType::float32};
    TYKE_ASSIGN(scale.shape, detail::broadcast_shapes(a_scale.shape(), b_scale.shape()));
    TYKE_ASSIGN(scale.data, context.scratch<float>(scale.size()));
    detail::map_elements<float>(
        context, [](float left, float right) { return left * right; }, scale, a_scale, b_scale);
    return detail::ScaledByteProduct{a, b, a_zero, b_zero, scale, bias, y}.run(context, weights);
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
