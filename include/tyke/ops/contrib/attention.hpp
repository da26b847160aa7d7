#pragma once

#include <array>

#include "tyke/compute/attention/attention.hpp"
#include "tyke/compute/gemm/gemm.hpp"
#include "tyke/core/operator.hpp"
#include "tyke/ops/contrib/attention_common.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// Self-attention with its input projection: one product gives the queries, keys and values side by side.
struct com_microsoft_Attention {
  static constexpr OpId id{"Attention", "com.microsoft"};
  static constexpr Dispatch dispatch = Dispatch::blockwise;

  std::int64_t num_heads = 0;
  std::span<const std::int64_t> qkv_hidden_sizes{};  ///< By default a third of the weights' columns each.
  bool unidirectional = false;
  float scale = 0;
  float mask_filter_value = -10000;

  void attributes(AttributeReader& read) {
    read("num_heads", num_heads);
    read("qkv_hidden_sizes", qkv_hidden_sizes);
    read("unidirectional", unidirectional);
    read("scale", scale);
    read("mask_filter_value", mask_filter_value);
    for (const char* name : {"do_rotary", "rotary_embedding_dim", "past_present_share_buffer"}) {
      detail::read_only_default(read, name, std::int64_t{0});
    }
  }

  using State = detail::Matrix;

  template <class T>
  static Status prepare(Preparer& preparer, State& packed) {
    const TensorView* const weights = preparer.constant(1);
    if (weights == nullptr || weights->shape.rank() != 2 || weights->size() == 0) return {};
    const auto pack = [&] {
      return detail::pack_matrix(preparer, rows_of<T>(*weights), weights->shape.extent(0),
                                 weights->shape.extent(1));
    };
    TYKE_ASSIGN(packed, preparer.pack_once({weights}, {}, pack));
    preparer.release(1);
    return {};
  }

  struct Plan : detail::AttentionShapes {
    std::size_t past;

    detail::HeadShape scores() const { return queries.with_size(past + keys.length); }
  };

  Status plan(Planner& planner, Plan& plan) const {
    TYKE_TRY(detail::refuse_inputs(planner, 6, 7, "a shared cache buffer"));
    TYKE_TRY(split_projection(planner, plan));
    const Shape& past = planner.shape(4);
    plan.past = past.rank() == 5 ? past.extent(3) : 0;
    if ((planner.has_input(4) || planner.has_output(1)) && plan.keys.size != plan.values.size) {
      return invalid("a cache needs keys and values of one size");
    }
    if (planner.has_input(4) && past != cache_shape(plan, plan.past)) {
      return invalid("past has shape {}, but must have {}", past, cache_shape(plan, plan.past));
    }
    if (planner.has_input(3)) TYKE_TRY(detail::padding_mask_shape(planner.shape(3), plan.scores()).status());
    TYKE_TRY(detail::check_score_bias(planner, 5, plan.scores()));
    TYKE_TRY(planner.output(0, plan.output().with_rank(3)));
    return planner.output(1, cache_shape(plan, plan.scores().size));
  }

  template <class T>
  Status run(Context& context, const State& packed, const Plan& plan, In<T> input, In<T> weights, In<T> bias,
             In<int32> mask_index, In<T> past, In<T> attention_bias, Out<T> output, Out<T> present) const {
    const std::size_t rows = input.shape().count(0, 2);
    const std::size_t width = weights.shape().extent(1);
    TYKE_ASSIGN(const detail::Heads projected,
                detail::scratch_heads(context, {plan.queries.batches, 1, plan.queries.length, width}));
    detail::Matrix offsets = bias ? rows_of<T>(bias) : detail::Matrix{};
    offsets.row_stride = 0;
    TYKE_TRY(detail::gemm(context, {.rows = rows,
                                    .columns = width,
                                    .depth = input.shape().extent(2),
                                    .a = rows_of<T>(input),
                                    .b = packed ? packed : rows_of<T>(weights),
                                    .y = {projected.data, width},
                                    .epilogue = {.bias = offsets}}));

    // A cache holds all the keys and then all the values.
    const auto half = [&](const TensorView& cache, std::size_t index, std::size_t length) {
      detail::Heads heads = detail::heads_of<T>(cache, plan.keys.with_length(length));
      if (cache) heads.data = heads.row(index * heads.batches, 0, 0);
      return heads;
    };
    const std::size_t hidden = plan.queries.heads * plan.queries.size;
    const auto extend = [&](std::size_t index, const detail::HeadShape& shape) {
      return detail::extend_cache(context, half(past, index, plan.past),
                                  projected.part((index + 1) * hidden, shape),
                                  half(present, index, plan.scores().size));
    };
    TYKE_ASSIGN(const detail::Heads keys, extend(0, plan.keys));
    TYKE_ASSIGN(const detail::Heads values, extend(1, plan.values));
    detail::AttentionProblem<float> problem{.queries = projected.part(0, plan.queries),
                                            .keys = keys,
                                            .values = values,
                                            .output = detail::heads_of<T>(output, plan.output()),
                                            .scale = detail::scale_or_default(scale),
                                            .causal = unidirectional,
                                            .extent = {static_cast<std::ptrdiff_t>(plan.past)}};
    TYKE_ASSIGN(problem.biases[0],
                detail::padding_bias(context, mask_index, plan.scores(), mask_filter_value));
    TYKE_ASSIGN(problem.biases[1], detail::score_bias_of<T>(context, attention_bias));
    return detail::attend<T>(context, problem);
  }

 private:
  template <class T>
  static detail::Matrix rows_of(const TensorView& tensor) {
    return {tensor.data, tensor.shape.extent(tensor.shape.rank() - 1), 1,
            detail::matrix_format_for<T>(tensor.type)};
  }

  static Shape cache_shape(const Plan& plan, std::size_t length) {
    Shape shape{2};
    shape.append(plan.keys.with_length(length).with_rank(4));
    return shape;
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
    const Dims sizes =
        qkv_hidden_sizes.empty() ? Dims{width / 3, width / 3, width / 3} : Dims(qkv_hidden_sizes);
    const auto in_range = [width](std::int64_t size) { return size > 0 && size <= width; };
    if (sizes.size() != 3 || !std::ranges::all_of(sizes, in_range) ||
        sizes[0] + sizes[1] + sizes[2] != width) {
      return invalid("hidden sizes {} do not split {} columns into three parts", sizes, width);
    }
    TYKE_ASSIGN(plan.queries, detail::split_heads("Q", {x[0], x[1], sizes[0]}, num_heads));
    TYKE_ASSIGN(plan.keys, detail::split_heads("K", {x[0], x[1], sizes[1]}, num_heads));
    TYKE_ASSIGN(plan.values, detail::split_heads("V", {x[0], x[1], sizes[2]}, num_heads));
    return plan.check();
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
