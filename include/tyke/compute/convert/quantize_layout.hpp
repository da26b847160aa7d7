#pragma once

// Which scale and zero point each element of a quantised tensor has.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "tyke/compute/simd/simd.hpp"
#include "tyke/core/planner.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// The tensor as [outer, extent, inner], where `extent` is that of the quantisation axis.
struct QuantizeLayout {
  enum class Granularity : std::uint8_t { tensor, axis, block };

  /// Consecutive elements, whose parameters start at `parameter` and are `step` (0 or 1) apart.
  struct Run {
    std::size_t length;
    std::size_t parameter;
    std::size_t step;
  };

  Granularity granularity = Granularity::tensor;
  std::size_t extent = 1;
  std::size_t inner = 1;
  std::size_t block = 1;

  /// The longest run that starts at an element.
  Run run_at(std::size_t element) const {
    if (granularity == Granularity::tensor) return {max_elements, 0, 0};
    const std::size_t row = element / inner;
    const std::size_t column = element % inner;
    const std::size_t position = row % extent;
    if (granularity == Granularity::axis) {
      return inner == 1 ? Run{extent - position, position, 1} : Run{inner - column, position, 0};
    }
    const std::size_t parameter =
        (row / extent * ceil_div(extent, block) + position / block) * inner + column;
    if (inner == 1) return {std::min(block - position % block, extent - position), parameter, 0};
    return {inner - column, parameter, 1};
  }
};

/// The layout that inputs 0 to 2 have as data, scale and zero point.
[[gnu::noinline]] inline Result<QuantizeLayout> quantize_layout(const Planner& planner, std::int64_t axis,
                                                                std::int64_t block_size, bool has_axis) {
  const Shape& data = planner.shape(0);
  const Shape& scale = planner.shape(1);
  const auto single = [](const Shape& shape) { return shape.rank() <= 1 && shape.count() == 1; };
  if (planner.has_input(2) && planner.shape(2) != scale && !(single(scale) && single(planner.shape(2)))) {
    return invalid("the zero point has shape {}, but the scale has {}", planner.shape(2), scale);
  }
  if (block_size < 0) return invalid("block_size is {}, but must not be negative", block_size);
  if (single(scale)) return QuantizeLayout{};
  if (!has_axis) return invalid("before opset 13 the scale is a scalar, but has shape {}", scale);

  TYKE_ASSIGN(const std::size_t index, normalize_axis(axis, data.rank()));
  QuantizeLayout layout{QuantizeLayout::Granularity::axis, data.extent(index), data.count(index + 1)};
  Shape expected{data[index]};
  if (block_size != 0) {
    layout.granularity = QuantizeLayout::Granularity::block;
    layout.block = static_cast<std::size_t>(std::min(block_size, std::max<std::int64_t>(data[index], 1)));
    expected = data;
    expected[index] = static_cast<std::int64_t>(ceil_div(layout.extent, layout.block));
  }
  if (scale != expected) {
    return invalid("the scale has shape {}, but data of shape {} with axis {} and block_size {} needs {}",
                   scale, data, axis, block_size, expected);
  }
  return layout;
}

/// Elements are quantised this many at a time: whole vectors, and whole bytes of a packed type.
inline constexpr std::size_t quantize_tile = 1024;

/// The scales or zero points of one tile's elements.
class TileParameters {
 public:
  /// For elements [first, first + count). Null `parameters` are all zero.
  [[gnu::noinline]] void gather(const QuantizeLayout& layout, const float* parameters, std::size_t first,
                                std::size_t count) {
    if (parameters == nullptr) return fill(0);
    mask_ = quantize_tile - 1;
    for (std::size_t done = 0; done < count;) {
      const QuantizeLayout::Run run = layout.run_at(first + done);
      const std::size_t end = done + std::min(run.length, count - done);
      if (run.step != 0) {
        std::copy_n(parameters + run.parameter, end - done, values_.data() + done);
      } else if (end - done == count) {
        return fill(parameters[run.parameter]);
      } else {
        const Batch<float> value(parameters[run.parameter]);
        for (std::size_t at = done; at < end; at += lanes<float>) value.store_unaligned(values_.data() + at);
      }
      done = end;
    }
    Batch<float>(1).store_unaligned(values_.data() + count);
  }

  void fill(float value) {
    mask_ = 0;
    Batch<float>(value).store_aligned(values_.data());
  }

  /// Those of a vector of elements, from a multiple of `lanes<float>`.
  Batch<float> at(std::size_t index) const {
    return Batch<float>::load_aligned(values_.data() + (index & mask_));
  }

 private:
  alignas(64) std::array<float, quantize_tile + lanes<float>> values_;
  std::size_t mask_ = 0;  ///< 0 where the whole tile has one value.
};

}  // namespace tyke::detail::inline TYKE_ISA
