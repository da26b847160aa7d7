#pragma once

// What ONNX Runtime's attention operators share.

#include <algorithm>
#include <optional>
#include <string_view>

#include "tyke/compute/attention/problem.hpp"
#include "tyke/core/operator.hpp"
#include "tyke/ops/contrib/refusals.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// A `scale` attribute, in which 0 stands for the default.
inline std::optional<float> scale_or_default(float scale) {
  return scale != 0 ? std::optional(scale) : std::nullopt;
}

/// The shape, as a `ScoreBias`, of a mask of padded keys. It holds each entry's length, or each entry's end
/// and then each entry's start, or 0 for each hidden key as [batch, key] or [batch, query, key]. The lengths
/// may be followed by 2 * batch + 2 offsets, which only a GPU uses.
[[gnu::noinline]] inline Result<Shape> padding_mask_shape(const Shape& mask, const HeadShape& scores) {
  const Shape full = scores.with_rank(4);
  if (mask == Shape{full[0]} || mask == Shape{2 * full[0]} || mask == Shape{3 * full[0] + 2})
    return Shape{full[0], 1, 1, full[3]};
  if (mask.rank() == 2 || mask.rank() == 3) {
    const Shape shape{mask[0], 1, mask.rank() == 3 ? mask[1] : 1, mask.back()};
    TYKE_TRY(check_score_bias(shape, scores));
    return shape;
  }
  return fail(Code::unsupported, "a padding mask of shape {} is not handled for scores of shape {}", mask,
              full);
}

/// Adds `filter` to the scores of the keys that an optional mask hides.
[[gnu::noinline]] inline Result<ScoreBias<float>> padding_bias(Context& context, In<int32> mask,
                                                               const HeadShape& scores, float filter) {
  if (!mask) return ScoreBias<float>{};
  TYKE_ASSIGN(const Shape shape, padding_mask_shape(mask.shape(), scores));
  TYKE_ASSIGN(const std::size_t count, checked_count(shape));
  TYKE_ASSIGN(float* const terms, context.scratch<float>(count));
  if (mask.shape().rank() != 1) {
    std::transform(mask.data(), mask.data() + count, terms,
                   [filter](int32 seen) { return seen > 0 ? 0 : filter; });
    return ScoreBias<float>(terms, shape);
  }
  for (std::size_t batch = 0; batch < scores.batches; ++batch) {
    const int32 start = mask.size() == 2 * scores.batches ? mask[scores.batches + batch] : 0;
    for (std::int64_t key = 0; key < shape[3]; ++key) {
      terms[batch * scores.size + static_cast<std::size_t>(key)] =
          key >= start && key < mask[batch] ? 0 : filter;
    }
  }
  return ScoreBias<float>(terms, shape);
}

}  // namespace tyke::detail::inline TYKE_ISA
