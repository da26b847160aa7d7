#pragma once

#include <cstddef>
#include <cstdint>

#include "tyke/compute/convert/operands.hpp"
#include "tyke/compute/elementwise/elementwise.hpp"
#include "tyke/ops/linalg/scaled_product.hpp"
#include "tyke/ops/qlinear/byte_scale.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// Y = alpha * (A B + C) for quantised matrices, where C has the scale of their sums. Y is quantised if it is
/// given a scale and a zero point, and is float otherwise.
struct com_microsoft_QGemm {
  static constexpr OpId id{"QGemm", "com.microsoft"};
  using State = detail::ByteWeights;
  float alpha = 1;
  bool transA = false;
  bool transB = false;

  void attributes(AttributeReader& read) {
    read("alpha", alpha);
    read("transA", transA);
    read("transB", transB);
  }

  Status prepare(Preparer& preparer, State& weights) const { return weights.pack(preparer, 3, transB); }

  Status plan(Planner& planner) const {
    if (planner.shape(0).rank() != 2)
      return invalid("A must be a matrix, but has shape {}", planner.shape(0));
    if (planner.has_input(y_scale) != planner.has_input(y_scale + 1))
      return invalid("y_scale and y_zero_point go together");
    TYKE_TRY(detail::check_byte_scales(planner, {1, y_scale}));
    TYKE_TRY(detail::plan_gemm(planner, transA, transB, 3, 6));
    for (const std::size_t input : {4U, 5U}) {
      if (planner.shape(input).rank() > 1)
        return invalid("B's scale and zero point must be scalars or lists");
      TYKE_TRY(detail::check_parameters(planner, input, 3, "B's scale or zero point", transB));
    }
    return {};
  }

  Status run(Context& context, const State& weights, In<> a, In<float> a_scale, In<> a_zero, In<> b,
             In<float> b_scale, In<> b_zero, In<int32> c, Out<> y) const {
    TYKE_ASSIGN(const TensorView scale, detail::scaled_copy(context, b_scale, alpha * a_scale[0]));
    TYKE_ASSIGN(const TensorView bias, c ? real_bias(context, c, scale) : TensorView{});
    TensorView reals{ElementType::float32, y.shape()};
    TYKE_ASSIGN(reals.data, detail::write_as<float>(context, y));
    TYKE_TRY((detail::ScaledByteProduct{a, b, a_zero, b_zero, scale, bias, reals, detail::omitted_tensor,
                                        transA, transB}
                  .run(context, weights)));
    if (context.input(y_scale)) detail::ByteScale(context, y_scale, y.type()).quantize(context, reals, y);
    return {};
  }

 private:
  static constexpr std::size_t y_scale = 7;

  static Result<TensorView> real_bias(Context& context, In<int32> c, const TensorView& scale) {
    TensorView bias{ElementType::float32};
    TYKE_ASSIGN(bias.shape, detail::broadcast_shapes(c.shape(), scale.shape));
    TYKE_ASSIGN(float* const values, context.scratch<float>(bias.size()));
    const auto rescale = [&](std::size_t index, std::size_t i, std::size_t j) {
      values[index] = static_cast<float>(c[i]) * static_cast<const float*>(scale.data)[j];
    };
    detail::for_each_broadcast(bias.shape, rescale, c.shape(), scale.shape);
    bias.data = values;
    return bias;
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
