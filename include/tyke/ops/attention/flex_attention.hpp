#pragma once

#include <optional>

#include "tyke/compute/attention/attention.hpp"
#include "tyke/compute/convert/operands.hpp"
#include "tyke/compute/gemm/gemm.hpp"
#include "tyke/compute/gemm/generic.hpp"
#include "tyke/core/operator.hpp"
#include "tyke/core/value_host.hpp"
#include "tyke/ops/attention/softmax_precision.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// Attention with a subgraph that edits the scores and one that edits the probabilities. Each sees the whole
/// tensor, so only a node with neither avoids storing it.
struct ai_onnx_preview_FlexAttention {
  static constexpr OpId id{"FlexAttention", "ai.onnx.preview"};
  static constexpr Dispatch dispatch = Dispatch::blockwise;

  std::optional<float> scale{};
  ElementType softmax_precision = ElementType::undefined;  ///< The type that the subgraphs take and give.
  const Subgraph* score_mod = nullptr;
  const Subgraph* prob_mod = nullptr;

  void attributes(AttributeReader& read) {
    read("scale", scale);
    detail::read_softmax_precision(read, softmax_precision);
    read("score_mod", score_mod);
    read("prob_mod", prob_mod);
    for (const Subgraph* modifier : {score_mod, prob_mod}) {
      if (modifier != nullptr && (modifier->input_count != 1 || modifier->outputs.size() != 1)) {
        read.reject(invalid("score_mod and prob_mod must each have one input and one output"));
      }
    }
  }

  using Plan = detail::AttentionShapes;

  static Status plan(Planner& planner, Plan& plan) {
    for (std::size_t input = 0; input < 3; ++input) {
      if (planner.shape(input).rank() != 4)
        return invalid("input {} has shape {}, but needs 4 axes", input, planner.shape(input));
    }
    TYKE_ASSIGN(plan.queries, detail::split_heads("Q", planner.shape(0), 0));
    TYKE_ASSIGN(plan.keys, detail::split_heads("K", planner.shape(1), 0));
    TYKE_ASSIGN(plan.values, detail::split_heads("V", planner.shape(2), 0));
    TYKE_TRY(plan.check());
    return planner.output(0, plan.output().with_rank(4));
  }

  template <class T>
  Status run(Context& context, const Plan& plan, In<T> q, In<T> k, In<T> v, Out<T> y) const {
    using Real = detail::Compute<T>;
    using detail::heads_of;
    detail::AttentionProblem<Real> problem{heads_of<T>(q, plan.queries), heads_of<T>(k, plan.keys),
                                           heads_of<T>(v, plan.values), heads_of<T>(y, plan.output()), scale};
    if (score_mod == nullptr && prob_mod == nullptr) return detail::attend<T>(context, problem);

    const std::size_t keys = plan.keys.length;
    TYKE_ASSIGN(problem.scores,
                detail::scratch_heads(context, plan.queries.with_size(keys), element_type_of<Real>));
    problem.values.size = problem.output.size = 0;
    TYKE_TRY(detail::attend<T>(context, problem));
    const TensorView scores{problem.scores.type, problem.scores.with_rank(4), problem.scores.data};
    TYKE_TRY(modify(context, score_mod, scores));
    Real* const weights = static_cast<Real*>(scores.data);
    context.parallel_for(scores.shape.count(0, 3), 4 * keys,
                         [&](std::size_t begin, std::size_t end, std::size_t) {
                           for (std::size_t row = begin; row < end; ++row)
                             detail::softmax_row(weights + row * keys, weights + row * keys, keys);
                         });
    TYKE_TRY(modify(context, prob_mod, scores));
    return weigh_values(context, plan, weights, v, y);
  }

 private:
  /// Replaces `scores` with the subgraph's result on them.
  Status modify(Context& context, const Subgraph* modifier, const TensorView& scores) const {
    if (modifier == nullptr) return {};
    const ElementType type = softmax_precision != ElementType::undefined ? softmax_precision : scores.type;
    TYKE_ASSIGN(ValueHost* const host, context.values());
    TYKE_ASSIGN(Tensor given, host->make_tensor(type, scores.shape));
    detail::convert(scores.type, scores.data, 0, type, given.data(), 0, scores.size());
    const Value input(std::move(given));
    Value output;
    TYKE_TRY(host->run_subgraph(*modifier, {&input, 1}, {&output, 1}));
    const Tensor& result = output.tensor();
    if (output.kind() != Value::Kind::tensor || result.type() != type || result.shape() != scores.shape) {
      return invalid("a modifier turned {} {} into {} {}, but must keep both", type, scores.shape,
                     result.type(), result.shape());
    }
    detail::convert(type, result.data(), 0, scores.type, scores.data, 0, scores.size());
    return {};
  }

  /// y = weights v, with one product for each head of the values.
  template <class Real>
  static Status weigh_values(Context& context, const Plan& plan, const Real* weights, const TensorView& v,
                             const TensorView& y) {
    TYKE_ASSIGN(const Real* const values, detail::read_as<Real>(context, v));
    TYKE_ASSIGN(Real* const result, detail::write_as<Real>(context, y));
    const std::size_t count = plan.values.batches * plan.values.heads;
    const std::size_t rows = plan.queries.heads / plan.values.heads * plan.queries.length;
    const std::size_t depth = plan.values.length;
    const std::size_t columns = plan.values.size;
    const auto select = [&](std::size_t head, auto& product) {
      product.a = {weights + head * rows * depth, depth};
      product.b = {values + head * depth * columns, columns};
      product.y = {result + head * rows * columns};
    };
    if constexpr (std::is_same_v<Real, float>) {
      const detail::MatrixProduct first{
          rows, columns, depth, {weights, depth}, {values, columns}, {result, columns}};
      TYKE_TRY(
          detail::gemm_batch(context, first, count, [&](std::size_t head, detail::MatrixProduct& product) {
            select(head, product);
            product.y.row_stride = columns;
          }));
    } else {
      detail::gemm_generic_batch<Real>(
          context, {.rows = rows, .columns = columns, .depth = depth, .y_stride = columns}, count, select);
    }
    detail::write_back(result, y);
    return {};
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
