#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "tyke/compute/channels_last/filters.hpp"
#include "tyke/compute/channels_last/winograd.hpp"
#include "tyke/compute/widen.hpp"
#include "tyke/core/operator.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// Elements of float or a narrow float.
struct StoredFloats {
  const void* data;
  const Codec* codec;  ///< Null for float.

  void read(std::size_t first, std::size_t count, float* target) const {
    if (codec == nullptr) {
      std::copy_n(static_cast<const float*>(data) + first, count, target);
    } else {
      codec->widen(static_cast<const std::byte*>(data) + first * codec->element_bytes, target, count);
    }
  }
};

/// The side of Winograd's output blocks that pays for a 3 x 3 convolution with so many output pixels, or 0.
/// Its weights are larger, so few pixels cannot repay reading them, and wide layers would take too much
/// memory.
inline std::size_t winograd_block(const FilterShape& shape, std::size_t pixels) {
  const std::size_t pairs = shape.inputs * shape.outputs;
  if (shape.groups != 1 || shape.inputs < 16 || shape.outputs < 16) return 0;
  if (pixels >= 144 && pairs <= 128 * pixels) return 4;
  return pixels >= 36 && pairs <= 512 * pixels ? 2 : 0;
}

template <class Form>
Result<Filters<float>> winograd_filters(Preparer& preparer, const FilterShape& shape, StoredFloats w) {
  constexpr std::size_t at_once = 8;  // input channels
  constexpr std::size_t taps = 9;
  const std::size_t rows = shape.inputs * Winograd<Form>::points;
  TYKE_ASSIGN(float* const packed, filter_memory<float>(preparer, packed_words(1, shape.outputs, rows)));
  const Panels panels(shape.outputs);
  preparer.parallel_for(
      panels.count(), rows * panel_columns, [&](std::size_t begin, std::size_t end, std::size_t) {
        for (std::size_t panel = begin; panel < end; ++panel) {
          const IndexRange channels = panels.channels(panel);
          const std::size_t width = panels.width(panel);
          alignas(buffer_alignment) float by_tap[taps * at_once * panel_columns]{};
          for (std::size_t first = 0; first < shape.inputs; first += at_once) {
            const std::size_t count = std::min(at_once, shape.inputs - first);
            for (std::size_t column = 0; column < channels.size(); ++column) {
              float given[at_once][taps];
              w.read(shape.index(channels.first + column, first, 0), count * taps, &given[0][0]);
              for (std::size_t input = 0; input < count; ++input) {
                for (std::size_t tap = 0; tap < taps; ++tap)
                  by_tap[(tap * at_once + input) * width + column] = given[input][tap];
              }
            }
            Winograd<Form>::transform_weights(by_tap, at_once * width, count * width,
                                              packed + channels.first * rows + first * width,
                                              shape.inputs * width);
          }
        }
      });
  return Filters<float>{{packed}, &Winograd<Form>::convolve};
}

/// Packs weights that are not empty. Those of a dense convolution stay as narrow as they are.
/// `block` is from `winograd_block`.
inline Result<Filters<float>> float_filters(Preparer& preparer, const FilterShape& shape, StoredFloats w,
                                            std::size_t block) {
  if (shape.is_depthwise()) {
    return depthwise_filters<float>(preparer, shape, [&](std::size_t channel, std::size_t tap) {
      float weight = 0;
      w.read(shape.index(channel, 0, tap), 1, &weight);
      return weight;
    });
  }
  if (block == 4) return winograd_filters<WinogradOf4>(preparer, shape, w);
  if (block == 2) return winograd_filters<WinogradOf2>(preparer, shape, w);
  const auto pack = [&]<class Stored>(const Stored* elements) {
    const auto weight = [shape, elements](std::size_t channel, std::size_t input, std::size_t tap) {
      return elements[shape.index(channel, input, tap)];
    };
    return dense_filters<float>(preparer, shape, shape.inputs, weight,
                                w.codec != nullptr ? w.codec->widen : nullptr);
  };
  if (w.codec == nullptr) return pack(static_cast<const float*>(w.data));
  return w.codec->element_bytes == 2 ? pack(static_cast<const Bits<2>*>(w.data))
                                     : pack(static_cast<const Bits<1>*>(w.data));
}

}  // namespace tyke::detail::inline TYKE_ISA
