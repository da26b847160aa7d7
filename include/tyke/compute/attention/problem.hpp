#pragma once

// What an operator asks of the attention driver.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>

#include "tyke/compute/attention/heads.hpp"
#include "tyke/core/function_ref.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// Numbers to add to the scores, broadcast over [batch, head, query, key].
template <class Real>
struct ScoreBias {
  ScoreBias() = default;

  /// `shape` has at most four axes. `elements` is null if there is no such bias.
  ScoreBias(const Real* elements, const Shape& shape) : data(elements) {
    for (std::size_t axis = 0; axis < shape.rank(); ++axis) {
      strides[axis + 4 - shape.rank()] = shape[axis] == 1 ? 0 : shape.count(axis + 1);
    }
  }

  const Real* data = nullptr;
  std::array<std::size_t, 4> strides{};
};

/// Fails unless a tensor of this shape can be a `ScoreBias`.
inline Status check_score_bias(const Shape& shape, const HeadShape& scores) {
  if (broadcasts_to(shape, scores.with_rank(4))) return {};
  return invalid("a mask of shape {} does not broadcast to the scores, {}", shape, scores.with_rank(4));
}

inline Status check_score_bias(const Planner& planner, std::size_t input, const HeadShape& scores) {
  return planner.has_input(input) ? check_score_bias(planner.shape(input), scores) : Status();
}

/// An optional input of a `blockwise` kernel on T. All heads may read it, so it is widened whole.
template <class T>
Result<ScoreBias<Compute<T>>> score_bias_of([[maybe_unused]] Context& context, const TensorView& tensor) {
  using Bias = ScoreBias<Compute<T>>;
  if (!tensor) return Bias{};
  if constexpr (NarrowFloat<T>) {
    TYKE_ASSIGN(float* const widened, context.scratch<float>(tensor.size()));
    codec_for<T>(tensor.type)->widen(tensor.data, widened, tensor.size());
    return Bias(widened, tensor.shape);
  } else {
    return Bias(static_cast<const T*>(tensor.data), tensor.shape);
  }
}

/// Where the queries of one batch entry stand among its keys.
struct KeyExtent {
  std::ptrdiff_t first_query = 0;  ///< Its position. A query at a negative one comes before every key.
  std::size_t keys = std::numeric_limits<std::size_t>::max();  ///< Keys from here on are padding.
};

/// The steps from the product of queries and keys to the weights of the values. `visible` is as
/// `masked`, but has 0 for the keys that a query's position hides.
enum class ScoreStage : std::uint8_t { scaled, capped, masked, normalized, visible };

/// What becomes of a query for which Softmax gives NaN: one whose scores are all minus infinity, or include a
/// NaN or plus infinity.
enum class UndefinedRows : std::uint8_t {
  stay_nan,
  /// Zeros if the scores or the first bias are all minus infinity, as ONNX's Attention has it. Otherwise NaN.
  zero_if_masked,
  /// Its weights are zeros, as after Where(IsNaN(weights), 0, weights).
  zero_weights,
};

/// Some consecutive scores of one query.
template <class Real>
struct ScoreRun {
  std::size_t batch;
  std::size_t head;
  std::size_t query;
  std::size_t first_key;
  std::size_t count;
  Real* scores;
};

/// Changes scores in place. Each thread lends it `workspace_size` elements of its own.
template <class Real>
struct ScoreEditor {
  FunctionRef<void(const ScoreRun<Real>& run, Real* workspace)> edit;
  std::size_t workspace_size;
};

/// output = softmax(edit(cap(scale * queries keys')) + biases) values, over the keys that each query may see.
/// A query that may see none gives zeros.
template <class Real>
struct AttentionProblem {
  Heads queries;
  Heads keys;
  Heads values;
  Heads output;
  std::optional<float> scale{};  ///< By default, one over the root of the head size.
  float softcap = 0;             ///< If positive, cap(x) is softcap * tanh(x / softcap).
  std::array<ScoreBias<Real>, 2> biases{};
  const ScoreEditor<Real>* editor = nullptr;
  UndefinedRows undefined_rows = UndefinedRows::stay_nan;

  bool causal = false;  ///< A query sees no key past its own position.
  /// Of the keys up to its position a query sees the last `window`, and of those after it the first `ahead`.
  std::size_t window = std::numeric_limits<std::size_t>::max();
  std::size_t ahead = std::numeric_limits<std::size_t>::max();
  KeyExtent extent{};
  const KeyExtent* extents = nullptr;  ///< One for each batch entry, in place of `extent`.
  const Real* sinks = nullptr;  ///< For each query head, the score of a further key whose value is zero.

  /// If given, receives the scores of the first `scores.size` keys. No later key may be visible.
  Heads scores{};
  ScoreStage stage = ScoreStage::scaled;

  Real factor() const {
    return scale ? static_cast<Real>(*scale)
                 : 1 / std::sqrt(static_cast<Real>(std::max<std::size_t>(queries.size, 1)));
  }
};

}  // namespace tyke::detail::inline TYKE_ISA
