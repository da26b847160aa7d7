#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>

#include "tyke/compute/gemm/gemm.hpp"
#include "tyke/compute/math/row.hpp"
#include "tyke/core/operator.hpp"
#include "tyke/ops/generative/top_scores.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// DeepSeek's router. An expert's weight is the sigmoid of its logit, and its score that plus a bias. The
/// first output has the logarithms of the weights of the best experts within the best groups, and a sentinel
/// for the others. In its place the second and third outputs may have all scores and all weights.
struct com_microsoft_MoEGroupRouter {
  static constexpr OpId id{"MoEGroupRouter", "com.microsoft"};
  std::int64_t top_k = 0;
  std::int64_t n_group = 1;
  std::int64_t topk_group = 1;
  std::int64_t group_topk = 2;  ///< A group's score is the sum of so many of its best.
  float router_sentinel = -10000;

  void attributes(AttributeReader& read) {
    read("top_k", top_k);
    read("n_group", n_group);
    read("topk_group", topk_group);
    read("group_topk", group_topk);
    read("router_sentinel", router_sentinel);
  }

  Status plan(Planner& planner) const {
    const Shape& x = planner.shape(0);
    const Shape& bias = planner.shape(1);
    if (x.rank() == 0 || bias.rank() != 1)
      return invalid("logits {} and expert_bias {} need a last axis, and one axis", x, bias);
    if (planner.has_input(2) ? planner.shape(2) != Shape{bias[0], x.back()} : x.back() != bias[0])
      return invalid("an input of shape {} does not give logits for {} experts", x, bias[0]);
    if (n_group < 1 || bias[0] % n_group != 0 || topk_group < 1 || topk_group > n_group || group_topk < 1 ||
        top_k < 1 || top_k > bias[0] / n_group * topk_group) {
      return invalid("cannot pick {} of {} experts from {} of {} groups", top_k, bias[0], topk_group,
                     n_group);
    }
    if (planner.has_output(1) != planner.has_output(2) || planner.has_output(0) == planner.has_output(1) ||
        (planner.has_output(1) && n_group != 1))
      return invalid(
          "the outputs are either router_probs, or with one group selection_scores and router_weights");
    for (std::size_t output = 0; output < 3; ++output)
      TYKE_TRY(planner.output(output, {static_cast<std::int64_t>(x.count(0, x.rank() - 1)), bias[0]}));
    return {};
  }

  Status run(Context& context, In<float> x, In<float> bias, In<float> projection, Out<float> logarithms,
             Out<float> all_scores, Out<float> all_weights) const {
    const Out<float> weights = logarithms ? logarithms : all_weights;
    const std::size_t experts = bias.size();
    if (projection) {
      const std::size_t depth = projection.shape().extent(1);
      TYKE_TRY(detail::gemm(context, {weights.shape().extent(0),
                                      experts,
                                      depth,
                                      {x.data(), depth},
                                      {projection.data(), 1, depth},
                                      {weights.data(), experts}}));
    }
    detail::transform_row(
        weights.data(), weights.size(), [](auto logit) { return detail::math::sigmoid(logit); },
        projection ? weights.data() : x.data());
    TYKE_ASSIGN(float* const buffer, context.scratch<float>(2 * experts));
    TYKE_ASSIGN(std::int64_t* const order, context.scratch<std::int64_t>(experts));
    for (std::size_t first = 0; first < weights.size(); first += experts) {
      float* const scores = all_scores ? all_scores.data() + first : buffer;
      for (std::size_t i = 0; i < experts; ++i) scores[i] = weights[first + i] + bias[i];
      if (logarithms) choose(scores, experts, weights.data() + first, buffer + experts, order);
    }
    return {};
  }

 private:
  /// Turns one token's weights into its result. `scores` are overwritten.
  void choose(float* scores, std::size_t experts, float* weights, float* totals, std::int64_t* order) const {
    const auto groups = static_cast<std::size_t>(n_group);
    const std::size_t size = experts / groups;
    const auto summed = static_cast<std::size_t>(std::min(group_topk, static_cast<std::int64_t>(size)));
    for (std::size_t group = 0; group < groups; ++group) {
      const float* const members = scores + group * size;
      detail::rank_scores(members, size, summed, order);
      totals[group] = 0;
      for (std::size_t i = 0; i < summed; ++i) totals[group] += members[order[i]];
    }
    detail::rank_scores(totals, groups, static_cast<std::size_t>(topk_group), order);
    for (auto place = static_cast<std::size_t>(topk_group); place < groups; ++place)
      std::fill_n(scores + static_cast<std::size_t>(order[place]) * size, size, detail::math::bottom<float>);
    const auto chosen = static_cast<std::size_t>(top_k);
    detail::rank_scores(scores, experts, chosen, order);
    for (std::size_t place = 0; place < experts; ++place) {
      float& weight = weights[order[place]];
      weight = place < chosen ? std::log(std::max(weight, 1e-20F)) : router_sentinel;
    }
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
