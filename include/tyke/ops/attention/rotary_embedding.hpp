#pragma once

#include "tyke/compute/attention/rotary.hpp"
#include "tyke/core/operator.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// Turns pairs of each head's elements by angles looked up by position, or given for each token.
struct RotaryEmbedding {
  static constexpr OpId id{"RotaryEmbedding"};
  static constexpr Dispatch dispatch = Dispatch::blockwise;

  bool interleaved = false;
  std::int64_t num_heads = 0;
  std::int64_t rotary_embedding_dim = 0;

  void attributes(AttributeReader& read) {
    read("interleaved", interleaved);
    read("num_heads", num_heads);
    read("rotary_embedding_dim", rotary_embedding_dim);
  }

  using Plan = detail::HeadShape;

  Status plan(Planner& planner, Plan& plan) const {
    const Shape& x = planner.shape(0);
    TYKE_ASSIGN(plan, detail::split_heads("X", x, x.rank() == 3 ? num_heads : 0));
    const bool indexed = planner.has_input(3);
    const std::int64_t width =
        rotary_embedding_dim != 0 ? rotary_embedding_dim : static_cast<std::int64_t>(plan.size);
    TYKE_TRY(detail::check_rotation(planner.shape(1), planner.shape(2), indexed ? 2 : 3, width, plan.size));
    const Shape given = indexed ? planner.shape(3) : Shape(planner.shape(1).axes(0, 2));
    const Shape tokens(plan.with_rank(3).axes(0, 2));
    if (given.rank() != 2 || !detail::broadcasts_to(given, tokens)) {
      return invalid("angles are given for {} tokens, but X has {}", given, tokens);
    }
    return planner.output(0, x);
  }

  template <class T>
  Status run(Context& context, const Plan& plan, In<T> x, In<T> cos_cache, In<T> sin_cache,
             In<int64> position_ids, Out<T> y) const {
    const Shape& given = position_ids ? position_ids.shape() : cos_cache.shape();
    const auto position = [&](std::size_t batch, std::size_t token) {
      const std::size_t index = (given[0] == 1 ? 0 : batch) * given.extent(1) + (given[1] == 1 ? 0 : token);
      return position_ids ? position_ids[index] : static_cast<std::int64_t>(index);
    };
    TYKE_ASSIGN(const std::size_t* const positions,
                detail::rotary_positions(context, plan, cos_cache.shape(), position));
    return detail::rotate_heads(context, detail::rotation_of<T>(cos_cache, sin_cache, interleaved, positions),
                                detail::heads_of<T>(x, plan), detail::heads_of<T>(y, plan));
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
