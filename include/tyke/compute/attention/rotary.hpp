#pragma once

// Rotary position embedding: pairs of a head's elements are turned by angles that depend on the position.

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "tyke/compute/attention/heads.hpp"
#include "tyke/compute/math/row.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// Tables with a row for each position and a column for each pair. Elements past the pairs are copied.
struct Rotation {
  Heads cosines;
  Heads sines;
  bool interleaved;              ///< A pair is two neighbours, not an element from each half.
  const std::size_t* positions;  ///< For each batch entry and token, a row of the tables.
};

/// Fails unless two tables of rank `rank` have one shape, with a column for each pair of `width` elements.
[[gnu::noinline]] inline Status check_rotation(const Shape& cosines, const Shape& sines, std::size_t rank,
                                               std::int64_t width, std::size_t head_size) {
  if (width < 0 || width % 2 != 0 || static_cast<std::size_t>(width) > head_size) {
    return invalid("cannot rotate {} elements, in pairs, of heads of size {}", width, head_size);
  }
  if (cosines == sines && cosines.rank() == rank && cosines.back() == width / 2) return {};
  return invalid("the cosine and sine caches have shapes {} and {}, but need {} axes, the last of {}",
                 cosines, sines, rank, width / 2);
}

/// Positions for the tokens of `shape`, each `position(batch, token)` and checked against the table's rows.
[[gnu::noinline]] inline Result<const std::size_t*> rotary_positions(
    Context& context, const HeadShape& shape, const Shape& table,
    FunctionRef<std::int64_t(std::size_t batch, std::size_t token)> position) {
  const std::size_t rows = table.count(0, table.rank() - 1);
  TYKE_ASSIGN(std::size_t* const positions, context.scratch<std::size_t>(shape.batches * shape.length));
  for (std::size_t i = 0; i < shape.batches * shape.length; ++i) {
    const std::int64_t given = position(i / shape.length, i % shape.length);
    positions[i] = static_cast<std::size_t>(given);
    if (given < 0 || positions[i] >= rows) {
      return fail(Code::run_failed, "position {} is outside the {} rows of the cosine and sine caches", given,
                  rows);
    }
  }
  return positions;
}

/// For a `blockwise` kernel on T.
template <class T>
Rotation rotation_of(const TensorView& cosines, const TensorView& sines, bool interleaved,
                     const std::size_t* positions) {
  const std::size_t last = cosines.shape.rank() - 1;
  const HeadShape table{1, 1, cosines.shape.count(0, last), cosines.shape.extent(last)};
  return {heads_of<T>(cosines, table), heads_of<T>(sines, table), interleaved, positions};
}

inline void rotate_pairs(const float* x, const float* cosines, const float* sines, std::size_t pairs,
                         bool interleaved, float* y) {
  const auto real = [](auto a, auto b, auto cosine, auto sine) { return a * cosine - b * sine; };
  const auto imaginary = [](auto a, auto b, auto cosine, auto sine) { return a * sine + b * cosine; };
  if (!interleaved) {
    transform_row(y, pairs, real, x, x + pairs, cosines, sines);
    transform_row(y + pairs, pairs, imaginary, x, x + pairs, cosines, sines);
    return;
  }
  for (std::size_t i = 0; i < pairs; ++i) {
    y[2 * i] = real(x[2 * i], x[2 * i + 1], cosines[i], sines[i]);
    y[2 * i + 1] = imaginary(x[2 * i], x[2 * i + 1], cosines[i], sines[i]);
  }
}

/// `source` and `target` have one shape, and do not overlap.
[[gnu::noinline]] inline Status rotate_heads(Context& context, const Rotation& rotation, const Heads& source,
                                             const Heads& target) {
  const auto scope = context.scratch_scope();
  const std::size_t size = source.size;
  const std::size_t pairs = rotation.cosines.size;
  const std::size_t stride = round_up(3 * size, buffer_alignment);
  TYKE_ASSIGN(float* const buffers, context.scratch<float>(stride * context.concurrency()));
  const auto rotate_tokens = [&](std::size_t begin, std::size_t end, std::size_t worker) {
    float* const buffer = buffers + stride * worker;
    for (std::size_t i = begin; i < end; ++i) {
      const std::size_t batch = i / source.length;
      const std::size_t token = i % source.length;
      const auto angles = [&](const Heads& table, float* widened) {
        return table.read(table.row(0, 0, rotation.positions[i]), widened);
      };
      const float* const cosines = angles(rotation.cosines, buffer + 2 * size);
      const float* const sines = angles(rotation.sines, buffer + 2 * size + pairs);
      for (std::size_t head = 0; head < source.heads; ++head) {
        const float* const x = source.read(source.row(batch, head, token), buffer);
        void* const stored = target.row(batch, head, token);
        float* const y = target.draft(stored, buffer + size);
        rotate_pairs(x, cosines, sines, pairs, rotation.interleaved, y);
        std::copy(x + 2 * pairs, x + size, y + 2 * pairs);
        target.write(y, stored);
      }
    }
  };
  context.parallel_for(source.batches * source.length, source.heads * size, rotate_tokens);
  return {};
}

}  // namespace tyke::detail::inline TYKE_ISA
