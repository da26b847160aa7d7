#pragma once

// Winograd's method mixes all the pixels of a tile and all the taps of a filter, and relies on most terms
// cancelling. In float its error is thus a share of the largest of them, not of those that an output's own
// window holds. This guard finds the outputs for which that matters, so that they can be summed directly.
// Each test reads one tile alone, so no result depends on how the work is shared among threads.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>

#include "tyke/compute/conv/channels_last/winograd_taps.hpp"
#include "tyke/compute/math/bit_span.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// Guards blocks of `Block` x `Block` outputs. What it knows of the weights is stored after them.
template <std::size_t Block>
class WinogradGuard {
 public:
  using Floats = Batch<float>;

  WinogradGuard(std::size_t outputs, std::size_t depth, const float* packed = nullptr)
      : packed_(packed),
        panels_(outputs),
        taps_(outputs, depth),
        depth_(depth),
        noise_shares_(taps_.floats()),
        influences_(noise_shares_ + panels_.padded_channels()),
        weight_spans_(influences_ + panels_.count() * round_up(depth, lanes<float>)) {}

  /// The size of the packed weights, with all that follows them.
  std::size_t floats() const { return weight_spans_ + panels_.count(); }

  FilterVector filters(std::size_t panel, std::size_t column) const {
    FilterVector vector{{}, panels_.width(panel), depth_};
    for (std::size_t tap = 0; tap < 9; ++tap) vector.taps[tap] = packed_ + taps_.offset(panel, tap) + column;
    return vector;
  }

  /// Notes what the tests need of a panel that has been packed. `packed` is the constructor's.
  void survey(std::size_t panel, float* packed) const {
    float* const influences = packed + influences_ + panel * round_up(depth_, lanes<float>);
    std::fill_n(influences, round_up(depth_, lanes<float>), 0.0F);
    int span = measured_span;
    for (std::size_t column = 0; column < panels_.width(panel); column += lanes<float>) {
      const FilterVector vector = filters(panel, column);
      survey_sizes(vector, influences)
          .store_aligned(packed + noise_shares_ + panels_.channels(panel).first + column);
      for (std::size_t lane = 0; lane < lanes<float>; ++lane) span = shorter_span(vector, lane, span);
    }
    packed[weight_spans_ + panel] = static_cast<float>(span);
  }

  /// Merges the notes of all panels into those of the first.
  void merge_surveys(float* packed) const {
    for (std::size_t panel = 1; panel < panels_.count(); ++panel) {
      const float* const others = packed + influences_ + panel * round_up(depth_, lanes<float>);
      for (std::size_t channel = 0; channel < depth_; ++channel)
        packed[influences_ + channel] = std::max(packed[influences_ + channel], others[channel]);
      packed[weight_spans_] = std::min(packed[weight_spans_], packed[weight_spans_ + panel]);
    }
  }

  /// Whether no window of the tile is far fainter than its brightest pixel, and none has an exact direct sum.
  /// The windows of 2 x 2 neighbouring outputs share a core of 2 x 2 pixels, which stands for all four.
  bool admits(const InputTile& tile) const {
    constexpr std::size_t cores_across = Block / 2;
    constexpr std::size_t core_count = cores_across * cores_across;
    Floats cores[core_count];
#pragma GCC unroll 4
    for (Floats& core : cores) core = 0.0F;
    Floats whole(0.0F);
    for (std::size_t channel = 0; channel < tile.across; channel += lanes<float>) {
      const Floats influence = Floats::load_aligned(packed_ + influences_ + channel);
      const auto at = [&](std::size_t row, std::size_t column) {
        return Floats::load_unaligned(tile.pixel(row, column) + channel);
      };
#pragma GCC unroll 4
      for (std::size_t i = 0; i < core_count; ++i) {
        const std::size_t top = 1 + i / cores_across * 2;
        const std::size_t left = 1 + i % cores_across * 2;
        const Floats peak =
            peak_of(at(top, left), at(top, left + 1), at(top + 1, left), at(top + 1, left + 1));
        cores[i] = raise_peak(cores[i], peak * influence);
      }
      Floats rim(0.0F);
#pragma GCC unroll 5
      for (std::size_t i = 0; i < last; ++i)
        rim = raise_peak(rim, peak_of(at(0, i), at(i, last), at(last, last - i), at(last - i, 0)));
      whole = raise_peak(whole, rim * influence);
    }
#pragma GCC unroll 4
    for (const Floats& core : cores) whole = raise_peak(whole, core);
    const float brightest = xsimd::reduce_max(whole);
    if (brightest == 0) return true;
    const bool short_weights = packed_[weight_spans_] < measured_span;
#pragma GCC unroll 4
    for (std::size_t i = 0; i < core_count; ++i) {
      const std::size_t row = i / cores_across * 2;
      const std::size_t column = i % cores_across * 2;
      if (row >= tile.rows || column >= tile.columns) continue;
      if (xsimd::none(cores[i] > Floats(brightest * faintest_core))) return false;
      if (short_weights && has_exact_products(tile, row + 1, column + 1)) return false;
    }
    return true;
  }

  /// Whether a vector of each of the block's outputs, `panel_columns` apart, is finite and stands clear of
  /// the noise. `peak` is the largest magnitude among the sums that they were made from.
  [[gnu::always_inline]] bool trusts(const float* outputs, std::size_t rows, std::size_t columns,
                                     std::size_t channel, Floats peak) const {
    // The headroom makes the noise infinite wherever an output could have overflowed. The last term lets
    // zeros pass that were made from zeros alone.
    const Floats noise = xsimd::fma(peak * headroom, Floats::load_aligned(packed_ + noise_shares_ + channel),
                                    Floats(-std::numeric_limits<float>::min()));
    Floats::batch_bool_type clear(true);
#pragma GCC unroll 16
    for (std::size_t i = 0; i < Block * Block; ++i) {
      if (i / Block < rows && i % Block < columns)
        clear = clear & (xsimd::abs(Floats::load_aligned(outputs + i * panel_columns)) > noise);
    }
    return xsimd::all(clear);
  }

 private:
  static constexpr std::size_t last = Block + 1;  ///< The last row or column of a tile.

  /// The shares of the largest of their kind below which a core, a tap or a weight counts as missing.
  static constexpr float faintest_core = 0x1p-5F;
  static constexpr float faintest_tap = 0x1p-8F;
  static constexpr float faintest_weight = 0x1p-10F;

  /// A filter with fewer weights that count picks a few inputs, and the others say nothing about them.
  static constexpr float fewest_weights = 16;

  /// Weights that span so many binary places are not taken for whole numbers.
  static constexpr int measured_span = 18;

  static constexpr float headroom = 1024;

  [[gnu::always_inline]] static Floats peak_of(Floats a, Floats b, Floats c, Floats d) {
    return raise_peak(raise_peak(larger_magnitude(a, b), c), d);
  }

  /// Raises each input channel's influence to its largest weight, as a share of the filter's largest. Returns
  /// the noise of each filter as a share of `peak * headroom`: infinite for one that must always be summed
  /// directly, because a few of its weights outweigh the rest or are not finite.
  Floats survey_sizes(const FilterVector& vector, float* influences) const {
    Floats peak(0.0F);
    Floats weakest_tap(math::top<float>);
    for (std::size_t tap = 0; tap < 9; ++tap) {
      Floats tap_peak(0.0F);
      for (std::size_t channel = 0; channel < depth_; ++channel)
        tap_peak = raise_peak(tap_peak, vector.load(tap, channel));
      peak = raise_peak(peak, tap_peak);
      weakest_tap = math::at_most(weakest_tap, tap_peak);
    }
    const Floats faint = peak * faintest_weight;
    const Floats unit = 1.0F / math::at_least(peak, Floats(std::numeric_limits<float>::min()));
    Floats counted(0.0F);
    for (std::size_t channel = 0; channel < depth_; ++channel) {
      Floats channel_peak(0.0F);
      for (std::size_t tap = 0; tap < 9; ++tap) {
        const Floats size = xsimd::abs(vector.load(tap, channel));
        channel_peak = raise_peak(channel_peak, size);
        counted += math::select(size >= faint, Floats(1.0F), Floats(0.0F));
      }
      const Floats shares = raise_peak(Floats(influences[channel]), channel_peak * unit);
      influences[channel] = xsimd::reduce_max(shares);
    }
    // Rounding errors grow with the root of the number of terms. Ordinary data stays below two thirds of
    // this.
    const float noise = 6 * 0x1p-24F * std::sqrt(static_cast<float>(depth_)) / headroom;
    const auto even = (weakest_tap >= peak * faintest_tap) & (counted >= Floats(fewest_weights));
    return math::select(even, Floats(noise), Floats(math::top<float>));
  }

  /// The places that one filter's weights span, if that is less than `span` and they are not all zero.
  int shorter_span(const FilterVector& vector, std::size_t lane, int span) const {
    BitSpan weights;
    for (std::size_t channel = 0; channel < depth_; ++channel) {
      for (const float* tap : vector.taps) weights.add(tap[channel * vector.stride + lane]);
      if (weights.places() >= span) return span;
    }
    return weights.places() != 0 ? weights.places() : span;
  }

  /// Whether a core has so few digits, as whole numbers do, that its products with some filter are exact.
  /// A direct sum is then likely to be exact too, and Floor or Equal may rely on that.
  [[gnu::noinline]] bool has_exact_products(const InputTile& tile, std::size_t top, std::size_t left) const {
    const int room = std::numeric_limits<float>::digits - static_cast<int>(packed_[weight_spans_]);
    BitSpan inputs;
    for (std::size_t channel = 0; channel < depth_ && inputs.places() <= room; ++channel) {
      for (std::size_t i = 0; i < 4; ++i) inputs.add(tile.pixel(top + i / 2, left + i % 2)[channel]);
    }
    return inputs.places() <= room;
  }

  const float* packed_;
  Panels panels_;
  WinogradTaps<Block> taps_;
  std::size_t depth_;

  // Where the notes start in `packed_`.
  std::size_t noise_shares_;  ///< For each output channel.
  std::size_t influences_;    ///< For each panel and input channel.
  std::size_t weight_spans_;  ///< For each panel.
};

}  // namespace tyke::detail::inline TYKE_ISA
