#pragma once

#include <optional>

#include "tyke/compute/attention/attention.hpp"
#include "tyke/compute/convert/operands.hpp"
#include "tyke/core/operator.hpp"
#include "tyke/ops/attention/softmax_precision.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// Scaled dot-product attention with grouped heads, a mask and a key-value cache.
struct Attention {
  static constexpr OpId id{"Attention"};
  static constexpr Dispatch dispatch = Dispatch::blockwise;

  bool is_causal = false;
  std::int64_t q_num_heads = 0;
  std::int64_t kv_num_heads = 0;
  std::int64_t qk_matmul_output_mode = 0;
  std::optional<float> scale{};
  float softcap = 0;
  ElementType softmax_precision = ElementType::undefined;  ///< Softmax runs in the compute type regardless.
  std::int64_t left_window_size = -1;   ///< The keys that a query sees before its own position; -1 for all.
  std::int64_t right_window_size = -1;  ///< Likewise after it.

  void attributes(AttributeReader& read) {
    read("is_causal", is_causal);
    read("q_num_heads", q_num_heads);
    read("kv_num_heads", kv_num_heads);
    read("qk_matmul_output_mode", qk_matmul_output_mode);
    read("scale", scale);
    read("softcap", softcap);
    read("left_window_size", left_window_size);
    read("right_window_size", right_window_size);
    detail::read_softmax_precision(read, softmax_precision);
  }

  struct Plan : detail::AttentionShapes {
    std::size_t past;
    std::size_t total;
    std::size_t covered;  ///< The keys that the mask reaches; it hides the rest.
  };

  Status plan(Planner& planner, Plan& plan) const {
    if (qk_matmul_output_mode < 0 || qk_matmul_output_mode > 3) {
      return invalid("qk_matmul_output_mode is {}, but must be 0 to 3", qk_matmul_output_mode);
    }
    if (left_window_size < -1 || right_window_size < -1)
      return invalid("the window sizes are {} and {}, but must be -1 or more", left_window_size,
                     right_window_size);
    TYKE_ASSIGN(plan.queries, detail::split_heads("Q", planner.shape(0), q_num_heads));
    TYKE_ASSIGN(plan.keys, detail::split_heads("K", planner.shape(1), kv_num_heads));
    TYKE_ASSIGN(plan.values, detail::split_heads("V", planner.shape(2), kv_num_heads));
    TYKE_TRY(plan.check());
    TYKE_ASSIGN(plan.past, detail::cached_length(planner, plan, 4));
    plan.covered = plan.total = plan.past + plan.keys.length;

    const Shape& mask = planner.shape(3);
    if (planner.has_input(3) && mask.rank() != 0 && (mask.back() != 1 || planner.version() >= 24)) {
      plan.covered = std::min(plan.total, mask.extent(mask.rank() - 1));
    }
    TYKE_TRY(detail::check_score_bias(planner, 3, plan.queries.with_size(plan.covered)));
    if (planner.has_input(6) && planner.shape(6) != Shape{planner.shape(0)[0]}) {
      return invalid("nonpad_kv_seqlen has shape {}, but the batch is {}", planner.shape(6),
                     plan.queries.batches);
    }
    TYKE_TRY(planner.output(0, plan.output().with_rank(planner.shape(0).rank())));
    TYKE_TRY(planner.extend(1, 4, plan.keys.with_length(plan.total).with_rank(4)));
    TYKE_TRY(planner.extend(2, 5, plan.values.with_length(plan.total).with_rank(4)));
    return planner.output(3, plan.queries.with_size(plan.total).with_rank(4));
  }

  template <class T>
  Status run(Context& context, const Plan& plan, In<T> q, In<T> k, In<> v, In<> mask, In<T> past_key,
             In<> past_value, In<int64> nonpad_kv_seqlen, Out<T> y, Out<T> present_key, Out<> present_value,
             Out<T> scores) const {
    using Real = detail::Compute<T>;
    using detail::heads_of;
    const auto extend = [&](const TensorView& past, const TensorView& fresh, const TensorView& present,
                            const detail::HeadShape& shape) {
      return detail::extend_cache(context, detail::cache_of<T>(context, past, shape.with_length(plan.past)),
                                  heads_of<T>(fresh, shape),
                                  detail::cache_of<T>(context, present, shape.with_length(plan.total)));
    };
    TYKE_ASSIGN(const detail::Heads keys, extend(past_key, k, present_key, plan.keys));
    TYKE_ASSIGN(detail::Heads values, extend(past_value, v, present_value, plan.values));
    if (v.type() != q.type()) TYKE_TRY(convert_values(context, element_type_of<Real>, values));

    detail::AttentionProblem<Real> problem{.queries = heads_of<T>(q, plan.queries),
                                           .keys = keys,
                                           .values = values,
                                           .output = heads_of<T>(y, plan.output()),
                                           .scale = scale,
                                           .softcap = softcap,
                                           .undefined_rows = detail::UndefinedRows::zero_if_masked,
                                           .causal = is_causal,
                                           .window = keys_within(left_window_size, 1),
                                           .ahead = keys_within(right_window_size, 0),
                                           .extent = {static_cast<std::ptrdiff_t>(plan.past), plan.covered},
                                           .scores = heads_of<T>(scores, plan.queries.with_size(plan.total)),
                                           .stage = static_cast<detail::ScoreStage>(qk_matmul_output_mode)};
    TYKE_ASSIGN(problem.biases[0], read_mask<Real>(context, mask));
    TYKE_ASSIGN(problem.extents, read_lengths(context, plan, nonpad_kv_seqlen, static_cast<bool>(past_key)));
    return detail::attend<T>(context, problem);
  }

 private:
  /// A side of the window as the driver takes it, with `own` keys at the query's position.
  static std::size_t keys_within(std::int64_t size, std::size_t own) {
    return static_cast<std::uint64_t>(size) < detail::max_elements ? static_cast<std::size_t>(size) + own
                                                                   : SIZE_MAX;
  }

  static Status convert_values(Context& context, ElementType type, detail::Heads& values) {
    TYKE_ASSIGN(const detail::Heads converted, detail::scratch_heads(context, values, type));
    const detail::Converter convert(values.type, type);
    const std::size_t rows = values.size != 0 ? values.batches * values.heads * values.length : 0;
    for (std::size_t i = 0; i < rows; ++i) {
      const std::size_t head = i / values.length;
      convert(values.row(head / values.heads, head % values.heads, i % values.length), 0, converted.data,
              i * values.size, values.size);
    }
    values = converted;
    return {};
  }

  template <class Real>
  static Result<detail::ScoreBias<Real>> read_mask(Context& context, const TensorView& mask) {
    if (mask.type != ElementType::boolean) {
      TYKE_ASSIGN(const Real* const terms, detail::read_as<Real>(context, mask));
      return detail::ScoreBias(terms, mask.shape);
    }
    const std::size_t count = mask.size();
    const auto* const visible = static_cast<const std::uint8_t*>(mask.data);
    TYKE_ASSIGN(Real* const terms, context.scratch<Real>(count));
    constexpr Real choices[]{detail::math::bottom<Real>, 0};
    for (std::size_t i = 0; i < count; ++i) terms[i] = choices[visible[i] != 0 ? 1 : 0];
    return detail::ScoreBias<Real>(terms, mask.shape);
  }

  /// The queries follow the past keys if there is such an input. Otherwise they line up with the last keys
  /// that are not padding.
  static Result<const detail::KeyExtent*> read_lengths(Context& context, const Plan& plan, In<int64> lengths,
                                                       bool has_past) {
    if (!lengths) return static_cast<const detail::KeyExtent*>(nullptr);
    TYKE_ASSIGN(detail::KeyExtent* const extents, context.scratch<detail::KeyExtent>(lengths.size()));
    for (std::size_t batch = 0; batch < lengths.size(); ++batch) {
      const auto length = static_cast<std::size_t>(lengths[batch]);
      if (lengths[batch] < 0 || length > plan.total) {
        return fail(Code::run_failed, "nonpad_kv_seqlen holds {}, but there are {} keys", lengths[batch],
                    plan.total);
      }
      const auto first_query =
          static_cast<std::ptrdiff_t>(has_past ? plan.past : length - plan.queries.length);
      extents[batch] = {first_query, std::min(length, plan.covered)};
    }
    return extents;
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
