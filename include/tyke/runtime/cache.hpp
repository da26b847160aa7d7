#pragma once

// Key-value caches [batch, heads, length, size] with spare rows after each head. Rows are only ever added, so
// values of several lengths can share one buffer, and each stays as it was.

#include <atomic>
#include <cstddef>
#include <cstring>
#include <memory>
#include <optional>

#include "tyke/core/value.hpp"
#include "tyke/runtime/run_state.hpp"

namespace tyke {
namespace detail {

/// The owner of such a buffer.
struct CacheStore {
  Tensor memory;
  mutable std::atomic<std::size_t> taken_rows;
};

/// The shape of `past` followed by the rows of `fresh`, if both are caches that fit together.
inline std::optional<Shape> with_more_rows(Shape past, const Shape& fresh) {
  if (past.rank() != 4 || fresh.rank() != 4 || past[0] != fresh[0] || past[1] != fresh[1] ||
      past[3] != fresh[3] || past.count() == 0 || fresh.count() == 0)
    return std::nullopt;
  past[2] += fresh[2];
  return past;
}

/// Copies each head of `source` to row `first` on. A room of 0 means dense.
inline void copy_cache_rows(const TensorView& source, std::size_t source_room, const TensorView& target,
                            std::size_t target_room, std::size_t first) {
  if (source.size() == 0) return;
  const std::size_t row = byte_size(source.type, source.shape.extent(3));
  const std::size_t rows = source.shape.extent(2);
  const std::size_t from = std::max(source_room, rows) * row;
  const std::size_t to = std::max(target_room, target.shape.extent(2)) * row;
  for (std::size_t head = 0; head < source.shape.count(0, 2); ++head) {
    std::memcpy(static_cast<std::byte*>(target.data) + head * to + first * row,
                static_cast<const std::byte*>(source.data) + head * from, rows * row);
  }
}

/// Memory for `present`. It is that of `past` if there is room, and no other value has claimed the next rows.
[[gnu::noinline]] inline Result<Value> extended_cache(RunState& state, const Value& past,
                                                      const TensorView& present) {
  const std::size_t rows = present.shape.extent(2);
  if (const Tensor& old = past.tensor(); past.room() >= rows && old.type() == present.type) {
    std::size_t kept = old.shape().extent(2);
    if (static_cast<const CacheStore*>(old.owner().get())->taken_rows.compare_exchange_strong(kept, rows))
      return Value::with_room(Tensor({present.type, present.shape, old.view().data}, old.owner()),
                              past.room());
  }
  const std::size_t room = rows + rows / 2 + 16;
  Shape padded = present.shape;
  padded[2] = static_cast<std::int64_t>(room);
  TYKE_TRY(checked_count(padded).status());
  TYKE_ASSIGN(const Tensor memory, state.make_tensor(present.type, padded));
  const auto store = std::make_shared<CacheStore>();
  store->memory = memory;
  store->taken_rows = rows;
  return Value::with_room(Tensor({present.type, present.shape, memory.view().data}, store), room);
}

[[gnu::noinline]] inline Result<Tensor> without_room(RunState& state, const Value& value) {
  const Tensor& tensor = value.tensor();
  if (value.room() == 0) return tensor;
  TYKE_ASSIGN(Tensor dense, state.make_tensor(tensor.type(), tensor.shape()));
  copy_cache_rows(tensor.view(), value.room(), dense.view(), 0, 0);
  return dense;
}

}  // namespace detail

/// The tensor that a value of `Kind::cache` stands for. A tensor is given back as it is.
inline Result<Tensor> copy_of_cache(const Value& value) {
  const Value& stored = value.cached();
  if (stored.kind() != Value::Kind::tensor)
    return fail(Code::bad_argument, "it is neither a cache nor a tensor");
  if (stored.room() == 0) return stored.tensor();
  TYKE_ASSIGN(Tensor dense, Tensor::allocate(stored.element_type(), stored.tensor().shape()));
  detail::copy_cache_rows(stored.tensor().view(), stored.room(), dense.view(), 0, 0);
  return dense;
}

}  // namespace tyke
