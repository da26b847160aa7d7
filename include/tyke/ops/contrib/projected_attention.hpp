#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include "tyke/compute/attention/attention.hpp"
#include "tyke/core/operator.hpp"
#include "tyke/ops/contrib/attention_common.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// Self-attention on one product that has the queries, keys and values side by side. Inputs 0 to 2 are its
/// operands and its bias, and the outputs are the result and an optional cache.
struct ProjectedAttention {
  std::int64_t num_heads;
  std::span<const std::int64_t> hidden_sizes;  ///< By default a third of the weights' columns each.
  bool unidirectional;
  float scale;
  float mask_filter_value;
  std::size_t mask_input;
  std::size_t past_input;

  struct Plan : AttentionShapes {
    std::size_t past;

    HeadShape scores() const { return queries.with_size(past + keys.length); }

    /// A cache holds all the keys and then all the values.
    Shape cache(std::size_t length) const {
      Shape shape{2};
      shape.append(keys.with_length(length).with_rank(4));
      return shape;
    }
  };

  [[gnu::noinline]] Status plan(Planner& planner, Plan& plan) const {
    TYKE_TRY(split_projection(planner, plan));
    const Shape& past = planner.shape(past_input);
    plan.past = past.rank() == 5 ? past.extent(3) : 0;
    if ((planner.has_input(past_input) || planner.has_output(1)) && plan.keys.size != plan.values.size)
      return invalid("a cache needs keys and values of one size");
    if (planner.has_input(past_input) && past != plan.cache(plan.past))
      return invalid("past has shape {}, but must have {}", past, plan.cache(plan.past));
    if (planner.has_input(mask_input))
      TYKE_TRY(padding_mask_shape(planner.shape(mask_input), plan.scores()).status());
    TYKE_TRY(planner.output(0, plan.output().with_rank(3)));
    return planner.output(1, plan.cache(plan.scores().size));
  }

  /// Float rows for the caller to fill with the product.
  static Result<Heads> projection(Context& context, const Plan& plan) {
    return scratch_heads(context,
                         {plan.queries.batches, 1, plan.queries.length, context.input(1).shape().extent(1)});
  }

  template <class T>
  Status run(Context& context, const Plan& plan, const Heads& projected,
             const TensorView& attention_bias) const {
    const auto half = [&](const TensorView& cache, std::size_t index, std::size_t length) {
      Heads heads = heads_of<T>(cache, plan.keys.with_length(length));
      if (cache) heads.data = heads.row(index * heads.batches, 0, 0);
      return heads;
    };
    const std::size_t hidden = plan.queries.heads * plan.queries.size;
    const auto extend = [&](std::size_t index, const HeadShape& shape) {
      return extend_cache(context, half(context.input(past_input), index, plan.past),
                          projected.part((index + 1) * hidden, shape),
                          half(context.output(1), index, plan.scores().size));
    };
    TYKE_ASSIGN(const Heads keys, extend(0, plan.keys));
    TYKE_ASSIGN(const Heads values, extend(1, plan.values));
    AttentionProblem<float> problem{.queries = projected.part(0, plan.queries),
                                    .keys = keys,
                                    .values = values,
                                    .output = heads_of<T>(context.output(0), plan.output()),
                                    .scale = scale_or_default(scale),
                                    .causal = unidirectional,
                                    .extent = {static_cast<std::ptrdiff_t>(plan.past)}};
    TYKE_ASSIGN(problem.biases[0],
                padding_bias(context, context.input<int32>(mask_input), plan.scores(), mask_filter_value));
    TYKE_ASSIGN(problem.biases[1], score_bias_of<T>(context, attention_bias));
    return attend<T>(context, problem);
  }

  Status split_projection(const Planner& planner, Plan& plan) const {
    const Shape& x = planner.shape(0);
    const Shape& weights = planner.shape(1);
    if (x.rank() != 3 || weights.rank() != 2 || weights[0] != x[2]) {
      return invalid("an input of shape {} does not fit weights of shape {}", x, weights);
    }
    const std::int64_t width = weights[1];
    if (planner.has_input(2) && planner.shape(2) != Shape{width}) {
      return invalid("the bias has shape {}, but the weights have {} columns", planner.shape(2), width);
    }
    const Dims sizes = hidden_sizes.empty() ? Dims{width / 3, width / 3, width / 3} : Dims(hidden_sizes);
    const auto in_range = [width](std::int64_t size) { return size > 0 && size <= width; };
    if (sizes.size() != 3 || !std::ranges::all_of(sizes, in_range) ||
        sizes[0] + sizes[1] + sizes[2] != width) {
      return invalid("hidden sizes {} do not split {} columns into three parts", sizes, width);
    }
    TYKE_ASSIGN(plan.queries, split_heads("Q", {x[0], x[1], sizes[0]}, num_heads));
    TYKE_ASSIGN(plan.keys, split_heads("K", {x[0], x[1], sizes[1]}, num_heads));
    TYKE_ASSIGN(plan.values, split_heads("V", {x[0], x[1], sizes[2]}, num_heads));
    return plan.check();
  }
};

}  // namespace tyke::detail::inline TYKE_ISA
