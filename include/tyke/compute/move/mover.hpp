#pragma once

// The loops that move elements without looking at them, one set for each element size. Whatever walks axes
// takes them as a `Mover`, and so is no template.

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <type_traits>
#include <utility>

#include "tyke/core/operator.hpp"
#include "tyke/core/text_meter.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// How far apart neighbours along one axis of a copy are, in elements.
struct CopyAxis {
  std::size_t extent = 1;
  std::ptrdiff_t source_stride = 0;
  std::ptrdiff_t target_stride = 0;

  friend bool operator==(const CopyAxis&, const CopyAxis&) = default;
};

/// `count` runs of `length` elements, of which the i-th lies `picks[i]` runs into a tensor.
struct PickedRuns {
  const std::int64_t* picks = nullptr;
  std::size_t count = 0;
  std::size_t length = 1;
};

/// The elements that a loop reads must not overlap those that it writes.
struct Mover {
  std::size_t element_bytes;

  /// A source stride of 0 repeats an element.
  void (*copy)(const void* source, void* target, const CopyAxis& rows, const CopyAxis& columns);

  /// Writes the runs one after another. A negative pick gives a run of the element `fill`.
  void (*gather)(const void* source, void* target, const PickedRuns& runs, const void* fill);

  /// The reverse, for picks that are not negative. Of two runs with one pick, the later stays.
  void (*scatter)(const void* source, void* target, const PickedRuns& runs);

  const void* at(const void* first, std::integral auto index) const {
    return static_cast<const std::byte*>(first) +
           static_cast<std::ptrdiff_t>(index) * static_cast<std::ptrdiff_t>(element_bytes);
  }
  void* at(void* first, std::integral auto index) const {
    return const_cast<void*>(at(static_cast<const void*>(first), index));
  }

  void copy_run(const void* source, void* target, std::size_t count) const {
    copy(source, target, {}, {count, 1, 1});
  }
  void fill_run(const void* value, void* target, std::size_t count) const {
    copy(value, target, {}, {count, 0, 1});
  }
};

/// What one vector move takes on most CPUs.
inline constexpr std::size_t move_chunk_bytes = 32;

/// `count` is at least a chunk. Short rows are common, and cost less than a call of `memcpy`.
template <class T>
void copy_long_run(const T* source, T* target, std::size_t count) {
  constexpr std::size_t chunk = move_chunk_bytes / sizeof(T);
  if constexpr (!std::is_trivially_copyable_v<T>) {
    std::copy_n(source, count, target);
  } else if (count > 16 * chunk) {
    std::memcpy(target, source, count * sizeof(T));
  } else {
    for (std::size_t i = 0; i + chunk < count; i += chunk)
      std::memcpy(target + i, source + i, move_chunk_bytes);
    std::memcpy(target + count - chunk, source + count - chunk, move_chunk_bytes);
  }
}

/// `count` is at least a chunk.
template <class T>
void fill_long_run(const T& value, T* target, std::size_t count) {
  if constexpr (!std::is_trivially_copyable_v<T>) {
    std::fill_n(target, count, value);
  } else {
    constexpr std::size_t chunk = move_chunk_bytes / sizeof(T);
    std::array<T, chunk> pattern;
    pattern.fill(value);
#pragma GCC unroll 4
    for (std::size_t i = 0; i < count - chunk; i += chunk) std::memcpy(target + i, &pattern, sizeof pattern);
    std::memcpy(target + count - chunk, &pattern, sizeof pattern);
  }
}

/// Writes each of `count` elements twice, as upsampling most often does. `count` is at least a chunk.
template <class T>
void double_long_run(const T* source, T* target, std::size_t count) {
  constexpr std::size_t chunk = move_chunk_bytes / sizeof(T);
  for (std::size_t done = 0; done < count; done += chunk) {
    const std::size_t first = std::min(done, count - chunk);
    std::array<typename T::Word, chunk> once;
    std::array<typename T::Word, 2 * chunk> twice;
    std::memcpy(&once, source + first, sizeof once);
    for (std::size_t i = 0; i < chunk; ++i) twice[2 * i] = twice[2 * i + 1] = once[i];
    std::memcpy(target + 2 * first, &twice, sizeof twice);
  }
}

template <class T>
[[gnu::noinline]] void copy_rows(const void* source, void* target, const CopyAxis& given_rows,
                                 const CopyAxis& given_columns) {
  CopyAxis rows = given_rows;
  CopyAxis columns = given_columns;
  if constexpr (sizeof(T) <= sizeof(std::uint32_t)) {
    if (columns == CopyAxis{2, 0, 1} && rows == CopyAxis{rows.extent, 1, 2} &&
        rows.extent * sizeof(T) >= move_chunk_bytes) {
      return double_long_run(static_cast<const T*>(source), static_cast<T*>(target), rows.extent);
    }
  }
  const bool long_runs = columns.target_stride == 1 && columns.extent * sizeof(T) >= move_chunk_bytes;
  if (!long_runs && columns.extent < 8 && rows.extent > columns.extent) std::swap(rows, columns);
  for (std::ptrdiff_t row = 0; row < static_cast<std::ptrdiff_t>(rows.extent); ++row) {
    const T* const from = static_cast<const T*>(source) + row * rows.source_stride;
    T* const to = static_cast<T*>(target) + row * rows.target_stride;
    if (long_runs && columns.source_stride == 1) {
      copy_long_run(from, to, columns.extent);
    } else if (long_runs && columns.source_stride == 0) {
      fill_long_run(*from, to, columns.extent);
    } else {
#pragma GCC unroll 4
      for (std::ptrdiff_t i = 0; i < static_cast<std::ptrdiff_t>(columns.extent); ++i) {
        to[i * columns.target_stride] = from[i * columns.source_stride];
      }
    }
  }
}

template <class T>
void gather_picks(const void* source, void* target, const PickedRuns& runs, const void* fill) {
  const auto [picks, count, length] = runs;
  const auto* const from = static_cast<const T*>(source);
  const auto* const outside = static_cast<const T*>(fill);
  auto* to = static_cast<T*>(target);
  if (length == 1 && fill == nullptr) {
#pragma GCC unroll 4
    for (std::size_t i = 0; i < count; ++i) to[i] = from[picks[i]];
    return;
  }
  for (std::size_t i = 0; i < count; ++i, to += length) {
    const bool inside = picks[i] >= 0;
    const T* const run = inside ? from + static_cast<std::size_t>(picks[i]) * length : outside;
    if (inside && length * sizeof(T) >= move_chunk_bytes) {
      copy_long_run(run, to, length);
    } else {
      for (std::size_t j = 0; j < length; ++j) to[j] = run[inside ? j : 0];
    }
  }
}

template <class T>
void scatter_picks(const void* source, void* target, const PickedRuns& runs) {
  const auto [picks, count, length] = runs;
  const auto* from = static_cast<const T*>(source);
  for (std::size_t i = 0; i < count; ++i, from += length) {
    T* const run = static_cast<T*>(target) + static_cast<std::size_t>(picks[i]) * length;
    if (length == 1) {
      *run = *from;
    } else {
      std::copy_n(from, length, run);
    }
  }
}

/// A string in a tensor, seen so that every assignment goes through the `TextMeter`.
struct [[gnu::may_alias]] MovedText {
  std::string text;

  MovedText(const MovedText&) = delete;
  MovedText& operator=(const MovedText& other) {
    if (this != &other) TextMeter::copy(other.text, text);
    return *this;
  }
};

/// What T is to a loop that only moves it.
template <class T>
using Moved = std::conditional_t<std::is_trivially_copyable_v<T>, Bits<sizeof(T)>, MovedText>;

template <class T>
inline constexpr Mover mover_of{sizeof(T), &copy_rows<Moved<T>>, &gather_picks<Moved<T>>,
                                &scatter_picks<Moved<T>>};

/// The mover of a kernel instantiated for T, which may be `AnyNarrow`, and running on `type`.
template <class T>
const Mover& mover_for([[maybe_unused]] ElementType type) {
  if constexpr (std::is_same_v<T, AnyNarrow>) {
    return bits_of(type) == 8 ? mover_of<Bits<1>> : mover_of<Bits<2>>;
  } else {
    return mover_of<Moved<T>>;
  }
}

}  // namespace tyke::detail::inline TYKE_ISA
