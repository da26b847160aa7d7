#pragma once

#include <array>

#include "tyke/compute/gemm/gemm.hpp"
#include "tyke/core/operator.hpp"
#include "tyke/ops/contrib/projected_attention.hpp"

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
    read.ignore("rotary_embedding_dim");  // it means nothing without do_rotary
    for (const char* name : {"do_rotary", "past_present_share_buffer"}) {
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

  using Plan = detail::ProjectedAttention::Plan;

  Status plan(Planner& planner, Plan& plan) const {
    TYKE_TRY(detail::refuse_inputs(planner, 6, 7, "a shared cache buffer"));
    TYKE_TRY(attention().plan(planner, plan));
    return detail::check_score_bias(planner, 5, plan.scores());
  }

  template <class T>
  Status run(Context& context, const State& packed, const Plan& plan, In<T> input, In<T> weights,
             In<T> bias) const {
    const std::size_t rows = input.shape().count(0, 2);
    const std::size_t width = weights.shape().extent(1);
    TYKE_ASSIGN(const detail::Heads projected, detail::ProjectedAttention::projection(context, plan));
    detail::Matrix offsets = bias ? rows_of<T>(bias) : detail::Matrix{};
    offsets.row_stride = 0;
    TYKE_TRY(detail::gemm(context, {.rows = rows,
                                    .columns = width,
                                    .depth = input.shape().extent(2),
                                    .a = rows_of<T>(input),
                                    .b = packed ? packed : rows_of<T>(weights),
                                    .y = {projected.data, width},
                                    .epilogue = {.bias = offsets}}));

    return attention().run<T>(context, plan, projected, context.input(5));
  }

 private:
  template <class T>
  static detail::Matrix rows_of(const TensorView& tensor) {
    return {tensor.data, tensor.shape.extent(tensor.shape.rank() - 1), 1,
            detail::matrix_format_for<T>(tensor.type)};
  }

  detail::ProjectedAttention attention() const {
    return {num_heads, qkv_hidden_sizes, unidirectional, scale, mask_filter_value, 3, 4};
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
