#pragma once

#include <algorithm>
#include <cmath>

#include "tyke/compute/attention/heads.hpp"
#include "tyke/compute/reduce/softmax_row.hpp"
#include "tyke/core/operator.hpp"
#include "tyke/core/stop_meter.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// Attention as a recurrence: each token decays a state matrix, writes its key and value to it, and reads it.
struct LinearAttention {
  static constexpr OpId id{"LinearAttention"};

  enum class UpdateRule : std::uint8_t { linear, gated, delta, gated_delta };

  std::int64_t q_num_heads = 0;
  std::int64_t kv_num_heads = 0;
  float scale = 0;  ///< 0 stands for one over the root of the key size.
  UpdateRule update_rule = UpdateRule::gated_delta;

  void attributes(AttributeReader& read) {
    read("q_num_heads", q_num_heads);
    read("kv_num_heads", kv_num_heads);
    read("scale", scale);
    read("update_rule", update_rule, "linear|gated|delta|gated_delta");
    read.ignore("chunk_size");
  }

  using Plan = detail::AttentionShapes;

  Status plan(Planner& planner, Plan& plan) const {
    for (std::size_t input = 0; input < 3; ++input) {
      const Shape& shape = planner.shape(input);
      if (shape.rank() != 3 || shape[1] != planner.shape(0)[1]) {
        return invalid("input {} has shape {}, but must be [batch, tokens, heads * size]", input, shape);
      }
    }
    TYKE_ASSIGN(plan.queries, detail::split_heads("query", planner.shape(0), q_num_heads));
    TYKE_ASSIGN(plan.keys, detail::split_heads("key", planner.shape(1), kv_num_heads));
    TYKE_ASSIGN(plan.values, detail::split_heads("value", planner.shape(2), kv_num_heads));
    TYKE_TRY(plan.check());
    const Shape state = plan.values.with_length(plan.keys.size).with_rank(4);
    if (planner.has_input(3) && planner.shape(3) != state) {
      return invalid("past_state has shape {}, but must have {}", planner.shape(3), state);
    }
    const bool both = update_rule == UpdateRule::gated_delta;
    TYKE_TRY(check_gate(planner, 4, "decay", both || update_rule == UpdateRule::gated, planner.shape(1)[2]));
    TYKE_TRY(check_gate(planner, 5, "beta", both || update_rule == UpdateRule::delta, 1));
    TYKE_TRY(planner.output(0, plan.output().with_rank(3)));
    return planner.output(1, state);
  }

  template <class T>
  Status run(Context& context, const Plan& plan, In<T> query, In<T> key, In<T> value, In<T> past_state,
             In<T> decay, In<T> beta, Out<T> output, Out<T> present_state) const {
    const std::size_t rows = plan.keys.size;
    const std::size_t columns = plan.values.size;
    const std::size_t heads = plan.keys.heads;
    const std::size_t tokens = plan.keys.length;
    const std::size_t group = plan.queries.heads / heads;
    const T factor = scale != 0 ? scale : 1 / std::sqrt(static_cast<T>(std::max<std::size_t>(rows, 1)));
    const bool decay_by_row = decay && decay.shape()[2] != kv_num_heads;
    const std::size_t stride = detail::round_up(columns, detail::buffer_alignment);
    TYKE_ASSIGN(T* const buffers, context.scratch<T>(stride * context.concurrency()));

    const auto run_head = [&](std::size_t index, T* correction) {
      T* const state = present_state.data() + index * rows * columns;
      for (std::size_t i = 0; i < rows * columns; ++i)
        state[i] = past_state ? past_state[index * rows * columns + i] : 0;
      detail::StopMeter meter(context);
      for (std::size_t t = 0; t < tokens && !meter.stops(rows * columns + 1); ++t) {
        const std::size_t token = index / heads * tokens + t;
        const std::size_t at = token * heads + index % heads;
        const T* const k = key.data() + at * rows;
        const T* written = value.data() + at * columns;
        for (std::size_t row = 0; decay && row < (decay_by_row ? rows : 1); ++row) {
          const T kept = std::exp(decay[decay_by_row ? at * rows + row : at]);
          detail::scale_row(state + row * columns, state + row * columns,
                            decay_by_row ? columns : rows * columns, kept);
        }
        if (beta) {
          const T rate = beta[beta.shape()[2] == 1 ? token : at];
          read_state(state, rows, columns, k, T{1}, correction);
          for (std::size_t i = 0; i < columns; ++i) correction[i] = rate * (written[i] - correction[i]);
          written = correction;
        }
        for (std::size_t row = 0; row < rows; ++row)
          add_multiple(written, k[row], columns, state + row * columns);
        for (std::size_t head = at * group; head < (at + 1) * group && !meter.stops(rows * columns); ++head) {
          read_state(state, rows, columns, query.data() + head * rows, factor,
                     output.data() + head * columns);
        }
      }
    };
    context.parallel_for_until_stopped(plan.keys.batches * heads, (tokens + 1) * rows * columns,
                                       [&](std::size_t begin, std::size_t end, std::size_t worker) {
                                         for (std::size_t index = begin; index < end; ++index)
                                           run_head(index, buffers + stride * worker);
                                       });
    return {};
  }

 private:
  /// A gate has a value for each token and head, or `other_width` values for each token.
  Status check_gate(const Planner& planner, std::size_t input, std::string_view name, bool needed,
                    std::int64_t other_width) const {
    if (planner.has_input(input) != needed)
      return invalid("this update_rule {} {}", needed ? "needs" : "takes no", name);
    const Shape by_head{planner.shape(0)[0], planner.shape(0)[1], kv_num_heads};
    const Shape other{by_head[0], by_head[1], other_width};
    if (!needed || planner.shape(input) == by_head || planner.shape(input) == other) return {};
    return invalid("{} has shape {}, but must have {} or {}", name, planner.shape(input), by_head, other);
  }

  template <class T>
  static void add_multiple(const T* x, T factor, std::size_t count, T* y) {
    using V = detail::RowStep<T>;
    detail::transform_row(
        y, count, [factor](V a, V b) { return detail::math::multiply_add(a, V(factor), b); }, x, y);
  }

  /// result = factor * weights' state.
  template <class T>
  static void read_state(const T* state, std::size_t rows, std::size_t columns, const T* weights, T factor,
                         T* result) {
    std::fill_n(result, columns, T{0});
    for (std::size_t row = 0; row < rows; ++row)
      add_multiple(state + row * columns, weights[row], columns, result);
    detail::scale_row(result, result, columns, factor);
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
