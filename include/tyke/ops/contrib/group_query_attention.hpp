#pragma once

#include <algorithm>
#include <cstring>
#include <utility>

#include "tyke/compute/attention/attention.hpp"
#include "tyke/compute/attention/rotary.hpp"
#include "tyke/core/operator.hpp"
#include "tyke/ops/contrib/attention_common.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// Causal attention with grouped heads, which rotates the new queries and keys and appends to a cache. Each
/// batch entry has its own length, and the cache may have room to spare, which is given back as zeros.
struct com_microsoft_GroupQueryAttention {
  static constexpr OpId id{"GroupQueryAttention", "com.microsoft"};
  static constexpr Dispatch dispatch = Dispatch::blockwise;

  std::int64_t num_heads = 0;
  std::int64_t kv_num_heads = 0;
  float scale = 0;
  float softcap = 0;
  bool causal = true;
  std::int64_t local_window_size = -1;
  bool do_rotary = false;
  bool rotary_interleaved = false;
  bool smooth_softmax = false;  ///< A sink of score 0 for every head, unless `head_sink` gives others.
  std::int64_t qk_output = 0;

  void attributes(AttributeReader& read) {
    read("num_heads", num_heads);
    read("kv_num_heads", kv_num_heads);
    read("scale", scale);
    read("softcap", softcap);
    read("causal", causal);
    read("local_window_size", local_window_size);
    read("do_rotary", do_rotary);
    read("rotary_interleaved", rotary_interleaved);
    std::int64_t smooth = 0;  // exporters write -1 for "off"
    read("smooth_softmax", smooth);
    smooth_softmax = smooth == 1;
    read("qk_output", qk_output);
    // These mean nothing without the weights of the norms, which are refused.
    for (const char* name : {"qk_norm_epsilon", "q_norm_epsilon", "k_norm_epsilon"}) read.ignore(name);
    for (const char* name : {"kv_cache_bit_width", "sliding_window_cache"})
      detail::read_only_default(read, name, std::int64_t{0});
    for (const char* name : {"k_quant_type", "v_quant_type"})
      detail::read_only_default(read, name, std::string_view("NONE"));
  }

  struct Plan : detail::AttentionShapes {
    std::size_t total;     ///< No entry has more keys.
    std::size_t old_room;  ///< The length of the past cache.

    detail::HeadShape cache() const { return keys.with_length(std::max(total, old_room)); }
  };

  Status plan(Planner& planner, Plan& plan) const {
    TYKE_TRY(check_features(planner));
    TYKE_TRY(split_operands(planner, plan));
    TYKE_ASSIGN(plan.old_room, detail::cached_length(planner, plan, past_key));
    TYKE_ASSIGN(const std::int64_t total, planner.integer(total_sequence_length));
    if (total < planner.shape(0)[1])
      return invalid("total_sequence_length is {}, less than the new tokens", total);
    plan.total = static_cast<std::size_t>(total);
    for (const Input input : {seqlens_k, query_seqlens}) {
      if (planner.has_input(input) && planner.shape(input).count() != plan.queries.batches) {
        return invalid("lengths of shape {} do not fit a batch of {}", planner.shape(input),
                       plan.queries.batches);
      }
    }
    if (planner.has_input(head_sink) && planner.shape(head_sink) != Shape{num_heads}) {
      return invalid("head_sink has shape {}, but there are {} heads", planner.shape(head_sink), num_heads);
    }
    if (do_rotary) TYKE_TRY(check_rotary(planner, plan));
    const detail::HeadShape scores = plan.queries.with_size(plan.total);
    TYKE_TRY(detail::check_score_bias(planner, attention_bias, scores));
    TYKE_TRY(planner.output(0, plan.output().with_rank(3)));
    for (const std::size_t i : {0U, 1U})
      TYKE_TRY(planner.extend(1 + i, past_key + i, plan.cache().with_rank(4), only_appends(planner, plan)));
    return planner.output(3, scores.with_rank(4));
  }

  template <class T>
  Status run(Context& context, const Plan& plan, In<T> query, In<T> key, In<T> value, Out<T> output) const {
    using detail::heads_of;
    const std::size_t size = plan.queries.size;
    const auto rows =
        heads_of<T>(query, {plan.queries.batches, 1, plan.queries.length, query.shape().extent(2)});
    detail::AttentionProblem<float> problem{
        .queries = rows.part(0, plan.queries),
        .keys = key ? heads_of<T>(key, plan.keys) : rows.part(plan.queries.heads * size, plan.keys),
        .values = key ? heads_of<T>(value, plan.keys)
                      : rows.part((plan.queries.heads + plan.keys.heads) * size, plan.keys),
        .output = heads_of<T>(output, plan.output()),
        .scale = detail::scale_or_default(scale),
        .softcap = softcap,
        .undefined_rows = detail::UndefinedRows::zero_if_masked,
        .causal = causal,
        .window = static_cast<std::size_t>(local_window_size),
        .scores = heads_of<T>(context.output(3), plan.queries.with_size(plan.total)),
        .stage = qk_output == 1 ? detail::ScoreStage::visible : detail::ScoreStage::normalized};
    TYKE_ASSIGN(problem.extents, read_extents(context, plan));
    if (do_rotary) {
      TYKE_ASSIGN(const std::size_t* const positions, find_positions(context, plan, problem.extents));
      const auto rotation = detail::rotation_of<T>(context.input(cos_cache), context.input(sin_cache),
                                                   rotary_interleaved, positions);
      TYKE_TRY(rotate(context, rotation, problem.queries));
      TYKE_TRY(rotate(context, rotation, problem.keys));
    }
    for (const std::size_t i : {0U, 1U}) {
      detail::Heads present = detail::cache_of<T>(context, context.output(1 + i), plan.cache());
      if (!present) {
        TYKE_ASSIGN(present, detail::scratch_heads(context, plan.cache(), rows.type, rows.codec));
      }
      detail::Heads& fresh = i == 0 ? problem.keys : problem.values;
      append(context,
             detail::cache_of<T>(context, context.input(past_key + i), plan.keys.with_length(plan.old_room)),
             fresh, problem.extents, present);
      fresh = present;
    }
    TYKE_ASSIGN(problem.biases[0], detail::score_bias_of<T>(context, context.input(attention_bias)));
    TYKE_ASSIGN(const auto sinks, detail::score_bias_of<T>(context, context.input(head_sink)));
    TYKE_ASSIGN(problem.sinks,
                sinks.data == nullptr && smooth_softmax ? zeros(context, plan.queries.heads) : sinks.data);
    return detail::attend<T>(context, problem);
  }

 private:
  enum Input : std::uint8_t {
    past_key = 3,
    seqlens_k = 5,
    total_sequence_length,
    cos_cache,
    sin_cache,
    position_ids,
    attention_bias,
    head_sink,
    k_scale,
    q_norm_weight = 14,
    query_seqlens = 16
  };

  /// Whether every entry's new tokens follow the whole past.
  static bool only_appends(Planner& planner, const Plan& plan) {
    if (planner.has_input(query_seqlens)) return false;
    const std::span lasts(static_cast<const int32*>(planner.values(seqlens_k).data), plan.queries.batches);
    return std::ranges::all_of(lasts, [&](std::int64_t last) {
      return last + 1 == static_cast<std::int64_t>(plan.old_room + plan.queries.length);
    });
  }

  Status check_features(const Planner& planner) const {
    TYKE_TRY(detail::refuse_inputs(planner, k_scale, q_norm_weight, "a quantised cache"));
    TYKE_TRY(detail::refuse_inputs(planner, q_norm_weight, query_seqlens, "normalising queries and keys"));
    for (const ElementType cache : {planner.type(past_key), planner.output_type(1), planner.output_type(2)}) {
      if (cache != ElementType::undefined && cache != planner.type(0)) {
        return fail(Code::unsupported, "a {} cache for {} queries is not handled", cache, planner.type(0));
      }
    }
    if (qk_output < 0 || qk_output > 2 || (qk_output != 0) != planner.has_output(3))
      return invalid("qk_output is {}, but must be 1 or 2 with output_qk, and 0 without", qk_output);
    if (local_window_size == -1 || (causal && local_window_size >= 0)) return {};
    return invalid("local_window_size is {}, but must be -1, or at least 0 with a causal mask",
                   local_window_size);
  }

  /// Without `key` and `value`, each row of `query` has the heads of all three side by side.
  Status split_operands(const Planner& planner, Plan& plan) const {
    const Shape& query = planner.shape(0);
    const bool packed = !planner.has_input(1);
    if (packed == planner.has_input(2)) return invalid("key and value go together");
    if (query.rank() != 3 || std::min(num_heads, kv_num_heads) <= 0 ||
        std::max(num_heads, kv_num_heads) > query[2]) {
      return invalid("a query of shape {} cannot have {} heads in {} groups", query, num_heads, kv_num_heads);
    }
    TYKE_ASSIGN(plan.queries,
                detail::split_heads("query", query, packed ? num_heads + 2 * kv_num_heads : num_heads));
    plan.keys = plan.queries;
    plan.queries.heads = static_cast<std::size_t>(num_heads);
    plan.keys.heads = static_cast<std::size_t>(kv_num_heads);
    plan.values = plan.keys;
    const Shape expected = plan.keys.with_rank(3);
    for (std::size_t input = 1; input < 3 && !packed; ++input) {
      const Shape& shape = planner.shape(input);
      if (shape == expected) continue;
      const bool other_length = shape.rank() == 3 && shape[0] == expected[0] && shape[2] == expected[2];
      return fail(other_length ? Code::unsupported : Code::invalid_model, "input {} has shape {}, not {}",
                  input, shape, expected);
    }
    return plan.check();
  }

  static Status check_rotary(const Planner& planner, const Plan& plan) {
    const Shape& cosines = planner.shape(cos_cache);
    const Shape& given = planner.shape(position_ids);
    const Shape tokens(planner.shape(0).axes(0, 2));
    if (planner.has_input(position_ids) && given != tokens) {
      return invalid("position_ids has shape {}, but must have {}", given, tokens);
    }
    return detail::check_rotation(cosines, planner.shape(sin_cache), 2,
                                  cosines.rank() == 2 ? 2 * cosines[1] : 0, plan.queries.size);
  }

  /// An entry's keys end at `seqlens_k + 1`. The last of them are its new tokens, and padding follows those.
  static Result<const detail::KeyExtent*> read_extents(Context& context, const Plan& plan) {
    const In<int32> counts = context.input<int32>(query_seqlens);
    const auto tokens = static_cast<std::int64_t>(plan.queries.length);
    TYKE_ASSIGN(detail::KeyExtent* const extents, context.scratch<detail::KeyExtent>(plan.queries.batches));
    for (std::size_t batch = 0; batch < plan.queries.batches; ++batch) {
      const std::int64_t keys = std::int64_t{context.input<int32>(seqlens_k)[batch]} + 1;
      const std::int64_t fresh = counts ? counts[batch] : std::min(tokens, keys);
      extents[batch] = {static_cast<std::ptrdiff_t>(keys - fresh), static_cast<std::size_t>(keys)};
      if (fresh < 0 || fresh > std::min(tokens, keys) || extents[batch].keys > plan.total ||
          static_cast<std::size_t>(keys - fresh) > plan.old_room) {
        return fail(Code::run_failed,
                    "entry {} has {} tokens of which {} are new, but the step has {}, the cache {} and the "
                    "total is {}",
                    batch, keys, fresh, tokens, plan.old_room, plan.total);
      }
    }
    return extents;
  }

  /// In a first prompt only the first position id counts, and all entries go on from it.
  static Result<const std::size_t*> find_positions(Context& context, const Plan& plan,
                                                   const detail::KeyExtent* extents) {
    const In<int64> given = context.input<int64>(position_ids);
    const bool first_prompt = plan.queries.length == plan.total && !context.input(query_seqlens);
    const Shape& table = context.input(cos_cache).shape();
    return detail::rotary_positions(context, plan.queries, table, [&](std::size_t batch, std::size_t token) {
      const std::size_t place = static_cast<std::size_t>(extents[batch].first_query) + token;
      auto position = static_cast<std::int64_t>(place);
      if (given)
        position =
            first_prompt ? detail::math::add(given[0], position) : given[batch * plan.queries.length + token];
      const bool padding = place >= extents[batch].keys;
      return padding && (position < 0 || position >= table[0]) ? 0 : position;
    });
  }

  static Status rotate(Context& context, const detail::Rotation& rotation, detail::Heads& heads) {
    TYKE_ASSIGN(const detail::Heads rotated, detail::scratch_heads(context, heads));
    return detail::rotate_heads(context, rotation, std::exchange(heads, rotated), rotated);
  }

  /// Fills `present` with each entry's past, its new tokens, and zeros. In place, unused rows stay.
  static void append(Context& context, const detail::Heads& past, const detail::Heads& fresh,
                     const detail::KeyExtent* extents, const detail::Heads& present) {
    const auto append_heads = [&](std::size_t begin, std::size_t end, std::size_t /*worker*/) {
      for (std::size_t i = begin; i < end; ++i) {
        const std::size_t batch = i / present.heads;
        const std::size_t head = i % present.heads;
        const auto kept = static_cast<std::size_t>(extents[batch].first_query);
        const std::size_t filled = extents[batch].keys;
        detail::copy_head(past, present, batch, head, 0, kept);
        detail::copy_head(fresh, present, batch, head, kept, filled - kept);
        const std::size_t spare = present.data != past.data ? filled : std::max(filled, past.length);
        std::memset(present.row(batch, head, spare), 0,
                    (present.length - spare) * present.size * present.element_bytes);
      }
    };
    context.parallel_for(present.batches * present.heads, present.length * present.size, append_heads);
  }

  static Result<const float*> zeros(Context& context, std::size_t count) {
    TYKE_ASSIGN(float* const values, context.scratch<float>(count));
    std::fill_n(values, count, 0.0F);
    return values;
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
