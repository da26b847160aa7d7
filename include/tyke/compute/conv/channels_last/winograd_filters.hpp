#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "tyke/compute/conv/channels_last/filters.hpp"
#include "tyke/compute/conv/channels_last/winograd.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// Whether Winograd's method applies, with enough channels and output pixels to repay its transforms.
inline bool suits_winograd(const WindowSpec& spec, const Shape& w, std::int64_t group, std::int64_t pixels) {
  const auto all_one = [](std::span<const std::int64_t> values) {
    return std::ranges::count(values, 1) == std::ssize(values);
  };
  return Shape(w.axes(2)) == Shape{3, 3} && all_one(spec.strides) && all_one(spec.dilations) && group == 1 &&
         w[0] >= 16 && w[1] >= 16 && pixels >= 36;
}

/// The side of the output blocks that pay for floats on about so many pixels, or 0. Larger blocks have larger
/// weights, which few pixels cannot repay reading, and with which wide layers would take too much memory.
inline std::size_t winograd_block(const WindowSpec& spec, const Shape& w, std::int64_t group,
                                  std::int64_t pixels) {
  if (!suits_winograd(spec, w, group, pixels)) return 0;
  const std::int64_t pairs = w[0] * w[1];
  if (pairs < std::int64_t{2 * lanes<float> * lanes<float>}) return 0;
  if (pixels >= 144 && pairs / 128 <= pixels) return 4;
  return pairs / 512 <= pixels ? 2 : 0;
}

/// Transforms and packs weights that have `depth` words a tap. `read(channel, first, count, target)` writes
/// the nine taps of each of `count` words of one output channel.
template <class Form, class Phase, class Read>
Result<Filters<typename Form::Word>> winograd_filters(Phase& phase, std::size_t outputs, std::size_t depth,
                                                      Read read) {
  using Word = typename Form::Word;
  constexpr std::size_t at_once = 8;
  constexpr std::size_t taps = 9;
  const std::size_t rows = depth * Winograd<Form>::points;
  constexpr bool guarded = Winograd<Form>::guarded;
  using Taps = WinogradTaps<Form::outputs>;
  using Guard = WinogradGuard<Form::outputs>;
  const std::size_t words = guarded ? Guard(outputs, depth).floats() : packed_words(1, outputs, rows);
  TYKE_ASSIGN(Word* const packed, filter_memory<Word>(phase, words));
  const Panels panels(outputs);
  phase.parallel_for(
      panels.count(), rows * panel_columns, [&](std::size_t begin, std::size_t end, std::size_t) {
        for (std::size_t panel = begin; panel < end; ++panel) {
          const IndexRange channels = panels.channels(panel);
          const std::size_t width = panels.width(panel);
          alignas(buffer_alignment) Word by_tap[taps * at_once * panel_columns]{};
          for (std::size_t first = 0; first < depth; first += at_once) {
            const std::size_t count = std::min(at_once, depth - first);
            for (std::size_t column = 0; column < channels.size(); ++column) {
              Word given[at_once * taps];
              read(channels.first + column, first, count, given);
              for (std::size_t word = 0; word < count; ++word) {
#pragma GCC unroll 9
                for (std::size_t tap = 0; tap < taps; ++tap)
                  by_tap[(tap * at_once + word) * width + column] = given[word * taps + tap];
              }
            }
            Winograd<Form>::transform_weights(by_tap, at_once * width, count * width,
                                              packed + channels.first * rows + first * width, depth * width);
            for (std::size_t tap = 0; guarded && tap < taps; ++tap) {
              if (Taps::is_corner(tap)) continue;
              std::copy_n(by_tap + tap * at_once * width, count * width,
                          packed + Taps(outputs, depth).offset(panel, tap) + first * width);
            }
          }
          if constexpr (guarded) Guard(outputs, depth, packed).survey(panel, packed);
        }
      });
  if constexpr (guarded) Guard(outputs, depth, packed).merge_surveys(packed);
  return Filters<Word>{{packed}, &Winograd<Form>::convolve};
}

}  // namespace tyke::detail::inline TYKE_ISA
