#pragma once

// The walker behind operators that work on one line of a tensor at a time: softmax, running sums,
// normalisation.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "tyke/compute/convert/widen.hpp"
#include "tyke/core/operator.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// A tensor seen as [outer, length, inner]. A line is the `length` elements at one outer and inner index.
struct Lines {
  std::size_t outer = 1;
  std::size_t length = 1;
  std::size_t inner = 1;

  /// The lines along one axis.
  static Lines along(const Shape& shape, std::size_t axis) {
    return {shape.count(0, axis), shape.extent(axis), shape.count(axis + 1)};
  }

  /// The contiguous lines that each span all the axes from this one on.
  static Lines from(const Shape& shape, std::size_t axis) {
    return {shape.count(0, axis), shape.count(axis), 1};
  }
};

/// Computes one line of the output from the same line of the input. Both are contiguous and wide, and they
/// may be the same memory. Lines are numbered in row-major order.
using LineFunction = FunctionRef<void(const void* x, void* y, std::size_t line)>;

/// Runs a `LineFunction` on every line. Lines that are strided or narrow pass through a worker's scratch.
class LineWalker {
 public:
  LineWalker(const Lines& lines, const Codec* codec, const TensorView& x, const TensorView& y,
             LineFunction function)
      : lines_(lines),
        codec_(codec),
        function_(function),
        x_(static_cast<const std::byte*>(x.data)),
        y_(static_cast<std::byte*>(y.data)),
        stored_bytes_(bits_of(x.type) / 8),
        wide_bytes_(codec != nullptr ? sizeof(float) : stored_bytes_) {}

  [[gnu::noinline]] Status run(Context& context) const {
    if (lines_.outer == 0 || lines_.length == 0 || lines_.inner == 0) return {};
    const std::size_t width = std::min(lines_.inner, most_columns);
    const std::size_t tiles_per_slab = ceil_div(lines_.inner, width);
    const std::size_t tile_bytes = round_up(width * lines_.length * wide_bytes_, buffer_alignment);
    const std::size_t tiles = lines_.outer * tiles_per_slab;
    const std::size_t workers = tiles == 1 ? 1 : context.concurrency();
    std::byte* scratch = nullptr;
    if (lines_.inner != 1 || codec_ != nullptr) {
      TYKE_ASSIGN(scratch, context.scratch<std::byte>(workers * tile_bytes));
    }
    constexpr std::size_t passes = 2;
    context.parallel_for(
        tiles, passes * width * lines_.length, [&](std::size_t begin, std::size_t end, std::size_t worker) {
          std::byte* const tile = scratch != nullptr ? scratch + worker * tile_bytes : nullptr;
          for (std::size_t i = begin; i < end; ++i) {
            if (lines_.inner == 1) {
              run_contiguous(i, tile);
            } else {
              run_strided(i / tiles_per_slab, i % tiles_per_slab * width, tile);
            }
          }
        });
    return {};
  }

 private:
  /// Strided lines are transposed this many at a time, so that whole cache lines are read.
  static constexpr std::size_t most_columns = 16;

  void run_contiguous(std::size_t line, std::byte* tile) const {
    const std::size_t offset = line * lines_.length * stored_bytes_;
    if (codec_ == nullptr) return function_(x_ + offset, y_ + offset, line);
    auto* const floats = reinterpret_cast<float*>(tile);
    codec_->widen(x_ + offset, floats, lines_.length);
    function_(floats, floats, line);
    codec_->narrow(floats, y_ + offset, lines_.length);
  }

  void run_strided(std::size_t slab, std::size_t first_column, std::byte* tile) const {
    const std::size_t columns = std::min(most_columns, lines_.inner - first_column);
    const std::size_t line_bytes = lines_.length * wide_bytes_;
    const auto offset = [&](std::size_t row) {
      return ((slab * lines_.length + row) * lines_.inner + first_column) * stored_bytes_;
    };
    std::array<float, most_columns> floats;
    auto* const widened = reinterpret_cast<std::byte*>(floats.data());
    for (std::size_t row = 0; row < lines_.length; ++row) {
      if (codec_ != nullptr) codec_->widen(x_ + offset(row), floats.data(), columns);
      copy(codec_ != nullptr ? widened : x_ + offset(row), wide_bytes_, tile + row * wide_bytes_, line_bytes,
           columns);
    }
    for (std::size_t column = 0; column < columns; ++column) {
      std::byte* const line = tile + column * line_bytes;
      function_(line, line, slab * lines_.inner + first_column + column);
    }
    for (std::size_t row = 0; row < lines_.length; ++row) {
      copy(tile + row * wide_bytes_, line_bytes, codec_ != nullptr ? widened : y_ + offset(row), wide_bytes_,
           columns);
      if (codec_ != nullptr) codec_->narrow(floats.data(), y_ + offset(row), columns);
    }
  }

  /// Copies `count` wide elements. The steps are in bytes.
  void copy(const std::byte* source, std::size_t source_step, std::byte* target, std::size_t target_step,
            std::size_t count) const {
    if (wide_bytes_ == 4) {
      for (std::size_t i = 0; i < count; ++i)
        std::memcpy(target + i * target_step, source + i * source_step, 4);
    } else {
      for (std::size_t i = 0; i < count; ++i)
        std::memcpy(target + i * target_step, source + i * source_step, 8);
    }
  }

  Lines lines_;
  const Codec* codec_;
  LineFunction function_;
  const std::byte* x_;
  std::byte* y_;
  std::size_t stored_bytes_;
  std::size_t wide_bytes_;
};

/// Calls `function(const Number* x, Number* y, line)` as a `LineFunction`. The two tensors have one type,
/// which is a narrow float if there is a codec.
template <class Number, class Function>
Status map_lines(Context& context, const Lines& lines, const Codec* codec, const TensorView& x,
                 const TensorView& y, Function function) {
  static_assert(sizeof(Number) == 4 || sizeof(Number) == 8);
  const auto typed = [&](const void* source, void* target, std::size_t line) {
    function(static_cast<const Number*>(source), static_cast<Number*>(target), line);
  };
  return LineWalker(lines, codec, x, y, typed).run(context);
}

/// Gives output 0 the shape of input 0, and finds its lines along `axis`.
[[gnu::noinline]] inline Status plan_lines(Planner& planner, std::int64_t axis, Lines& lines) {
  TYKE_ASSIGN(const std::size_t found, normalize_axis(axis, planner.shape(0).rank()));
  lines = Lines::along(planner.shape(0), found);
  return planner.output(0, planner.shape(0));
}

}  // namespace tyke::detail::inline TYKE_ISA
