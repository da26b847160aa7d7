#pragma once

#include <cstddef>
#include <cstdint>

#include "tyke/compute/reduce/lines.hpp"
#include "tyke/compute/reduce/softmax_row.hpp"
#include "tyke/ops/qlinear/byte_scale.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// Softmax as it is at `opset`.
struct com_microsoft_QLinearSoftmax {
  static constexpr OpId id{"QLinearSoftmax", "com.microsoft"};
  static constexpr Dispatch dispatch = Dispatch::as_stored;
  using Plan = detail::Lines;
  std::int64_t axis = -1;
  std::int64_t opset = 13;

  void attributes(AttributeReader& read) {
    read("axis", axis);
    read("opset", opset);
  }

  Status plan(Planner& planner, Plan& lines) const {
    TYKE_TRY(detail::check_byte_scales(planner, {1, 3}));
    TYKE_TRY(detail::plan_lines(planner, axis, lines));
    if (opset < 13) lines = {lines.outer, lines.length * lines.inner, 1};
    return {};
  }

  static Status run(Context& context, const Plan& lines, In<> x, Out<> y) {
    TYKE_ASSIGN(const TensorView values, detail::ByteScale(context, 1, x.type()).dequantize(context, x));
    TYKE_TRY(detail::map_lines<float>(context, lines, nullptr, values, values,
                                      [&](const float* source, float* target, std::size_t /*line*/) {
                                        detail::softmax_row(source, target, lines.length);
                                      }));
    detail::ByteScale(context, 3, y.type()).quantize(context, values, y);
    return {};
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
