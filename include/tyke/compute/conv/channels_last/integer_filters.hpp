#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "tyke/compute/conv/channels_last/quads.hpp"
#include "tyke/compute/conv/channels_last/winograd_filters.hpp"
#include "tyke/compute/simd/narrow_lanes.hpp"
#include "tyke/core/preparer.hpp"

namespace tyke::detail::inline TYKE_ISA {

// Convolution of 8-bit codes where quads do not serve. Zero points are taken off as codes are widened to 16
// bits, so that padding is 0 and every product and sum of a pair is exact.

/// uint8 or int8 elements. `flip` turns either into unsigned numbers with the same differences.
struct ByteCodes {
  const std::uint8_t* data = nullptr;
  std::uint8_t flip = 0;

  ByteCodes(const TensorView& tensor, ElementType type)
      : data(static_cast<const std::uint8_t*>(tensor.data)), flip(type == ElementType::int8 ? 0x80 : 0) {}
  explicit ByteCodes(const TensorView& tensor) : ByteCodes(tensor, tensor.type) {}

  /// An omitted tensor is all zeros.
  std::int32_t operator[](std::size_t index) const { return (data != nullptr ? data[index] : 0) ^ flip; }
};

constexpr std::int32_t pair_of(std::int32_t low, std::int32_t high) {
  return static_cast<std::int32_t>((static_cast<std::uint32_t>(low) & 0xFFFF) |
                                   static_cast<std::uint32_t>(high) << 16);
}

/// `lanes` pairs of consecutive codes, less their zero point.
inline Batch<std::int32_t> load_code_pairs(const std::uint8_t* codes, std::uint8_t flip, std::int32_t zero) {
  using Bytes [[gnu::vector_size(2 * lanes<std::int32_t>)]] = std::uint8_t;
  using Halves [[gnu::vector_size(4 * lanes<std::int32_t>)]] = std::int16_t;
  const Halves halves =
      __builtin_convertvector(load_register<Bytes>(codes) ^ flip, Halves) - static_cast<std::int16_t>(zero);
  return Batch<std::int32_t>::load_unaligned(
      std::bit_cast<std::array<std::int32_t, lanes<std::int32_t>>>(halves).data());
}

/// Reads channels-last codes as words: one channel in each for a depthwise convolution, and otherwise two of
/// a group.
struct CodeReader {
  ByteCodes x;
  std::int32_t zero;
  FilterShape shape;

  /// The source lasts as long as this reader.
  PixelSource<std::int32_t> source() const {
    return {shape.groups * ceil_div(shape.inputs, 2), nullptr, *this};
  }

  void operator()(std::size_t pixel, std::size_t count, std::int32_t* target, std::size_t stride) const {
    const std::size_t channels = shape.groups * shape.inputs;
    if (2 * stride == channels) return read_pairs(pixel * channels, count * channels, target);
    if (channels == 3 && stride == 2) return read_colours(pixel * channels, count, target);
    for (std::size_t first = pixel * channels; count-- > 0; first += channels, target += stride) {
      if (shape.inputs == 1) {
        read_singles(first, channels, target);
        continue;
      }
      for (std::size_t group = 0; group < shape.groups; ++group) {
        read_pairs(first + group * shape.inputs, shape.inputs, target + group * ceil_div(shape.inputs, 2));
      }
    }
  }

 private:
  static constexpr std::size_t width = lanes<std::int32_t>;

  void read_pairs(std::size_t first, std::size_t count, std::int32_t* target) const {
    const ByteCodes codes = x;
    const std::int32_t offset = zero;
    for (; count >= 2 * width; count -= 2 * width, first += 2 * width, target += width) {
      load_code_pairs(codes.data + first, codes.flip, offset).store_unaligned(target);
    }
    for (std::size_t i = 0; i < count; i += 2) {
      *target++ = pair_of(codes[first + i] - offset, i + 1 < count ? codes[first + i + 1] - offset : 0);
    }
  }

  /// The first layer of most networks.
  void read_colours(std::size_t first, std::size_t count, std::int32_t* target) const {
    const std::uint8_t* codes = x.data + first;
    const std::int32_t flip = x.flip;
    const std::int32_t offset = zero;
    for (; count-- > 0; codes += 3, target += 2) {
      target[0] = pair_of((codes[0] ^ flip) - offset, (codes[1] ^ flip) - offset);
      target[1] = pair_of((codes[2] ^ flip) - offset, 0);
    }
  }

  /// The upper halves, which hold the sign, meet zeros in the weights.
  void read_singles(std::size_t first, std::size_t count, std::int32_t* target) const {
    const ByteCodes codes = x;
    const std::int32_t offset = zero;
    std::size_t i = 0;
    for (; i + width <= count; i += width) {
      ((load_codes<1>(codes.data + first + i) ^ std::int32_t{codes.flip}) - offset)
          .store_unaligned(target + i);
    }
    for (; i < count; ++i) target[i] = codes[first + i] - offset;
  }
};

inline void widen_code_pairs(const void* source, std::int32_t* target, std::size_t count) {
  for (std::size_t i = 0; i < count; i += lanes<std::int32_t>) {
    load_code_pairs(static_cast<const std::uint8_t*>(source) + 2 * i, 0x80, 0x80).store_aligned(target + i);
  }
}

/// Whether `holds(value(channel, i, tap))` for each i below `count`.
template <class Value, class Holds>
bool all_weights(const FilterShape& shape, std::size_t count, Value value, Holds holds) {
  for (std::size_t channel = 0; channel < shape.channels(); ++channel) {
    for (std::size_t i = 0; i < count; ++i) {
      for (std::size_t tap = 0; tap < shape.taps; ++tap) {
        if (!holds(value(channel, i, tap))) return false;
      }
    }
  }
  return true;
}

template <class Weight>
bool fit_bytes(const FilterShape& shape, Weight weight) {
  return all_weights(shape, shape.inputs, weight,
                     [](std::int32_t each) { return each >= -128 && each < 128; });
}

template <class Quad>
bool are_safe_quads(const FilterShape& shape, Quad quad) {
  return !quad_products_saturate || all_weights(shape, ceil_div(shape.inputs, 4), quad, is_safe_quad);
}

/// Packs weights that are not empty, less their zero points, of which there are one or one a channel. They
/// stay bytes if the zero points are in the middle of the range.
template <class Phase>
Result<Filters<std::int32_t>> integer_filters(Phase& phase, const FilterShape& shape, const TensorView& w,
                                              const TensorView& zero_point,
                                              [[maybe_unused]] bool by_winograd = false) {
  const ByteCodes codes(w);
  const ByteCodes zeros(zero_point, w.type);
  const std::size_t zero_step = zero_point && zero_point.size() > 1 ? 1 : 0;
  const auto weight = [=](std::size_t channel, std::size_t input, std::size_t tap) {
    return input < shape.inputs ? codes[shape.index(channel, input, tap)] - zeros[channel * zero_step] : 0;
  };
  bool centred = true;
  for (std::size_t channel = 0; channel < shape.channels(); ++channel)
    centred &= zeros[channel * zero_step] == 0x80;
  if (shape.is_depthwise() && shape.planar && shape.taps <= 256) {
    const auto of_tap = [&](std::size_t channel, std::size_t tap) { return weight(channel, 0, tap); };
    if constexpr (!quad_products_saturate) {
      if (centred) return row_filters<4>(phase, shape, of_tap);
    }
    return row_filters<2>(phase, shape, of_tap);
  }
  // Without VNNI, quads take as many multiplications as pairs, of which Winograd's method needs less than
  // half. Its weights are larger, so the widest layers do without.
  [[maybe_unused]] const bool pairs_win = quad_products_saturate && by_winograd && shape.inputs >= 32 &&
                                          shape.inputs * shape.outputs <= 256 * 256;
  if constexpr (has_quad_products) {
    const auto quad = [=](std::size_t channel, std::size_t word, std::size_t tap) {
      return word_of<4>([&](std::size_t i) { return weight(channel, 4 * word + i, tap); });
    };
    if (!pairs_win && !shape.is_depthwise() && !sums_can_wrap(ceil_div(shape.inputs, 2) * shape.taps) &&
        (centred || fit_bytes(shape, weight)) && are_safe_quads(shape, quad))
      return quad_filters(phase, shape, quad);
  }
  if (shape.is_depthwise() && !sums_can_wrap(shape.taps)) {
    return depthwise_filters<std::int32_t>(phase, shape, [&](std::size_t channel, std::size_t tap) {
      return pair_of(weight(channel, 0, tap), 0);
    });
  }
  const std::size_t depth = ceil_div(shape.inputs, 2);
  const auto halves = [=](std::size_t channel, std::size_t word, std::size_t tap) {
    return pair_of(weight(channel, 2 * word, tap), weight(channel, 2 * word + 1, tap));
  };
  if constexpr (std::is_same_v<Phase, Preparer>) {
    const auto read = [&](std::size_t channel, std::size_t first, std::size_t count, std::int32_t* target) {
      for (std::size_t word = first; word < first + count; ++word) {
        for (std::size_t tap = 0; tap < shape.taps; ++tap) *target++ = halves(channel, word, tap);
      }
    };
    if (by_winograd && shape.inputs <= IntegerWinogradOf2::most_channels)
      return winograd_filters<IntegerWinogradOf2>(phase, shape.outputs, depth, read);
  }
  if (centred) {
    const auto bytes = [=](std::size_t channel, std::size_t word, std::size_t tap) {
      return std::array{static_cast<std::int8_t>(weight(channel, 2 * word, tap)),
                        static_cast<std::int8_t>(weight(channel, 2 * word + 1, tap))};
    };
    return dense_filters<std::int32_t>(phase, shape, depth, bytes, &widen_code_pairs);
  }
  return dense_filters<std::int32_t>(phase, shape, depth, halves, nullptr);
}

}  // namespace tyke::detail::inline TYKE_ISA
