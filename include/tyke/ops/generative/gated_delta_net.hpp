#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <initializer_list>

#include "tyke/compute/attention/linear.hpp"
#include "tyke/compute/move/transpose.hpp"
#include "tyke/ops/contrib/refusals.hpp"
#include "tyke/ops/generative/ragged.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// Linear attention on [tokens, heads, size] or [batch, tokens, heads, size], with the usual steps before it.
/// The query may hold the keys and values too. A state is [sequences, heads, value size, key size].
struct com_microsoft_GatedDeltaNet {
  static constexpr OpId id{"GatedDeltaNet", "com.microsoft"};
  using UpdateRule = detail::UpdateRule;
  enum class GateActivation : std::uint8_t {
    none,
    softplus,
    qwen,
    sigmoid,
    kda
  };  ///< qwen is softplus, and kda sigmoid.
  enum class BetaActivation : std::uint8_t { none, sigmoid };
  UpdateRule update_rule = UpdateRule::gated_delta;
  float scale = 0;
  bool qk_l2_norm = false;
  GateActivation gate_activation = GateActivation::none;
  float gate_lower_bound = -5;
  BetaActivation beta_activation = BetaActivation::none;

  void attributes(AttributeReader& read) {
    read("update_rule", update_rule, detail::update_rule_names);
    read("scale", scale);
    read("qk_l2_norm", qk_l2_norm);
    read("gate_activation", gate_activation, "none|softplus|qwen|sigmoid|kda");
    read("gate_lower_bound", gate_lower_bound);
    read("beta_activation", beta_activation, "none|sigmoid");
    read.ignore("chunk_size");
    detail::read_only_default(read, "state_update_capacity", std::int64_t{0});
  }

  struct Plan {
    detail::LinearHeads heads;
    Shape leading;  ///< The axes that count tokens.
    std::int64_t sequences;

    Shape shape(std::initializer_list<std::size_t> extents) const {
      Shape whole = leading;
      for (const std::size_t extent : extents) whole.push_back(static_cast<std::int64_t>(extent));
      return whole;
    }

    Shape state() const {
      const auto extent = [](std::size_t value) { return static_cast<std::int64_t>(value); };
      return {sequences, extent(heads.values), extent(heads.value_size), extent(heads.key_size)};
    }
  };

  Status plan(Planner& planner, Plan& plan) const {
    TYKE_TRY(detail::refuse_inputs(planner, capture_count, capture_count + 2, "capturing updates"));
    TYKE_TRY(planner.has_input(key) || planner.has_input(value) ? read_heads(planner, plan)
                                                                : read_packed_heads(planner, plan));
    TYKE_TRY(count_sequences(planner, plan));
    if (planner.has_input(initial_state) && planner.shape(initial_state) != plan.state())
      return invalid("initial_state has shape {}, but must have {}", planner.shape(initial_state),
                     plan.state());
    TYKE_TRY(detail::checked_count(plan.state()).status());
    TYKE_TRY(check_gates(planner, plan));
    TYKE_TRY(planner.output(0, plan.shape({plan.heads.values, plan.heads.value_size})));
    TYKE_TRY(planner.output(1, plan.state()));
    return planner.output(2, {plan.sequences, 0});
  }

  Status run(Context& context, const Plan& plan, Out<float> y, Out<float> final_state) const {
    const detail::LinearHeads& heads = plan.heads;
    const auto sequences = static_cast<std::size_t>(plan.sequences);
    const std::size_t tokens = plan.leading.count();
    const In<int32> offsets = context.input<int32>(cu_seqlens);
    if (offsets) TYKE_TRY(detail::longest_sequence(offsets, tokens).status());
    const In<float> initial = context.input<float>(initial_state);
    TYKE_ASSIGN(float* const state, context.scratch<float>(plan.state().count()));
    if (initial)
      transpose_states(context, initial.data(), state, sequences * heads.values, heads.value_size,
                       heads.key_size);
    detail::LinearRecurrence recurrence{heads, nullptr, nullptr, nullptr, y.data(), initial ? state : nullptr,
                                        state, scale};
    TYKE_ASSIGN(recurrence.query, read_operand(context, plan, query));
    TYKE_ASSIGN(recurrence.key, read_operand(context, plan, key));
    TYKE_ASSIGN(recurrence.value, read_operand(context, plan, value));
    recurrence.decay_by_row = context.input(decay).shape().rank() == plan.leading.rank() + 2;
    TYKE_ASSIGN(recurrence.decay, read_decay(context, heads, recurrence.decay_by_row ? heads.key_size : 1));
    TYKE_ASSIGN(recurrence.beta, read_beta(context));
    TYKE_TRY(recurrence.run(context, sequences, [&](std::size_t i) {
      return offsets ? static_cast<std::size_t>(offsets[i]) : i * (tokens / sequences);
    }));
    if (final_state)
      transpose_states(context, state, final_state.data(), sequences * heads.values, heads.key_size,
                       heads.value_size);
    return {};
  }

 private:
  enum Input : std::uint8_t {
    query,
    key,
    value,
    cu_seqlens,
    decay,
    beta,
    initial_state,
    a_log,
    dt_bias,
    capture_count
  };
  static constexpr auto transpose_states = detail::transpose_matrices<Bits<sizeof(float)>>;

  static Status read_heads(const Planner& planner, Plan& plan) {
    const Shape& queries = planner.shape(query);
    const Shape& values = planner.shape(value);
    const std::size_t rank = queries.rank();
    if ((rank != 3 && rank != 4) || planner.shape(key) != queries || values.rank() != rank ||
        !std::ranges::equal(values.axes(0, rank - 2), queries.axes(0, rank - 2))) {
      return invalid("queries {}, keys {} and values {} do not fit together", queries, planner.shape(key),
                     values);
    }
    plan.leading = Shape(queries.axes(0, rank - 2));
    plan.heads = {queries.extent(rank - 2), queries.extent(rank - 2), values.extent(rank - 2),
                  queries.extent(rank - 1), values.extent(rank - 1)};
    return plan.heads.check();
  }

  static Status read_packed_heads(const Planner& planner, Plan& plan) {
    const Shape& packed = planner.shape(query);
    const Shape& state = planner.shape(initial_state);
    if ((packed.rank() != 2 && packed.rank() != 3) || state.rank() != 4 || state[3] == 0)
      return invalid("a packed query needs 2 or 3 axes and an initial_state of 4, not shapes {} and {}",
                     packed, state);
    const std::int64_t rest = packed.back() - state[1] * state[2];
    if (rest <= 0 || rest % (2 * state[3]) != 0)
      return invalid("a packed query of shape {} does not fit a state of shape {}", packed, state);
    const auto heads = static_cast<std::size_t>(rest / (2 * state[3]));
    plan.leading = Shape(packed.axes(0, packed.rank() - 1));
    plan.heads = {heads, heads, state.extent(1), state.extent(3), state.extent(2)};
    return plan.heads.check();
  }

  static Status count_sequences(const Planner& planner, Plan& plan) {
    if (planner.has_input(cu_seqlens)) {
      if (plan.leading.rank() != 1) return invalid("with cu_seqlens, the tokens lie along one axis");
      TYKE_ASSIGN(plan.sequences, detail::count_sequences(planner.shape(cu_seqlens)));
      return {};
    }
    const Shape& state = planner.shape(initial_state);
    plan.sequences = plan.leading.rank() == 2 ? plan.leading[0] : state.rank() == 4 ? state[0] : 0;
    if (plan.leading.rank() == 2 || (plan.sequences != 0 && plan.leading[0] % plan.sequences == 0)) return {};
    return invalid("without cu_seqlens, the batch of initial_state must divide the {} tokens",
                   plan.leading[0]);
  }

  Status check_gates(const Planner& planner, const Plan& plan) const {
    const detail::LinearHeads& heads = plan.heads;
    if (planner.has_input(decay) != detail::decays(update_rule) ||
        planner.has_input(beta) != detail::retrieves(update_rule))
      return invalid("decay and beta must be given just if the update_rule has them");
    const Shape by_head = plan.shape({heads.values});
    const bool by_row = planner.shape(decay) == plan.shape({heads.values, heads.key_size});
    for (const Input gate : {decay, beta}) {
      if (planner.has_input(gate) && planner.shape(gate) != by_head && !(gate == decay && by_row))
        return invalid("a gate has shape {}, but must have {}", planner.shape(gate), by_head);
    }
    if (gate_activation == GateActivation::none || !planner.has_input(decay)) return {};
    const std::size_t biases = planner.shape(dt_bias).count();
    if (planner.has_input(a_log) && planner.has_input(dt_bias) &&
        planner.shape(a_log).count() == heads.values &&
        (biases == heads.values || (by_row && biases == heads.values * heads.key_size))) {
      return {};
    }
    return invalid("gate_activation needs a_log and dt_bias for {} heads, not of shapes {} and {}",
                   heads.values, planner.shape(a_log), planner.shape(dt_bias));
  }

  /// The queries, keys or values alone, and normalised if they are to be.
  Result<const float*> read_operand(Context& context, const Plan& plan, Input which) const {
    const detail::LinearHeads& heads = plan.heads;
    const bool packed = !context.input(key);
    const bool normalized = qk_l2_norm && which != value;
    const In<float> source = context.input<float>(packed ? query : which);
    if (!packed && !normalized) return source.data();
    const std::size_t key_width = heads.keys * heads.key_size;
    const std::size_t width = which == value ? heads.values * heads.value_size : key_width;
    const std::size_t stride = source.shape().count(plan.leading.rank());
    const std::size_t tokens = plan.leading.count();
    TYKE_ASSIGN(float* const rows, context.scratch<float>(tokens * width));
    for (std::size_t token = 0; token < tokens; ++token)
      std::copy_n(source.data() + token * stride + (packed ? which * key_width : 0), width,
                  rows + token * width);
    for (float* head = rows; normalized && head != rows + tokens * width; head += heads.key_size) {
      float squares = 0;
      for (std::size_t i = 0; i < heads.key_size; ++i) squares += head[i] * head[i];
      detail::scale_row(head, head, heads.key_size, 1 / std::sqrt(squares + 1e-12F));
    }
    return rows;
  }

  /// Each head has `rows` decays.
  Result<const float*> read_decay(Context& context, const detail::LinearHeads& heads,
                                  std::size_t rows) const {
    const In<float> given = context.input<float>(decay);
    if (!given || gate_activation == GateActivation::none) return given.data();
    const In<float> biases = context.input<float>(dt_bias);
    TYKE_ASSIGN(float* const decays, context.scratch<float>(given.size()));
    for (std::size_t i = 0; i < given.size(); ++i) {
      const std::size_t head = i / rows % heads.values;
      const float rate = std::exp(context.input<float>(a_log)[head]);
      const float x = given[i] + biases[biases.size() == heads.values ? head : i % biases.size()];
      decays[i] = gate_activation < GateActivation::sigmoid
                      ? -rate * detail::math::softplus(x)
                      : gate_lower_bound * detail::math::sigmoid(rate * x);
    }
    return decays;
  }

  Result<const float*> read_beta(Context& context) const {
    const In<float> given = context.input<float>(beta);
    if (!given || beta_activation == BetaActivation::none) return given.data();
    TYKE_ASSIGN(float* const rates, context.scratch<float>(given.size()));
    detail::transform_row(rates, given.size(), [](auto x) { return detail::math::sigmoid(x); }, given.data());
    return rates;
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
