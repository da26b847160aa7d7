#pragma once

#include "tyke/compute/attention/attention.hpp"
#include "tyke/core/operator.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// Y = Softmax(scale * Q K' + mask) V. An operand of rank 3 is [batch, length, heads * size], and one of rank
/// 4 is [batch, heads, length, size]. Y has Q's form. The Softmax is an optional second output.
struct tyke_Attention {
  static constexpr OpId id{"Attention", "tyke"};
  static constexpr Dispatch dispatch = Dispatch::blockwise;

  std::int64_t heads = 0;
  float scale = 1;

  void attributes(AttributeReader& read) {
    read("heads", heads);
    read("scale", scale);
  }

  using Plan = detail::AttentionShapes;

  Status plan(Planner& planner, Plan& plan) const {
    const auto split = [&](std::string_view name, const Shape& shape) {
      return detail::split_heads(name, shape, shape.rank() == 3 ? heads : 0);
    };
    TYKE_ASSIGN(plan.queries, split("Q", planner.shape(0)));
    TYKE_ASSIGN(plan.keys, split("K", planner.shape(1)));
    TYKE_ASSIGN(plan.values, split("V", planner.shape(2)));
    TYKE_TRY(plan.check());
    TYKE_TRY(detail::check_score_bias(planner, 3, plan.queries.with_size(plan.keys.length)));
    TYKE_TRY(planner.output(1, plan.queries.with_size(plan.keys.length).with_rank(4)));
    return planner.output(0, plan.output().with_rank(planner.shape(0).rank()));
  }

  template <class T>
  Status run(Context& context, const Plan& plan, In<T> q, In<T> k, In<T> v, In<T> mask, Out<T> y,
             Out<T> weights) const {
    using detail::heads_of;
    detail::AttentionProblem<detail::Compute<T>> problem{
        heads_of<T>(q, plan.queries), heads_of<T>(k, plan.keys), heads_of<T>(v, plan.values),
        heads_of<T>(y, plan.output()), scale};
    problem.scores = heads_of<T>(weights, plan.queries.with_size(plan.keys.length));
    problem.stage = detail::ScoreStage::normalized;
    TYKE_ASSIGN(problem.biases[0], detail::score_bias_of<T>(context, mask));
    return detail::attend<T>(context, problem);
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
