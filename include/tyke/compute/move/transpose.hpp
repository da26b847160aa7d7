#pragma once

// A mover that transposes squares of elements in registers. It needs only shuffles within 16 bytes, which
// the compilers' vector types give on every CPU and for every element size.

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

#include "tyke/compute/move/strided_copy.hpp"

namespace tyke::detail::inline TYKE_ISA {

#if defined(__AVX2__)
inline constexpr std::size_t squares_per_register = 2;
#else
inline constexpr std::size_t squares_per_register = 1;
#endif

/// Transposes squares whose rows have 16 bytes, as many at once as a register holds.
template <class Word>
struct SquareTransposer {
  static constexpr std::size_t side = 16 / sizeof(Word);
  static constexpr std::size_t width = side * squares_per_register;
  using Row [[gnu::vector_size(16)]] = Word;
  using Register [[gnu::vector_size(16 * squares_per_register)]] = Word;

  /// A row of each square.
  template <std::size_t... lane>
  static Register load(const std::byte* source, std::ptrdiff_t pitch, std::index_sequence<lane...>) {
    Row first;
    Row last;
    std::memcpy(&first, source, sizeof first);
    std::memcpy(&last, source + static_cast<std::ptrdiff_t>(width - side) * pitch, sizeof last);
    return __builtin_shufflevector(first, last, lane...);
  }

  /// Alternates elements of `a` and `b`, from the lower or upper half of each row.
  template <std::size_t half, std::size_t... lane>
  static Register interleave(Register a, Register b, std::index_sequence<lane...>) {
    return __builtin_shufflevector(
        a, b, (lane / side * side + half * side / 2 + lane % side / 2 + lane % 2 * width)...);
  }

  /// Reads `width` rows of `side` elements, and writes `side` rows of `width`. Pitches are in bytes.
  static void run(const std::byte* source, std::ptrdiff_t source_pitch, std::byte* target,
                  std::ptrdiff_t target_pitch) {
    constexpr std::make_index_sequence<width> all;
    Register rows[side];
#pragma GCC unroll 16
    for (std::size_t i = 0; i < side; ++i) {
      rows[i] = load(source + static_cast<std::ptrdiff_t>(i) * source_pitch, source_pitch, all);
    }
    constexpr int rounds = std::countr_zero(side);
#pragma GCC unroll 4
    for (int round = 0; round < rounds; ++round) {
      Register mixed[side];
#pragma GCC unroll 8
      for (std::size_t i = 0; i < side / 2; ++i) {
        mixed[2 * i] = interleave<0>(rows[i], rows[i + side / 2], all);
        mixed[2 * i + 1] = interleave<1>(rows[i], rows[i + side / 2], all);
      }
#pragma GCC unroll 16
      for (std::size_t i = 0; i < side; ++i) rows[i] = mixed[i];
    }
#pragma GCC unroll 16
    for (std::size_t i = 0; i < side; ++i) {
      const Register row = rows[i];
      std::memcpy(target + static_cast<std::ptrdiff_t>(i) * target_pitch, &row, sizeof row);
    }
  }
};

/// Writes `Count` rows, 2 or 3, of `length` elements in turn. There must be 16 bytes in each.
template <class Word, std::size_t Count, std::size_t... lane>
void interleave_words(const std::byte* source, std::ptrdiff_t pitch, std::byte* target, std::size_t length,
                      std::index_sequence<lane...> /*lanes*/) {
  constexpr std::size_t side = sizeof...(lane);
  using Row = typename SquareTransposer<Word>::Row;
  for (std::size_t done = 0; done < length; done += side) {
    const std::size_t at = std::min(done, length - side) * sizeof(Word);
    Row rows[Count];
#pragma GCC unroll 3
    for (std::size_t i = 0; i < Count; ++i)
      std::memcpy(&rows[i], source + static_cast<std::ptrdiff_t>(i) * pitch + at, sizeof(Row));
    const auto store = [&]<std::size_t first>() {
      Row mixed = __builtin_shufflevector(rows[0], rows[1],
                                          ((first + lane) / Count + (first + lane) % Count % 2 * side)...);
      if constexpr (Count == 3)
        mixed = __builtin_shufflevector(mixed, rows[2],
                                        ((first + lane) % 3 == 2 ? side + (first + lane) / 3 : lane)...);
      std::memcpy(target + at * Count + first * sizeof(Word), &mixed, sizeof mixed);
    };
    store.template operator()<0>();
    store.template operator()<side>();
    if constexpr (Count == 3) store.template operator()<2 * side>();
  }
}

/// `copy_rows`, faster where the source is contiguous down the rows and the target along them.
template <std::size_t Bytes>
void transpose_rows(const void* source, void* target, const CopyAxis& rows, const CopyAxis& columns) {
  using Word = std::conditional_t<Bytes == 8, std::uint64_t, typename Bits<Bytes>::Word>;
  using Squares = SquareTransposer<Word>;
  if constexpr (!optimize_for_size && (Bytes == 1 || Bytes == 4)) {  // colours, and shuffled channels
    if (rows.source_stride == 1 && columns.target_stride == 1 && rows.extent >= Squares::side &&
        (columns.extent == 2 || columns.extent == 3) &&
        rows.target_stride == static_cast<std::ptrdiff_t>(columns.extent)) {
      const auto* const from = static_cast<const std::byte*>(source);
      const std::ptrdiff_t pitch = columns.source_stride * std::ptrdiff_t{Bytes};
      constexpr std::make_index_sequence<Squares::side> all;
      return columns.extent == 2
                 ? interleave_words<Word, 2>(from, pitch, static_cast<std::byte*>(target), rows.extent, all)
                 : interleave_words<Word, 3>(from, pitch, static_cast<std::byte*>(target), rows.extent, all);
    }
  }
  if (rows.source_stride != 1 || columns.target_stride != 1 || rows.extent < Squares::side ||
      columns.extent < Squares::width) {
    return copy_rows<Bits<Bytes>>(source, target, rows, columns);
  }
  constexpr auto bytes = static_cast<std::ptrdiff_t>(Bytes);
  const std::ptrdiff_t source_pitch = columns.source_stride * bytes;
  const std::ptrdiff_t target_pitch = rows.target_stride * bytes;
  const std::size_t height = rows.extent;
  const std::size_t width = columns.extent;
  // The last square of a row or column overlaps its neighbour, so there is no remainder.
  for (std::size_t top = 0; top < height; top += Squares::side) {
    const auto row = static_cast<std::ptrdiff_t>(std::min(top, height - Squares::side));
    for (std::size_t left = 0; left < width; left += Squares::width) {
      const auto column = static_cast<std::ptrdiff_t>(std::min(left, width - Squares::width));
      Squares::run(static_cast<const std::byte*>(source) + column * source_pitch + row * bytes, source_pitch,
                   static_cast<std::byte*>(target) + row * target_pitch + column * bytes, target_pitch);
    }
  }
}

/// The mover for a `StridedCopy` that permutes axes.
template <class T>
inline constexpr Mover transposer_of = [] {
  Mover mover = mover_of<T>;
#if !defined(TYKE_NO_SIMD)
  if constexpr (std::is_trivially_copyable_v<T> && sizeof(T) <= 8) mover.copy = &transpose_rows<sizeof(T)>;
#endif
  return mover;
}();

/// Transposes each of `count` matrices.
template <class Element>
void transpose_matrices(Context& context, const void* source, void* target, std::size_t count,
                        std::size_t rows, std::size_t columns) {
  StridedCopy copy;
  copy.add_dense(count, static_cast<std::ptrdiff_t>(rows * columns));
  copy.add_dense(columns, 1);
  copy.add_dense(rows, static_cast<std::ptrdiff_t>(columns));
  copy_strided(context, transposer_of<Element>, source, target, copy);
}

}  // namespace tyke::detail::inline TYKE_ISA
