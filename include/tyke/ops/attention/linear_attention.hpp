#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "tyke/compute/attention/linear.hpp"
#include "tyke/ops/contrib/refusals.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// A gate has a value for each token and head, or `other_width` values for each token.
inline Status check_linear_gate(const Planner& planner, std::size_t input, std::string_view name, bool needed,
                                std::size_t heads, std::size_t other_width) {
  if (planner.has_input(input) != needed)
    return invalid("this update_rule {} {}", needed ? "needs" : "takes no", name);
  const Shape by_head{planner.shape(0)[0], planner.shape(0)[1], static_cast<std::int64_t>(heads)};
  const Shape other{by_head[0], by_head[1], static_cast<std::int64_t>(other_width)};
  if (!needed || planner.shape(input) == by_head || planner.shape(input) == other) return {};
  return invalid("{} has shape {}, but must have {} or {}", name, planner.shape(input), by_head, other);
}

/// Checks the inputs of either LinearAttention, and gives its outputs.
[[gnu::noinline]] inline Status plan_linear_attention(Planner& planner, UpdateRule rule,
                                                      std::int64_t query_heads, std::int64_t key_heads,
                                                      std::int64_t value_heads, LinearHeads& heads) {
  for (std::size_t input = 0; input < 3; ++input) {
    const Shape& shape = planner.shape(input);
    if (shape.rank() != 3 || !std::ranges::equal(shape.axes(0, 2), planner.shape(0).axes(0, 2)))
      return invalid("input {} has shape {}, but must be [batch, tokens, heads * size]", input, shape);
  }
  TYKE_ASSIGN(const HeadShape queries, split_heads("query", planner.shape(0), query_heads));
  TYKE_ASSIGN(const HeadShape keys, split_heads("key", planner.shape(1), key_heads));
  TYKE_ASSIGN(const HeadShape values, split_heads("value", planner.shape(2), value_heads));
  if (keys.size != queries.size)
    return invalid("the queries have heads of size {}, but the keys of {}", queries.size, keys.size);
  heads = {queries.heads, keys.heads, values.heads, keys.size, values.size};
  TYKE_TRY(heads.check());
  const Shape state = values.with_length(keys.size).with_rank(4);
  TYKE_TRY(checked_count(state).status());
  if (planner.has_input(3) && planner.shape(3) != state)
    return invalid("past_state has shape {}, but must have {}", planner.shape(3), state);
  TYKE_TRY(check_linear_gate(planner, 4, "decay", decays(rule), heads.values, heads.values * heads.key_size));
  TYKE_TRY(check_linear_gate(planner, 5, "beta", retrieves(rule), heads.values, 1));
  TYKE_TRY(
      planner.output(0, HeadShape{values.batches, heads.outputs(), values.length, values.size}.with_rank(3)));
  TYKE_TRY(planner.output(1, state));
  return planner.output(2, {state[0], planner.shape(0)[1], state[1], state[2], state[3]});
}

inline Status run_linear_attention(Context& context, const LinearHeads& heads, float scale) {
  const auto input = [&](std::size_t index) { return context.input<float>(index).data(); };
  const Shape& decay = context.input(4).shape();
  const Shape& beta = context.input(5).shape();
  const LinearRecurrence recurrence{
      .heads = heads,
      .query = input(0),
      .key = input(1),
      .value = input(2),
      .output = context.output<float>(0).data(),
      .past = input(3),
      .present = context.output<float>(1).data(),
      .scale = scale,
      .decay = input(4),
      .decay_by_row = decay.rank() == 3 && decay.extent(2) != heads.values,
      .beta = input(5),
      .shared_beta = beta.rank() == 3 && beta[2] == 1,
      .trajectory = context.output(2) ? context.output<float>(2).data() : nullptr};
  const Shape& query = context.input(0).shape();
  return recurrence.run(context, query.extent(0),
                        [&](std::size_t sequence) { return sequence * query.extent(1); });
}

}  // namespace tyke::detail::inline TYKE_ISA

namespace tyke::ops::inline TYKE_ISA {

/// Attention as a recurrence: each token decays a state matrix, writes its key and value to it, and reads it.
struct LinearAttention {
  static constexpr OpId id{"LinearAttention"};
  using UpdateRule = detail::UpdateRule;
  using Plan = detail::LinearHeads;
  std::int64_t q_num_heads = 0;
  std::int64_t kv_num_heads = 0;
  float scale = 0;  ///< 0 stands for one over the root of the key size.
  UpdateRule update_rule = UpdateRule::gated_delta;
  std::int64_t v_num_heads =
      0;  ///< If positive, neighbouring heads of the values share their queries and keys.

  void attributes(AttributeReader& read) {
    read("q_num_heads", q_num_heads);
    read("kv_num_heads", kv_num_heads);
    read("v_num_heads", v_num_heads);
    read("scale", scale);
    read("update_rule", update_rule, detail::update_rule_names);
    read.ignore("chunk_size");
  }

  Status plan(Planner& planner, Plan& heads) const {
    if (v_num_heads != 0 ? q_num_heads != kv_num_heads : q_num_heads < kv_num_heads) {
      return invalid("q_num_heads {} does not suit kv_num_heads {} and v_num_heads {}", q_num_heads,
                     kv_num_heads, v_num_heads);
    }
    return detail::plan_linear_attention(planner, update_rule, q_num_heads, kv_num_heads,
                                         v_num_heads != 0 ? v_num_heads : kv_num_heads, heads);
  }

  Status run(Context& context, const Plan& heads) const {
    return detail::run_linear_attention(context, heads, scale);
  }
};

/// The same, where `kv_num_heads` counts the states, and the keys may have fewer heads.
struct com_microsoft_LinearAttention {
  static constexpr OpId id{"LinearAttention", "com.microsoft"};
  using UpdateRule = detail::UpdateRule;
  using Plan = detail::LinearHeads;
  std::int64_t q_num_heads = 0;
  std::int64_t kv_num_heads = 0;
  float scale = 0;
  UpdateRule update_rule = UpdateRule::gated_delta;

  void attributes(AttributeReader& read) {
    read("q_num_heads", q_num_heads);
    read("kv_num_heads", kv_num_heads);
    read("scale", scale);
    read("update_rule", update_rule, detail::update_rule_names);
    read.ignore("chunk_size");
    detail::read_only_default(read, "state_window", std::int64_t{0});
  }

  Status plan(Planner& planner, Plan& heads) const {
    const Shape& query = planner.shape(0);
    const Shape& key = planner.shape(1);
    const std::int64_t size = query.rank() == 3 && q_num_heads > 0 ? query[2] / q_num_heads : 0;
    const std::int64_t key_heads = key.rank() == 3 && size != 0 ? key[2] / size : kv_num_heads;
    return detail::plan_linear_attention(planner, update_rule, q_num_heads, key_heads, kv_num_heads, heads);
  }

  Status run(Context& context, const Plan& heads) const {
    return detail::run_linear_attention(context, heads, scale);
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
