#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "tyke/compute/conv/channels_last/depthwise_rows.hpp"
#include "tyke/compute/conv/channels_last/dots.hpp"
#include "tyke/compute/conv/channels_last/filters.hpp"
#include "tyke/compute/conv/channels_last/winograd_filters.hpp"
#include "tyke/compute/convert/widen.hpp"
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

/// Packs weights that are not empty. Those of a dense convolution stay as narrow as they are.
/// `block` is from `winograd_block`.
inline Result<Filters<float>> float_filters(Preparer& preparer, const FilterShape& shape, StoredFloats w,
                                            std::size_t block, bool dilated) {
  if (!dilated && suits_dots(shape)) {
    return dot_filters(preparer, shape, [&](std::size_t channel, std::size_t input, std::size_t tap) {
      float weight = 0;
      w.read(shape.index(channel, input, tap), 1, &weight);
      return weight;
    });
  }
  if (shape.is_depthwise()) {
    return depthwise_filters<float>(preparer, shape, [&](std::size_t channel, std::size_t tap) {
      float weight = 0;
      w.read(shape.index(channel, 0, tap), 1, &weight);
      return weight;
    });
  }
  const auto read = [&](std::size_t channel, std::size_t first, std::size_t count, float* target) {
    w.read(shape.index(channel, first, 0), count * shape.taps, target);
  };
  if (block == 4) return winograd_filters<WinogradOf4>(preparer, shape.outputs, shape.inputs, read);
  if (block == 2) return winograd_filters<WinogradOf2>(preparer, shape.outputs, shape.inputs, read);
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

inline Status convolve_floats(Context& context, const ConvShape& conv, const Filters<float>& filters,
                              const FloatReader& reader, const FloatWriter& writer) {
  const PixelSource<float> source = reader.source();
  const bool done = filters.finite_depthwise && source.in_place != nullptr &&
                    convolve_depthwise_rows(context, conv, source.in_place,
                                            static_cast<const float*>(filters.weights.data), writer);
  return done ? Status() : filters.convolve(context, conv, source, writer.sink());
}

}  // namespace tyke::detail::inline TYKE_ISA
