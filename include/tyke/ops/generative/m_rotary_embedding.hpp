#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>

#include "tyke/compute/attention/rotary.hpp"
#include "tyke/core/operator.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// RotaryEmbedding in which a token has three positions, for time, height and width. Each pair of a head's
/// elements is turned by one of them.
struct com_microsoft_MRotaryEmbedding {
  static constexpr OpId id{"MRotaryEmbedding", "com.microsoft"};
  static constexpr Dispatch dispatch = Dispatch::blockwise;
  using Plan = detail::HeadShape;
  Dims mrope_section{};           ///< How many pairs follow each position.
  std::int64_t mrope_layout = 0;  ///< 0 if those lie in three runs, and 1 if they take turns.
  bool interleaved = false;
  std::int64_t num_heads = 0;
  std::int64_t rotary_embedding_dim = 0;
  float scale = 1;  ///< Of the cosines and sines.

  void attributes(AttributeReader& read) {
    read("mrope_section", mrope_section);
    read("mrope_layout", mrope_layout);
    read("interleaved", interleaved);
    read("num_heads", num_heads);
    read("rotary_embedding_dim", rotary_embedding_dim);
    read("scale", scale);
    read.ignore("is_packed_batching");  // it only lets a sequence be longer than the caches
  }

  Status plan(Planner& planner, Plan& plan) const {
    const Shape& x = planner.shape(0);
    TYKE_ASSIGN(plan, detail::split_heads("the input", x, x.rank() == 3 ? num_heads : 0));
    const std::int64_t width =
        rotary_embedding_dim != 0 ? rotary_embedding_dim : static_cast<std::int64_t>(plan.size);
    TYKE_TRY(detail::check_rotation(planner.shape(2), planner.shape(3), 2, width, plan.size));
    const auto in_range = [width](std::int64_t pairs) { return pairs >= 0 && pairs <= width; };
    if (mrope_section.size() != 3 || !std::ranges::all_of(mrope_section, in_range) ||
        mrope_section[0] + mrope_section[1] + mrope_section[2] != width / 2) {
      return invalid("mrope_section {} must be three numbers that add up to {}", mrope_section, width / 2);
    }
    if (mrope_layout != 0 && mrope_layout != 1)
      return invalid("mrope_layout is {}, but must be 0 or 1", mrope_layout);
    const Shape positions{3, x[0], static_cast<std::int64_t>(plan.length)};
    if (planner.shape(1) != positions)
      return invalid("position_ids has shape {}, but must have {}", planner.shape(1), positions);
    return planner.output(0, x);
  }

  template <class T>
  Status run(Context& context, const Plan& plan, In<T> input, In<int64> position_ids, In<T> cos_cache,
             In<T> sin_cache, Out<T> output) const {
    return rotate(context, position_ids.data(),
                  detail::rotation_of<T>(cos_cache, sin_cache, interleaved, nullptr),
                  detail::heads_of<T>(input, plan), detail::heads_of<T>(output, plan));
  }

 private:
  std::size_t position_of(std::size_t pair) const {
    const auto index = static_cast<std::int64_t>(pair);
    if (mrope_layout == 1) return index < 3 * mrope_section[pair % 3] ? pair % 3 : 0;
    return index < mrope_section[0] ? 0 : index < mrope_section[0] + mrope_section[1] ? 1 : 2;
  }

  /// Makes tables with a row for each token, and rotates by those.
  [[gnu::noinline]] Status rotate(Context& context, const int64* ids, detail::Rotation rotation,
                                  const detail::Heads& source, const detail::Heads& target) const {
    const std::size_t tokens = source.batches * source.length;
    const std::size_t pairs = rotation.cosines.size;
    TYKE_ASSIGN(const std::size_t* const rows,
                detail::rotary_positions(
                    context, {3, 1, tokens, 0}, rotation.cosines.with_rank(4),
                    [&](std::size_t kind, std::size_t token) { return ids[kind * tokens + token]; }));
    TYKE_ASSIGN(float* const buffer, context.scratch<float>(pairs));
    for (detail::Heads* const table : {&rotation.cosines, &rotation.sines}) {
      TYKE_ASSIGN(const detail::Heads mixed, detail::scratch_heads(context, {1, 1, tokens, pairs}));
      for (std::size_t i = 0; i < 3 * tokens; ++i) {
        const float* const angles = table->read(table->row(0, 0, rows[i]), buffer);
        auto* const row = static_cast<float*>(mixed.row(0, 0, i % tokens));
        for (std::size_t pair = 0; pair < pairs; ++pair) {
          if (position_of(pair) == i / tokens) row[pair] = scale * angles[pair];
        }
      }
      *table = mixed;
    }
    TYKE_ASSIGN(std::size_t* const in_order, context.scratch<std::size_t>(tokens));
    std::iota(in_order, in_order + tokens, std::size_t{0});
    rotation.positions = in_order;
    return detail::rotate_heads(context, rotation, source, target);
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
