#pragma once

#include <cstddef>
#include <cstdint>

#include "tyke/compute/reduce/lines.hpp"
#include "tyke/compute/reduce/softmax.hpp"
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
    const detail::ByteScale from(context, 1, x.type());
    const detail::ByteScale to(context, 3, y.type());
    if (lines.inner == 1) return run_rows(context, lines, from, to, x, y);
    TYKE_ASSIGN(const TensorView values, from.dequantize(context, x));
    if (detail::suits_softmax_across(lines)) {
      detail::softmax_across(context, lines, static_cast<float*>(values.data),
                             static_cast<float*>(values.data));
    } else {
      TYKE_TRY(detail::map_lines<float>(context, lines, nullptr, values, values,
                                        [&](const float* source, float* target, std::size_t /*line*/) {
                                          detail::softmax_row(source, target, lines.length);
                                        }));
    }
    to.quantize(context, values, y);
    return {};
  }

 private:
  /// A row stays in cache from its codes to its results.
  static Status run_rows(Context& context, const Plan& lines, const detail::ByteScale& from,
                         const detail::ByteScale& to, In<> x, Out<> y) {
    const std::size_t room = detail::round_up(lines.length, detail::buffer_alignment);
    TYKE_ASSIGN(float* const memory, context.scratch<float>(room * context.concurrency()));
    context.parallel_for(
        lines.outer, 2 * lines.length, [&](std::size_t begin, std::size_t end, std::size_t worker) {
          float* const row = memory + worker * room;
          for (std::size_t at = begin * lines.length; at < end * lines.length; at += lines.length) {
            from.dequantize_row(static_cast<const uint8*>(x.data()) + at, row, lines.length);
            detail::softmax_row(row, row, lines.length);
            to.quantize_row(row, static_cast<uint8*>(y.data()) + at, lines.length);
          }
        });
    return {};
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
