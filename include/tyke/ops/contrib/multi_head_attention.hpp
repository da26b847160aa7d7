#pragma once

#include <array>
#include <functional>

#include "tyke/compute/attention/attention.hpp"
#include "tyke/compute/convert/operands.hpp"
#include "tyke/core/operator.hpp"
#include "tyke/ops/contrib/attention_common.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// Attention on projected inputs, whose biases it adds. Keys and values may come packed in one input of shape
/// [batch, length, heads, 2, size], or with the queries in one of [batch, length, heads, 3, size].
struct com_microsoft_MultiHeadAttention {
  static constexpr OpId id{"MultiHeadAttention", "com.microsoft"};
  static constexpr Dispatch dispatch = Dispatch::blockwise;

  std::int64_t num_heads = 0;
  bool unidirectional = false;
  float scale = 0;
  float mask_filter_value = -10000;

  void attributes(AttributeReader& read) {
    read("num_heads", num_heads);
    read("unidirectional", unidirectional);
    read("scale", scale);
    read("mask_filter_value", mask_filter_value);
  }

  struct Plan : detail::AttentionShapes {
    std::size_t inputs;  ///< How many hold the queries, keys and values. The last has all that remain.
    std::size_t past;
    std::size_t old_room;  ///< The past cache's length. With `past_sequence_length`, only a part is in use.
    std::size_t new_room;

    detail::HeadShape scores() const { return queries.with_size(past + keys.length); }
  };

  Status plan(Planner& planner, Plan& plan) const {
    TYKE_TRY(detail::refuse_inputs(planner, 9, 10, "beam search"));
    if (planner.has_input(2) && !planner.has_input(1)) return invalid("value is given without key");
    plan.inputs = planner.has_input(2) ? 3 : planner.has_input(1) ? 2 : 1;
    TYKE_ASSIGN(plan.queries, split(planner, plan, 0));
    TYKE_ASSIGN(plan.keys, split(planner, plan, 1));
    TYKE_ASSIGN(plan.values, split(planner, plan, 2));
    TYKE_TRY(plan.check());
    const Shape bias{static_cast<std::int64_t>(plan.keys.heads * (2 * plan.keys.size + plan.values.size))};
    if (planner.has_input(3) && planner.shape(3) != bias) {
      return invalid("the bias has shape {}, but must have {}", planner.shape(3), bias);
    }
    TYKE_TRY(measure_cache(planner, plan));
    const detail::HeadShape scores = plan.scores();
    if (planner.has_input(4)) TYKE_TRY(detail::padding_mask_shape(planner.shape(4), scores).status());
    TYKE_TRY(detail::check_score_bias(planner, 5, scores));
    TYKE_TRY(planner.output(0, plan.output().with_rank(3)));
    const bool appends = plan.past == plan.old_room;
    TYKE_TRY(planner.extend(1, 6, plan.keys.with_length(plan.new_room).with_rank(4), appends));
    TYKE_TRY(planner.extend(2, 7, plan.values.with_length(plan.new_room).with_rank(4), appends));
    return planner.output(3, scores.with_rank(4));
  }

  template <class T>
  Status run(Context& context, const Plan& plan, In<T> /*query*/, In<T> /*key*/, In<T> /*value*/, In<T> bias,
             In<int32> key_padding_mask, In<T> attention_bias, Out<T> output, Out<T> /*present_key*/,
             Out<T> /*present_value*/, Out<> qk) const {
    using detail::heads_of;
    const std::array shapes{plan.queries, plan.keys, plan.values};
    TYKE_ASSIGN(const float* const offsets, detail::read_as<float>(context, bias));
    std::array<detail::Heads, 3> operands;
    for (std::size_t i = 0; i < 3; ++i) {
      const TensorView& source = context.input(std::min(i, plan.inputs - 1));
      operands[i] = heads_of<T>(source, shapes[i]);
      if (source.shape.rank() == 5) unpack(source.shape, i + 1 - plan.inputs, operands[i]);
      // Keys and values of rank 4 come from a cache, and have their biases already.
      if (bias && source.shape.rank() != 4) {
        TYKE_ASSIGN(operands[i],
                    add_bias(context, operands[i], offsets + i * plan.keys.heads * plan.keys.size));
      }
      if (i == 0) continue;
      const detail::Heads past =
          detail::cache_of<T>(context, context.input(5 + i), shapes[i].with_length(plan.old_room));
      const detail::Heads present =
          detail::cache_of<T>(context, context.output(i), shapes[i].with_length(plan.new_room));
      TYKE_ASSIGN(operands[i], detail::extend_cache(context, past, operands[i], present, plan.past));
    }
    detail::AttentionProblem<float> problem{operands[0], operands[1], operands[2],
                                            heads_of<T>(output, plan.output()),
                                            detail::scale_or_default(scale)};
    problem.causal = unidirectional && plan.queries.length > 1;
    problem.extent.first_query = static_cast<std::ptrdiff_t>(plan.past);
    TYKE_ASSIGN(problem.biases[0],
                detail::padding_bias(context, key_padding_mask, plan.scores(), mask_filter_value));
    TYKE_ASSIGN(problem.biases[1], detail::score_bias_of<T>(context, attention_bias));
    TYKE_ASSIGN(float* const scores, detail::write_as<float>(context, qk));
    if (qk) problem.scores = detail::dense_heads(scores, ElementType::float32, nullptr, plan.scores(), 4);
    problem.stage = detail::ScoreStage::masked;
    TYKE_TRY(detail::attend<T>(context, problem));
    detail::write_back(scores, qk);
    return {};
  }

 private:
  static Status measure_cache(Planner& planner, Plan& plan) {
    TYKE_ASSIGN(plan.old_room, detail::cached_length(planner, plan, 6));
    plan.past = plan.old_room;
    plan.new_room = plan.past + plan.keys.length;
    if (!planner.has_input(6) || !planner.has_input(8)) return {};
    TYKE_ASSIGN(const std::int64_t used, planner.integer(8));
    if (used < 0 || static_cast<std::size_t>(used) + plan.keys.length > plan.old_room) {
      return fail(Code::run_failed, "past_sequence_length {} and {} new tokens do not fit a cache of {}",
                  used, plan.keys.length, plan.old_room);
    }
    plan.past = static_cast<std::size_t>(used);
    plan.new_room = plan.old_room;
    return {};
  }

  /// The shape of the queries (operand 0), keys or values.
  Result<detail::HeadShape> split(const Planner& planner, const Plan& plan, std::size_t operand) const {
    constexpr const char* names[]{"query", "key", "value"};
    const std::size_t input = std::min(operand, plan.inputs - 1);
    const Shape& shape = planner.shape(input);
    const std::size_t packed = input + 1 == plan.inputs ? 4 - plan.inputs : 1;
    if (num_heads <= 0) return invalid("num_heads is {}, but must be positive", num_heads);
    if (packed == 1 && (input != 0 || shape.rank() == 3))
      return detail::split_heads(names[input], shape, num_heads);
    if (packed == 1 || shape.rank() != 5 || shape[2] != num_heads || shape.extent(3) != packed) {
      return invalid("{} has shape {}, which does not hold {} operands of {} heads", names[input], shape,
                     packed, num_heads);
    }
    return detail::HeadShape{shape.extent(0), shape.extent(2), shape.extent(1), shape.extent(4)};
  }

  /// Narrows `heads` to one of the operands in a packed input.
  static void unpack(const Shape& packed, std::size_t index, detail::Heads& heads) {
    heads.data = heads.element(index * heads.size);
    heads.batch_stride = packed.count(1);
    heads.row_stride = packed.count(2);
    heads.head_stride = packed.count(3);
  }

  static Result<detail::Heads> add_bias(Context& context, const detail::Heads& source, const float* bias) {
    TYKE_ASSIGN(const detail::Heads sums, detail::scratch_heads(context, source));
    const std::size_t elements = source.length * source.size;
    const auto add_heads = [&](std::size_t begin, std::size_t end, std::size_t /*worker*/) {
      for (std::size_t i = begin; i < end; ++i) {
        const std::size_t batch = i / source.heads;
        const std::size_t head = i % source.heads;
        for (std::size_t row = 0; row < source.length; ++row) {
          auto* const sum = static_cast<float*>(sums.row(batch, head, row));
          detail::transform_row(sum, source.size, std::plus{}, source.read(source.row(batch, head, row), sum),
                                bias + head * source.size);
        }
      }
    };
    context.parallel_for(elements != 0 ? source.batches * source.heads : 0, elements, add_heads);
    return sums;
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
