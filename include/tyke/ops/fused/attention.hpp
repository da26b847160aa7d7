#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <string_view>

#include "tyke/compute/attention/attention.hpp"
#include "tyke/compute/attention/formula.hpp"
#include "tyke/core/operator.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// Y = Softmax(formula(scale * Q K') + mask) V, where everything broadcasts as in MatMul and Add. An operand
/// is [batch, heads, length, size], and may lack the first axes. The Softmax is an optional second output.
struct tyke_Attention {
  static constexpr OpId id{"Attention", "tyke"};
  static constexpr Dispatch dispatch = Dispatch::blockwise;

  /// If given, an operand of rank 3 is [batch, length, heads * size]. So is Y if Q is, unless it has a perm.
  std::int64_t heads = 0;
  float scale = 1;
  /// Q, K and V are first transposed by these, and Y afterwards. Only K's last axis may move.
  std::array<std::span<const std::int64_t>, 4> perms{};
  /// Each head of K and V stands for this many neighbouring ones.
  std::int64_t repeats = 1;
  /// Its inputs are the node's after the mask.
  detail::ScoreFormula formula{};
  /// If given, the formula sees the scores with these axes in place of batch and heads, and cannot widen
  /// them. The first is -1, and deduced.
  std::span<const std::int64_t> stack{};
  /// Whether weights that are NaN become zeros.
  bool nan_to_zero = false;

  void attributes(AttributeReader& read) {
    read("heads", heads);
    read("scale", scale);
    read("q_perm", perms[0]);
    read("k_perm", perms[1]);
    read("v_perm", perms[2]);
    read("y_perm", perms[3]);
    read("repeats", repeats);
    read("stack", stack);
    read("nan_to_zero", nan_to_zero);
    std::span<const std::string_view> steps;
    read("formula", steps);
    const Result<detail::ScoreFormula> parsed = detail::parse_score_formula(steps);
    if (parsed.ok()) formula = *parsed;
    read.reject(parsed.status());
    if (repeats < 1) read.reject(invalid("repeats is {}, but must be positive", repeats));
  }

  struct Plan {
    detail::HeadShape scores;
    detail::HeadShape output;  ///< V may widen the batch and heads further.
  };

  Status plan(Planner& planner, Plan& plan) const {
    TYKE_ASSIGN(const detail::Heads q, layout_of(0, planner.shape(0)));
    TYKE_ASSIGN(const detail::Heads k, layout_of(1, planner.shape(1)));
    TYKE_ASSIGN(const detail::Heads v, layout_of(2, planner.shape(2)));
    const auto misfit = [&] {
      return invalid("queries {}, keys {} and values {} do not fit together, as [batch, heads, length, size]",
                     q.with_rank(4), k.with_rank(4), v.with_rank(4));
    };
    plan.scores = q.with_size(k.length);
    if (q.size != k.size || !meet(plan.scores, k)) return misfit();
    const std::size_t rank = heads != 0 ? 4 : std::max(planner.shape(0).rank(), planner.shape(1).rank());
    TYKE_TRY(apply_masks(planner, rank, plan.scores));
    plan.output = plan.scores.with_size(v.size);
    if (v.length != plan.scores.size || !meet(plan.output, v)) return misfit();
    TYKE_TRY(planner.output(1, last_axes(plan.scores, rank)));

    if (heads != 0 && perms[3].empty())
      return planner.output(0, plan.output.with_rank(planner.shape(0).rank()));
    const Shape mixed = last_axes(plan.output, std::max(rank, planner.shape(2).rank()));
    TYKE_TRY(check_perm(3, mixed));
    Shape y = mixed;
    for (std::size_t axis = 0; axis < perms[3].size(); ++axis)
      y[axis] = mixed[static_cast<std::size_t>(perms[3][axis])];
    return planner.output(0, y);
  }

  template <class T>
  Status run(Context& context, const Plan& plan, In<T> q, In<T> k, In<T> v, In<T> mask, Out<T> y,
             Out<T> weights) const {
    using Real = detail::Compute<T>;
    const detail::Codec* const codec = detail::codec_for<T>(q.type());
    detail::AttentionProblem<Real> problem{view_of(0, q, codec), view_of_cache(context, 1, k, codec),
                                           view_of_cache(context, 2, v, codec),
                                           view_of(3, y, codec, plan.output.heads), scale};
    if (nan_to_zero) problem.undefined_rows = detail::UndefinedRows::zero_weights;
    problem.stage = detail::ScoreStage::normalized;
    TYKE_ASSIGN(problem.biases[1], detail::score_bias_of<T>(context, mask));

    detail::FormulaEvaluator<Real> evaluator(plan.scores, stacked(plan.scores), q.type(), codec);
    detail::ScoreEditor<Real> editor{evaluator, 0};
    if (!formula.empty()) {
      TYKE_TRY(evaluator.bind(context, formula, first_term));
      editor.workspace_size = evaluator.workspace_size();
      problem.biases[0] = evaluator.as_bias();
      if (problem.biases[0].data == nullptr) problem.editor = &editor;
    }

    if (weights) problem.scores = detail::dense_heads(weights.view().data, q.type(), codec, plan.scores, 4);
    if (weights && (plan.scores.batches != plan.output.batches || plan.scores.heads != plan.output.heads)) {
      // Several of Y's matrices share their weights, so those get a pass of their own.
      detail::AttentionProblem<Real> only_weights = problem;
      only_weights.values = problem.keys;
      only_weights.values.size = only_weights.output.size = 0;
      TYKE_TRY(attend<T>(context, only_weights, plan.scores, plan.scores.size));
      problem.scores = {};
    }
    return attend<T>(context, problem, plan.output, plan.scores.size);
  }

 private:
  static constexpr std::size_t mask_input = 3;
  static constexpr std::size_t first_term = 4;
  static constexpr const char* operand_names[]{"Q", "K", "V", "Y"};

  static Shape last_axes(const detail::HeadShape& shape, std::size_t rank) {
    return Shape(shape.with_rank(4).axes(4 - rank));
  }

  Status check_perm(std::size_t operand, const Shape& shape) const {
    const std::span<const std::int64_t> perm = perms[operand];
    constexpr std::array<std::int64_t, 4> axes{0, 1, 2, 3};
    if (perm.empty() ||
        (perm.size() == shape.rank() && std::is_permutation(perm.begin(), perm.end(), axes.begin()) &&
         (operand == 1 || perm.back() == axes[perm.size() - 1]))) {
      return {};
    }
    return invalid("{} of shape {} cannot be transposed by {}", operand_names[operand], shape, perm);
  }

  /// The extents and strides of Q, K, V or Y (operands 0 to 3). A packed Y has `packed_heads` heads.
  Result<detail::Heads> layout_of(std::size_t operand, const Shape& shape,
                                  std::size_t packed_heads = 0) const {
    const std::size_t rank = shape.rank();
    const std::span<const std::int64_t> perm = perms[operand];
    detail::Heads layout;
    if (heads != 0 && rank != 4) {
      if (!perm.empty()) return invalid("{} has a perm, so it needs 4 axes", operand_names[operand]);
      const std::int64_t count =
          operand == 3 ? static_cast<std::int64_t>(std::max<std::size_t>(packed_heads, 1)) : heads;
      TYKE_ASSIGN(const detail::HeadShape split, detail::split_heads(operand_names[operand], shape, count));
      layout = detail::dense_heads(nullptr, ElementType::undefined, nullptr, split, 3);
    } else {
      if (rank < 2 || rank > 4)
        return invalid("{} has shape {}, but needs 2 to 4 axes", operand_names[operand], shape);
      TYKE_TRY(check_perm(operand, shape));
      std::array<std::size_t, 4> extents{1, 1, 1, 1};
      std::array<std::size_t, 4> strides{};
      for (std::size_t axis = 0; axis < rank; ++axis) {
        const std::size_t moved = perm.empty() ? axis : static_cast<std::size_t>(perm[axis]);
        // Y is stored after its Transpose, and the others before theirs.
        const std::size_t stored = operand == 3 ? axis : moved;
        const std::size_t seen = (operand == 3 ? moved : axis) + 4 - rank;
        extents[seen] = shape.extent(stored);
        strides[seen] = shape.count(stored + 1);
      }
      layout = {{extents[0], extents[1], extents[2], extents[3]},
                nullptr,
                ElementType::undefined,
                nullptr,
                0,
                strides[0],
                strides[1],
                strides[2],
                strides[3]};
    }
    if (layout.batches == 1) layout.batch_stride = 0;
    if (layout.heads == 1) layout.head_stride = 0;
    return layout;
  }

  /// For a tensor that `plan` has accepted.
  detail::Heads view_of(std::size_t operand, const TensorView& tensor, const detail::Codec* codec,
                        std::size_t packed_heads = 0) const {
    detail::Heads view = *layout_of(operand, tensor.shape, packed_heads);
    view.data = tensor.data;
    view.type = tensor.type;
    view.codec = codec;
    view.element_bytes = bits_of(tensor.type) / 8;
    return view;
  }

  detail::Heads view_of_cache(const Context& context, std::size_t operand, const TensorView& tensor,
                              const detail::Codec* codec) const {
    TensorView in_memory = tensor;
    if (const std::size_t room = context.room_of(tensor))
      in_memory.shape[2] = static_cast<std::int64_t>(room);
    detail::Heads view = view_of(operand, in_memory, codec);
    static_cast<detail::HeadShape&>(view) = *layout_of(operand, tensor.shape);
    return view;
  }

  /// Broadcasts the batch and heads of `shape` with those of the keys or values. False if they do not fit.
  bool meet(detail::HeadShape& shape, const detail::HeadShape& other) const {
    const auto broadcast = [](std::size_t& mine, std::size_t theirs) {
      if (mine == 1) mine = theirs;
      return theirs == 1 || theirs == mine;
    };
    std::size_t repeated = 0;
    return !__builtin_mul_overflow(other.heads, repeats, &repeated) && broadcast(shape.heads, repeated) &&
           broadcast(shape.batches, other.batches);
  }

  /// The scores' shape as the formula sees it. It has no axes if `stack` does not fit.
  Shape stacked(const detail::HeadShape& scores) const {
    const Shape plain = scores.with_rank(4);
    if (stack.empty()) return plain;
    if (stack.size() + 2 > detail::formula_rank || stack[0] != -1) return {};
    Shape shape(stack);
    shape[0] = static_cast<std::int64_t>(plain.count(0, 2));
    for (const std::int64_t extent : stack.subspan(1)) {
      if (extent <= 0 || shape[0] % extent != 0) return {};
      shape[0] /= extent;
    }
    shape.append(plain.axes(2));
    return shape;
  }

  /// Widens the scores, which have `rank` axes, as the formula and the mask do.
  Status apply_masks(Planner& planner, std::size_t rank, detail::HeadShape& scores) const {
    const Shape seen = stack.empty() ? last_axes(scores, rank) : stacked(scores);
    if (seen.empty())
      return invalid("scores of shape {} cannot be stacked as {}", scores.with_rank(4), stack);
    TYKE_ASSIGN(Shape shape, detail::formula_shape(formula, planner, first_term, seen));
    if (!stack.empty()) {
      if (shape != seen) return invalid("a mask widens stacked scores from {} to {}", seen, shape);
      return detail::check_score_bias(planner, mask_input, scores);
    }
    const Shape& mask = planner.shape(mask_input);
    if (mask.rank() > rank)
      return invalid("a mask of shape {} has more axes than the scores, {}", mask, shape);
    TYKE_ASSIGN(shape, detail::broadcast_shapes(shape, mask));
    scores = {rank > 3 ? shape.extent(0) : 1, rank > 2 ? shape.extent(rank - 3) : 1, shape.extent(rank - 2),
              shape.extent(rank - 1)};
    return {};
  }

  /// Solves the problem with its operands broadcast to the batch, heads and queries of `shape`.
  template <class T>
  static Status attend(Context& context, detail::AttentionProblem<detail::Compute<T>>& problem,
                       const detail::HeadShape& shape, std::size_t keys) {
    const auto stretch = [&](detail::Heads& operand, std::size_t head_count, std::size_t length) {
      if (operand.length != length) operand.row_stride = 0;
      static_cast<detail::HeadShape&>(operand) = {shape.batches, head_count, length, operand.size};
    };
    const std::size_t key_heads = std::max(problem.keys.heads, problem.values.heads);
    stretch(problem.queries, shape.heads, shape.length);
    stretch(problem.keys, key_heads, keys);
    stretch(problem.values, key_heads, keys);
    return detail::attend<T>(context, problem);
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
