#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "tyke/compute/attention/heads.hpp"
#include "tyke/compute/reduce/softmax_row.hpp"
#include "tyke/core/operator.hpp"
#include "tyke/core/stop_meter.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// Which terms the recurrence of linear attention has.
enum class UpdateRule : std::uint8_t { linear, gated, delta, gated_delta };

inline constexpr const char* update_rule_names = "linear|gated|delta|gated_delta";

constexpr bool decays(UpdateRule rule) {
  return rule == UpdateRule::gated || rule == UpdateRule::gated_delta;
}
constexpr bool retrieves(UpdateRule rule) {
  return rule == UpdateRule::delta || rule == UpdateRule::gated_delta;
}

/// There is a state for each head of the values. Neighbouring ones may share a head of the keys, and either
/// share a head of the queries or serve several.
struct LinearHeads {
  std::size_t queries;
  std::size_t keys;
  std::size_t values;
  std::size_t key_size;
  std::size_t value_size;

  std::size_t outputs() const { return std::max(queries, values); }
  std::size_t state_size() const { return key_size * value_size; }

  Status check() const {
    if (std::min({queries, keys, values}) != 0 && values % keys == 0 &&
        outputs() % std::min(queries, values) == 0)
      return {};
    return invalid("{} heads of queries, {} of keys and {} of values do not form groups", queries, keys,
                   values);
  }
};

/// Attention as a recurrence: each token decays a state matrix, writes its key and value to it, and reads it.
/// Operands have a row for each token, with its heads side by side.
struct LinearRecurrence {
  LinearHeads heads;
  const float* query;
  const float* key;
  const float* value;
  float* output;
  const float* past;  ///< [sequence, head, key size, value size], or null for zeros. It may be `present`.
  float* present;
  float scale = 0;               ///< 0 stands for one over the root of the key size.
  const float* decay = nullptr;  ///< Its logarithm, for each head or each row of a state.
  bool decay_by_row = false;
  const float* beta = nullptr;  ///< The rate of the delta rule, for each head or shared by all.
  bool shared_beta = false;
  float* trajectory = nullptr;  ///< Receives the states after each token.

  /// Sequence i has the tokens from `first_token(i)` up to `first_token(i + 1)`.
  [[gnu::noinline]] Status run(Context& context, std::size_t sequences,
                               FunctionRef<std::size_t(std::size_t)> first_token) const {
    if (sequences == 0 || heads.value_size == 0) return {};
    const std::size_t stride = round_up(heads.value_size, buffer_alignment);
    TYKE_ASSIGN(float* const buffers, context.scratch<float>(stride * context.concurrency()));
    const auto run_heads = [&](std::size_t begin, std::size_t end, std::size_t worker) {
      StopMeter meter(context);
      for (std::size_t index = begin; index < end; ++index) {
        float* const state = present + index * heads.state_size();
        for (std::size_t i = 0; past != present && i < heads.state_size(); ++i)
          state[i] = past != nullptr ? past[index * heads.state_size() + i] : 0;
        const std::size_t last = first_token(index / heads.values + 1);
        for (std::size_t token = first_token(index / heads.values);
             token < last && !meter.stops(heads.state_size() + 1); ++token) {
          update(state, token, index % heads.values, buffers + stride * worker);
          answer(state, token, index % heads.values, meter);
        }
      }
    };
    context.parallel_for_until_stopped(
        sequences * heads.values, (first_token(sequences) / sequences + 1) * heads.state_size(), run_heads);
    return {};
  }

  void update(float* state, std::size_t token, std::size_t head, float* correction) const {
    const std::size_t rows = heads.key_size;
    const std::size_t columns = heads.value_size;
    const std::size_t at = token * heads.values + head;
    const float* const k = key + at / (heads.values / heads.keys) * rows;
    const float* written = value + at * columns;
    for (std::size_t row = 0; decay != nullptr && row < (decay_by_row ? rows : 1); ++row) {
      const float kept = std::exp(decay[decay_by_row ? at * rows + row : at]);
      scale_row(state + row * columns, state + row * columns, decay_by_row ? columns : rows * columns, kept);
    }
    if (beta != nullptr) {
      const float rate = beta[shared_beta ? token : at];
      read_state(state, k, 1, correction);
      for (std::size_t i = 0; i < columns; ++i) correction[i] = rate * (written[i] - correction[i]);
      written = correction;
    }
    for (std::size_t row = 0; row < rows; ++row) add_multiple(written, k[row], state + row * columns);
    if (trajectory != nullptr) std::copy_n(state, heads.state_size(), trajectory + at * heads.state_size());
  }

  void answer(const float* state, std::size_t token, std::size_t head, StopMeter& meter) const {
    const float factor =
        scale != 0 ? scale : 1 / std::sqrt(static_cast<float>(std::max<std::size_t>(heads.key_size, 1)));
    const std::size_t readers = heads.outputs() / heads.values;
    const std::size_t first = (token * heads.values + head) * readers;
    for (std::size_t at = first; at < first + readers && !meter.stops(heads.state_size()); ++at) {
      read_state(state, query + at / (heads.outputs() / heads.queries) * heads.key_size, factor,
                 output + at * heads.value_size);
    }
  }

  /// y += factor * x, for a row of a state.
  void add_multiple(const float* x, float factor, float* y) const {
    using V = Batch<float>;
    transform_row(
        y, heads.value_size, [factor](V a, V b) { return math::multiply_add(a, V(factor), b); }, x, y);
  }

  /// result = factor * weights' state.
  void read_state(const float* state, const float* weights, float factor, float* result) const {
    std::fill_n(result, heads.value_size, 0.0F);
    for (std::size_t row = 0; row < heads.key_size; ++row)
      add_multiple(state + row * heads.value_size, weights[row], result);
    scale_row(result, result, heads.value_size, factor);
  }
};

}  // namespace tyke::detail::inline TYKE_ISA
