#pragma once

// The direct sums that a float convolution falls back on where Winograd's method would lose precision.

#include <cstddef>

#include "tyke/compute/conv/channels_last/panels.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// Where the nine taps of a panel lie among weights that were packed for blocks of `Block` x `Block` outputs.
/// The transform leaves the four corners as they are, so only the other five are kept apart, after the
/// transformed weights. Each tap has a row of the panel's width for each input channel.
template <std::size_t Block>
class WinogradTaps {
 public:
  static constexpr std::size_t count = 9;

  WinogradTaps(std::size_t outputs, std::size_t depth) : panels_(outputs), depth_(depth) {}

  static constexpr bool is_corner(std::size_t tap) { return tap % 2 == 0 && tap != 4; }

  /// The floats that the transformed weights and the taps take together.
  std::size_t floats() const { return (side * side + kept_apart) * depth_ * panels_.padded_channels(); }

  std::size_t offset(std::size_t panel, std::size_t tap) const {
    constexpr std::size_t places[count]{0, 0, side - 1, 1, 2, 3, side * (side - 1), 4, side * side - 1};
    const std::size_t first = panels_.channels(panel).first;
    const std::size_t start =
        is_corner(tap) ? side * side * first : side * side * panels_.padded_channels() + kept_apart * first;
    return (start + places[tap] * panels_.width(panel)) * depth_;
  }

 private:
  static constexpr std::size_t side = Block + 2;
  static constexpr std::size_t kept_apart = 5;

  Panels panels_;
  std::size_t depth_;
};

/// One vector of output channels of a panel, as the weights of a direct sum.
struct FilterVector {
  const float* taps[9];
  std::size_t stride;  ///< From one input channel to the next.
  std::size_t depth;

  Batch<float> load(std::size_t tap, std::size_t channel) const {
    return Batch<float>::load_aligned(taps[tap] + channel * stride);
  }
};

/// The square of input pixels that a block of outputs reads.
struct InputTile {
  const float* origin;
  std::size_t down;    ///< The floats from one row to the next.
  std::size_t across;  ///< From one pixel to the next, in whole vectors.
  std::size_t rows;    ///< Of the block's outputs that lie inside the image.
  std::size_t columns;

  const float* pixel(std::size_t row, std::size_t column) const {
    return origin + row * down + column * across;
  }
};

/// Sums each window of a tile tap by tap. The sums of the block's pixels lie `panel_columns` apart.
template <std::size_t Block>
[[gnu::noinline]] void sum_block_directly(const InputTile& tile, const FilterVector& filters, float* target) {
  constexpr std::size_t at_once = 2 * Block;  // two rows, which fit in the registers of any CPU
  for (std::size_t top = 0; top < tile.rows; top += 2) {
    Batch<float> sums[at_once];
#pragma GCC unroll 8
    for (Batch<float>& sum : sums) sum = 0.0F;
    for (std::size_t tap = 0; tap < 9; ++tap) {
      const float* const first = tile.pixel(top + tap / 3, tap % 3);
      for (std::size_t channel = 0; channel < filters.depth; ++channel) {
        const Batch<float> weights = filters.load(tap, channel);
#pragma GCC unroll 8
        for (std::size_t i = 0; i < at_once; ++i) {
          const Batch<float> input(first[i / Block * tile.down + i % Block * tile.across + channel]);
          sums[i] = xsimd::fma(input, weights, sums[i]);
        }
      }
    }
#pragma GCC unroll 8
    for (std::size_t i = 0; i < at_once; ++i)
      sums[i].store_aligned(target + (top * Block + i) * panel_columns);
  }
}

}  // namespace tyke::detail::inline TYKE_ISA
