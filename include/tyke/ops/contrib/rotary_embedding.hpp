#pragma once

#include <algorithm>

#include "tyke/compute/attention/heads.hpp"
#include "tyke/compute/attention/rotary.hpp"
#include "tyke/core/operator.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// The standard's RotaryEmbedding, with other input positions. One position id alone is that of the first
/// token, and the caches give the head size where `num_heads` is left out.
struct com_microsoft_RotaryEmbedding {
  static constexpr OpId id{"RotaryEmbedding", "com.microsoft"};
  static constexpr Dispatch dispatch = Dispatch::blockwise;

  bool interleaved = false;
  std::int64_t num_heads = 0;
  std::int64_t rotary_embedding_dim = 0;

  void attributes(AttributeReader& read) {
    read("interleaved", interleaved);
    read("num_heads", num_heads);
    read("rotary_embedding_dim", rotary_embedding_dim);
    // In ONNX Runtime the first only lets a sequence be longer than the caches, and the second does nothing.
    read.ignore("is_packed_batching");
    read.ignore("scale");
  }

  using Plan = detail::HeadShape;

  Status plan(Planner& planner, Plan& plan) const {
    const Shape& x = planner.shape(0);
    const Shape& positions = planner.shape(1);
    const Shape& cosines = planner.shape(2);
    std::int64_t heads = x.rank() == 3 ? num_heads : 0;
    if (x.rank() == 3 && heads == 0 && rotary_embedding_dim == 0 && cosines.rank() == 2 && cosines[1] != 0) {
      heads = x[2] / (2 * cosines[1]);
    }
    TYKE_ASSIGN(plan, detail::split_heads("the input", x, heads));
    const std::int64_t width =
        rotary_embedding_dim != 0 ? rotary_embedding_dim : static_cast<std::int64_t>(plan.size);
    const auto in_use = [&](Shape cache) {
      if (cache.rank() == 2 && cache.extent(1) == plan.size / 2 && width > 0)
        cache[1] = std::min(cache[1], width / 2);
      return cache;
    };
    TYKE_TRY(detail::check_rotation(in_use(cosines), in_use(planner.shape(3)), 2, width, plan.size));
    const Shape tokens(plan.with_rank(3).axes(0, 2));
    if (positions != tokens && (positions.rank() > 1 || positions.count() != 1)) {
      return invalid("position_ids has shape {}, but must have {} or [1]", positions, tokens);
    }
    return planner.output(0, x);
  }

  template <class T>
  Status run(Context& context, const Plan& plan, In<T> input, In<int64> position_ids, In<T> cos_cache,
             In<T> sin_cache, Out<T> output) const {
    // The first token's position is checked before a later one could overflow.
    const auto position = [&](std::size_t batch, std::size_t token) {
      return position_ids.shape().rank() == 2 ? position_ids[batch * plan.length + token]
                                              : position_ids[0] + static_cast<std::int64_t>(token);
    };
    TYKE_ASSIGN(const std::size_t* const positions,
                detail::rotary_positions(context, plan, cos_cache.shape(), position));
    // Caches may be as wide as half a head although less is rotated. ONNX Runtime then reads them as if their
    // rows were narrow and followed each other without a gap.
    TensorView cosines = cos_cache;
    if (rotary_embedding_dim != 0) cosines.shape[1] = rotary_embedding_dim / 2;
    return detail::rotate_heads(context, detail::rotation_of<T>(cosines, sin_cache, interleaved, positions),
                                detail::heads_of<T>(input, plan), detail::heads_of<T>(output, plan));
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
