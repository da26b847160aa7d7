#pragma once

#include <cstddef>
#include <cstdint>

#include "tyke/compute/reduce/lines.hpp"
#include "tyke/compute/reduce/softmax_row.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// Before opset 13 a line spans every axis from `axis` on, and opset 1 allows that to be none.
[[gnu::noinline]] inline Status plan_softmax(Planner& planner, std::int64_t axis, Lines& lines) {
  const Shape& shape = planner.shape(0);
  if (planner.version() == 1 && axis == static_cast<std::int64_t>(shape.rank())) {
    lines = Lines::from(shape, shape.rank());
    return planner.output(0, shape);
  }
  TYKE_TRY(plan_lines(planner, axis, lines));
  if (planner.version() < 13) lines = {lines.outer, lines.length * lines.inner, 1};
  return {};
}

/// Softmax of float lines that are not contiguous, a vector of them at a time. `y` may be `x`.
inline void softmax_across(const Context& context, const Lines& lines, const float* x, float* y) {
  using V = Batch<float>;
  constexpr std::size_t width = lanes<float>;
  const std::size_t strips = ceil_div(lines.inner, width);
  const std::size_t stride = lines.inner;
  context.parallel_for(
      lines.outer * strips, 2 * width * lines.length, [&](std::size_t begin, std::size_t end, std::size_t) {
        for (std::size_t task = begin; task < end; ++task) {
          const std::size_t count = stride - task % strips * width;
          const std::size_t first = task / strips * lines.length * stride + task % strips * width;
          const std::size_t last = first + lines.length * stride;
          const auto read = [&](const float* at) {
            return count < width ? load_first<V>(at, count, 0) : load<V>(at);
          };
          const auto write = [&](V values, float* at) {
            count < width ? store_first(values, at, count) : store(values, at);
          };
          V peak(math::bottom<float>);
          for (std::size_t at = first; at < last; at += stride) peak = math::at_least(peak, read(x + at));
          V total(0.0F);
          for (std::size_t at = first; at < last; at += stride) {
            const V power = math::exp_nonpositive(read(x + at) - peak);
            write(power, y + at);
            total += power;
          }
          const V share = 1.0F / total;
          for (std::size_t at = first; at < last; at += stride) write(read(y + at) * share, y + at);
        }
      });
}

/// Whether that is the quicker way, and its plain sums are short enough.
inline bool suits_softmax_across(const Lines& lines) {
  return !optimize_for_size && lines.inner >= lanes<float> && lines.length <= 128;
}

/// Drives an operator with Softmax's `axis`, and a formula `op(x, y, count)` for one line. `y` may be `x`.
template <class Op>
struct SoftmaxLike {
  static constexpr Dispatch dispatch = Dispatch::blockwise;
  static constexpr bool in_place = true;
  using Plan = Lines;

  Op op{};

  void attributes(AttributeReader& read) {
    if (read.version() < 13) op.axis = 1;
    read("axis", op.axis);
  }

  Status plan(Planner& planner, Plan& lines) const { return plan_softmax(planner, op.axis, lines); }

  template <class T>
  Status run(Context& context, const Plan& lines, In<T> x, Out<T> y) const {
    using Number = Compute<T>;
    if constexpr (std::is_same_v<T, float> && Op::id.name == "Softmax") {
      if (suits_softmax_across(lines)) return softmax_across(context, lines, x.data(), y.data()), Status();
    }
    const auto line = [&](const Number* source, Number* target, std::size_t /*line*/) {
      op(source, target, lines.length);
    };
    return map_lines<Number>(context, lines, codec_for<T>(x.type()), x, y, line);
  }
};

}  // namespace tyke::detail::inline TYKE_ISA
