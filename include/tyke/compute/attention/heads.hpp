#pragma once

// Queries, keys and values as strided views, so that no layout needs a transpose.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <type_traits>

#include "tyke/compute/convert/widen.hpp"
#include "tyke/core/context.hpp"
#include "tyke/core/planner.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// For each entry of a batch and each head, `length` rows of `size` elements.
struct HeadShape {
  std::size_t batches = 0;
  std::size_t heads = 0;
  std::size_t length = 0;
  std::size_t size = 0;

  /// [batch, heads, length, size] for rank 4, and [batch, length, heads * size] for rank 3.
  Shape with_rank(std::size_t rank) const {
    const auto extent = [](std::size_t value) { return static_cast<std::int64_t>(value); };
    if (rank == 4) return {extent(batches), extent(heads), extent(length), extent(size)};
    std::int64_t hidden = 0;
    if (__builtin_mul_overflow(heads, size, &hidden)) hidden = INT64_MAX;  // which no output may have
    return {extent(batches), extent(length), hidden};
  }
  HeadShape with_length(std::size_t rows) const { return {batches, heads, rows, size}; }
  HeadShape with_size(std::size_t elements) const { return {batches, heads, length, elements}; }
};

/// The inverse of `with_rank`. `heads` is the count that an attribute gives, or 0; only rank 3 needs it.
[[gnu::noinline]] inline Result<HeadShape> split_heads(std::string_view name, const Shape& shape,
                                                       std::int64_t heads) {
  if (shape.rank() == 4 && (heads == 0 || heads == shape[1])) {
    return HeadShape{shape.extent(0), shape.extent(1), shape.extent(2), shape.extent(3)};
  }
  if (shape.rank() != 3 && shape.rank() != 4)
    return invalid("{} has shape {}, but needs 3 or 4 axes", name, shape);
  if (shape.rank() == 4 || heads <= 0 || shape[2] % heads != 0) {
    return invalid("{} has shape {}, which cannot hold {} heads", name, shape, heads);
  }
  const auto count = static_cast<std::size_t>(heads);
  return HeadShape{shape.extent(0), count, shape.extent(1), shape.extent(2) / count};
}

/// The shapes of one attention. Each head of the keys and values serves a group of neighbouring query heads.
struct AttentionShapes {
  HeadShape queries;
  HeadShape keys;
  HeadShape values;

  HeadShape output() const { return queries.with_size(values.size); }

  [[gnu::noinline]] Status check() const {
    const bool grouped = keys.heads != 0 ? queries.heads % keys.heads == 0 : queries.heads == 0;
    if (grouped && keys.batches == queries.batches && keys.size == queries.size &&
        values.batches == keys.batches && values.heads == keys.heads && values.length == keys.length) {
      return {};
    }
    return invalid("queries {}, keys {} and values {} do not fit together, as [batch, heads, length, size]",
                   queries.with_rank(4), keys.with_rank(4), values.with_rank(4));
  }
};

/// The length of the past keys in input `first` and the past values after it; 0 if both are omitted.
[[gnu::noinline]] inline Result<std::size_t> cached_length(const Planner& planner,
                                                           const AttentionShapes& shapes, std::size_t first) {
  if (planner.has_input(first) != planner.has_input(first + 1))
    return invalid("past keys and past values go together");
  const Shape& keys = planner.shape(first);
  const Shape& values = planner.shape(first + 1);
  const std::size_t length = keys.rank() == 4 ? keys.extent(2) : 0;
  const Shape wanted_keys = shapes.keys.with_length(length).with_rank(4);
  const Shape wanted_values = shapes.values.with_length(length).with_rank(4);
  if (!planner.has_input(first) || (keys == wanted_keys && values == wanted_values)) return length;
  return invalid("the past keys and values have shapes {} and {}, but must have {} and {}", keys, values,
                 wanted_keys, wanted_values);
}

/// Heads in someone else's memory. Strides count elements.
struct Heads : HeadShape {
  void* data = nullptr;
  ElementType type = ElementType::undefined;
  const Codec* codec = nullptr;  ///< Set for a narrow float that is widened as it is read.
  std::size_t element_bytes = 0;
  std::size_t batch_stride = 0;
  std::size_t head_stride = 0;
  std::size_t row_stride = 0;
  std::size_t element_stride = 1;  ///< Other than 1 only for keys that go straight to the driver.

  explicit operator bool() const { return type != ElementType::undefined; }

  void* element(std::size_t offset) const { return static_cast<std::byte*>(data) + offset * element_bytes; }
  void* row(std::size_t batch, std::size_t head, std::size_t index) const {
    return element(batch * batch_stride + head * head_stride + index * row_stride);
  }

  /// A row where it lies, or widened in `buffer`.
  template <class Real>
  const Real* read(const void* stored, [[maybe_unused]] Real* buffer) const {
    if constexpr (std::is_same_v<Real, float>) {
      if (codec != nullptr) return codec->widen(stored, buffer, size), buffer;
    }
    return static_cast<const Real*>(stored);
  }

  /// Where to compute a row that `write` then stores: in its place, or in `buffer`.
  template <class Real>
  Real* draft(void* stored, Real* buffer) const {
    return codec != nullptr ? buffer : static_cast<Real*>(stored);
  }

  template <class Real>
  void write(const Real* values, void* stored) const {
    if constexpr (std::is_same_v<Real, float>) {
      if (codec != nullptr) return codec->narrow(values, stored, size);
    }
    if (values != stored) std::copy_n(values, size, static_cast<Real*>(stored));
  }

  /// The same elements from `offset` on, as heads of another shape that lie side by side in each row.
  Heads part(std::size_t offset, const HeadShape& shape) const {
    return {shape, element(offset), type, codec, element_bytes, batch_stride, shape.size, row_stride};
  }
};

/// Dense heads laid out as `shape.with_rank(rank)`.
[[gnu::noinline]] inline Heads dense_heads(void* data, ElementType type, const Codec* codec,
                                           const HeadShape& shape, std::size_t rank) {
  const auto [batches, heads, length, size] = shape;
  return {shape,
          data,
          type,
          codec,
          bits_of(type) / 8,
          heads * length * size,
          rank == 4 ? length * size : size,
          rank == 4 ? size : heads * size};
}

/// An argument of a `blockwise` kernel on T. It converts to false if it is omitted.
template <class T>
Heads heads_of(const TensorView& tensor, const HeadShape& shape) {
  const Codec* const codec = narrow_floats.contains(tensor.type) ? codec_for<T>(tensor.type) : nullptr;
  return dense_heads(tensor.data, tensor.type, codec, shape, tensor.shape.rank() == 3 ? 3 : 4);
}

/// The same for a key-value cache, which may have spare rows. `tensor` is the call's own view.
template <class T>
Heads cache_of(const Context& context, const TensorView& tensor, const HeadShape& shape) {
  Heads cache = heads_of<T>(tensor, shape.with_length(std::max(shape.length, context.room_of(tensor))));
  cache.length = shape.length;
  return cache;
}

/// Uninitialised heads of rank 4.
[[gnu::noinline]] inline Result<Heads> scratch_heads(Context& context, const HeadShape& shape,
                                                     ElementType type = ElementType::float32,
                                                     const Codec* codec = nullptr) {
  TYKE_ASSIGN(const std::size_t count, checked_count(shape.with_rank(4)));
  TYKE_ASSIGN(std::byte* const memory, context.scratch<std::byte>(byte_size(type, count)));
  return dense_heads(memory, type, codec, shape, 4);
}

/// Copies the first `count` rows of a head to row `first` on. The source has the target's type, or is float.
[[gnu::noinline]] inline void copy_head(const Heads& source, const Heads& target, std::size_t batch,
                                        std::size_t head, std::size_t first, std::size_t count) {
  if (count == 0 || source.size == 0) return;
  const bool dense = source.row_stride == source.size && target.row_stride == source.size;
  const std::size_t run = dense ? count * source.size : source.size;
  for (std::size_t row = 0; row < (dense ? 1 : count); ++row) {
    const void* const from = source.row(batch, head, row);
    void* const to = target.row(batch, head, first + row);
    if (source.type == target.type) {
      if (to != from) std::memcpy(to, from, run * source.element_bytes);
    } else {
      target.codec->narrow(static_cast<const float*>(from), to, run);
    }
  }
}

/// The first `kept` rows of `past` and then those of `fresh`, in `present` or in scratch. Either cache may be
/// omitted. If `past` is longer than both, `present` has its length, and its later rows too.
[[gnu::noinline]] inline Result<Heads> extend_cache(Context& context, const Heads& past, const Heads& fresh,
                                                    Heads present, std::size_t kept = SIZE_MAX) {
  if (!past && !present) return fresh;
  kept = std::min(kept, past.length);
  const HeadShape whole = fresh.with_length(std::max(past.length, kept + fresh.length));
  if (!present) {
    TYKE_ASSIGN(present, scratch_heads(context, whole, past.type, past.codec));
  }
  const std::size_t elements = whole.length * whole.size;
  context.parallel_for(elements != 0 ? whole.batches * whole.heads : 0, elements,
                       [&](std::size_t begin, std::size_t end, std::size_t /*worker*/) {
                         for (std::size_t i = begin; i < end; ++i) {
                           copy_head(past, present, i / whole.heads, i % whole.heads, 0, past.length);
                           copy_head(fresh, present, i / whole.heads, i % whole.heads, kept, fresh.length);
                         }
                       });
  present.length = kept + fresh.length;
  return present;
}

}  // namespace tyke::detail::inline TYKE_ISA
