#pragma once

// The walker behind reductions along any set of axes. It is no template; an accumulator adds three small
// loops.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <new>
#include <span>
#include <type_traits>

#include "tyke/compute/convert/widen.hpp"
#include "tyke/compute/elementwise/cursor.hpp"
#include "tyke/compute/reduce/accumulators.hpp"
#include "tyke/core/operator.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// Rows of elements, `stride` elements apart.
struct ReductionTile {
  const void* data;
  std::size_t rows;
  std::size_t length;
  std::size_t stride;
};

/// An accumulator's loops, on an array of them.
struct AccumulatorLoops {
  using AddTile = void (*)(void* totals, const ReductionTile& tile);

  std::size_t bytes;
  void (*start)(void* totals, std::size_t count);
  AddTile add_rows;     ///< Each row goes to one total.
  AddTile add_columns;  ///< Each column goes to one total.
};

template <class Accumulator>
struct LoopsOf {
  using Element = typename Accumulator::Element;

  static void start(void* totals, std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) new (static_cast<Accumulator*>(totals) + i) Accumulator;
  }

  [[gnu::flatten]] static void add_rows(void* totals, const ReductionTile& tile) {
    for (std::size_t row = 0; row < tile.rows; ++row) {
      Accumulator total = static_cast<Accumulator*>(totals)[row];
      accumulate_row(total, static_cast<const Element*>(tile.data) + row * tile.stride, tile.length);
      static_cast<Accumulator*>(totals)[row] = total;
    }
  }

  static void add_columns(void* totals, const ReductionTile& tile) {
    for (std::size_t row = 0; row < tile.rows; ++row) {
      add_each(static_cast<Accumulator*>(totals), static_cast<const Element*>(tile.data) + row * tile.stride,
               tile.length);
    }
  }

  static void add_each(Accumulator* __restrict totals, const Element* __restrict x, std::size_t count) {
    if constexpr (std::is_same_v<Element, float> && sizeof(Accumulator) <= sizeof(double)) {
      constexpr std::size_t group = 16;  // a fixed count, which the compiler vectorises
      for (; count >= group; count -= group, totals += group, x += group) {
        for (std::size_t i = 0; i < group; ++i) totals[i].add(x[i]);
      }
    }
    for (std::size_t i = 0; i < count; ++i) totals[i].add(x[i]);
  }

  static constexpr AccumulatorLoops loops{sizeof(Accumulator), start, add_rows, add_columns};
};

/// One reduction of a tensor along some axes. Each total sees its elements in row-major order.
struct Reduction {
  /// Stores the results of `count` totals, each of `terms` elements.
  using Finish = FunctionRef<void(const void* totals, std::size_t count, std::size_t terms, void* results)>;

  const AccumulatorLoops& loops;
  Finish finish;
  const Codec* codec;  ///< For the input if it is a narrow float, and then for an output of its type.
  const TensorView& input;
  AxisSet axes;
  const TensorView& output;

  [[gnu::noinline]] void run(const Context& context) const {
    const Cursor reduced = Cursor::along(input.shape, axes);
    const std::size_t size = output.size();
    const std::size_t unit = reduced.stride() == 1 ? 1 : 64;  // a thread's columns span whole cache lines
    context.parallel_for(ceil_div(size, unit), unit * reduced.size(),
                         [&](std::size_t begin, std::size_t end, std::size_t /*worker*/) {
                           run_range(reduced, begin * unit, std::min(end * unit, size));
                         });
  }

 private:
  static constexpr std::size_t block = terms_per_float_sum;
  using Floats = std::array<float, block>;

  void run_range(Cursor reduced, std::size_t first, std::size_t last) const {
    alignas(buffer_alignment) std::array<std::byte, block * sizeof(double)> totals;
    alignas(buffer_alignment) Floats floats;
    const std::size_t batch = std::min(block, totals.size() / loops.bytes);
    const bool by_rows = reduced.stride() == 1;
    Cursor kept = Cursor::along(input.shape, AxisSet{~axes.bits});
    kept.seek(first);
    while (first < last) {
      const std::size_t count = std::min({batch, last - first, kept.left_in_run()});
      loops.start(totals.data(), count);
      for (std::size_t done = 0; done < reduced.size(); done += reduced.run_length()) {
        const void* const data = element(input, kept.offset() + reduced.offset());
        add(totals.data(),
            by_rows ? ReductionTile{data, count, reduced.run_length(), kept.stride()}
                    : ReductionTile{data, reduced.run_length(), count, reduced.stride()},
            by_rows, floats);
        reduced.advance(reduced.run_length());
      }
      const bool narrow = codec != nullptr && output.type == input.type;
      finish(totals.data(), count, reduced.size(), narrow ? floats.data() : element(output, first));
      if (narrow) codec->narrow(floats.data(), element(output, first), count);
      kept.advance(count);
      first += count;
    }
  }

  /// Narrow floats are widened a block at a time: part of a long row, or several short ones that adjoin.
  void add(std::byte* totals, const ReductionTile& tile, bool by_rows, Floats& floats) const {
    const AccumulatorLoops::AddTile add_tile = by_rows ? loops.add_rows : loops.add_columns;
    if (codec == nullptr) return add_tile(totals, tile);
    const std::size_t rows_at_once =
        tile.stride == tile.length ? std::max<std::size_t>(block / tile.length, 1) : 1;
    for (std::size_t row = 0; row < tile.rows; row += rows_at_once) {
      const std::size_t rows = std::min(rows_at_once, tile.rows - row);
      for (std::size_t column = 0; column < tile.length; column += block) {
        const std::size_t length = std::min(block, tile.length - column);
        const std::size_t offset = (row * tile.stride + column) * codec->element_bytes;
        codec->widen(static_cast<const std::byte*>(tile.data) + offset, floats.data(), rows * length);
        add_tile(totals + (by_rows ? row : column) * loops.bytes, {floats.data(), rows, length, length});
      }
    }
  }

  static void* element(const TensorView& tensor, std::size_t index) {
    return static_cast<std::byte*>(tensor.data) + index * (bits_of(tensor.type) / 8);
  }
};

/// Reduces `input` along `axes`. Each element of `output` is `finish(accumulator, how many elements it
/// took)`.
template <class Accumulator, class Finish>
void reduce(const Context& context, const Codec* codec, const TensorView& input, AxisSet axes,
            const TensorView& output, Finish finish) {
  const auto finish_each = [&](const void* totals, std::size_t count, std::size_t terms, void* results) {
    using Element = std::invoke_result_t<Finish, Accumulator, std::size_t>;
    for (std::size_t i = 0; i < count; ++i) {
      static_cast<Element*>(results)[i] = finish(static_cast<const Accumulator*>(totals)[i], terms);
    }
  };
  Reduction{LoopsOf<Accumulator>::loops, finish_each, codec, input, axes, output}.run(context);
}

/// The set of these axes, or of all if there are none.
inline Result<AxisSet> axes_or_all(std::span<const std::int64_t> axes, std::size_t rank) {
  if (axes.empty()) return AxisSet{(std::uint32_t{1} << rank) - 1};
  AxisSet set;
  for (const std::int64_t given : axes) {
    TYKE_ASSIGN(const std::size_t axis, normalize_axis(given, rank));
    set.insert(axis);
  }
  return set;
}

[[gnu::noinline]] inline Shape reduced_shape(const Shape& shape, AxisSet axes, bool keepdims) {
  Shape result;
  for (std::size_t axis = 0; axis < shape.rank(); ++axis) {
    if (!axes.contains(axis) || keepdims) result.push_back(axes.contains(axis) ? 1 : shape[axis]);
  }
  return result;
}

}  // namespace tyke::detail::inline TYKE_ISA
