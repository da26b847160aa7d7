#pragma once

// Linear quantisation and its inverse, a tile at a time. The loops are keyed by the width of a code, not by
// its type, and whatever they do not take directly goes through a `Converter`.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "tyke/compute/convert/convert.hpp"
#include "tyke/compute/convert/quantize_layout.hpp"
#include "tyke/compute/convert/unpack.hpp"
#include "tyke/compute/simd/narrow_lanes.hpp"
#include "tyke/core/context.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// The lowest value of an integer type of at most 16 bits.
constexpr std::int32_t lowest_code(ElementType type) {
  return signed_integers.contains(type) ? -(1 << (bits_of(type) - 1)) : 0;
}

/// Calls `work(first, count)` for each tile of `size` elements, on any thread.
template <class Work>
void for_each_quantize_tile(const Context& context, std::size_t size, const Work& work) {
  context.parallel_for(ceil_div(size, quantize_tile), quantize_tile / 2,
                       [&](std::size_t begin, std::size_t end, std::size_t /*worker*/) {
                         for (std::size_t tile = begin; tile < end; ++tile) {
                           work(tile * quantize_tile, std::min(quantize_tile, size - tile * quantize_tile));
                         }
                       });
}

/// One tile's working memory. The loops run over whole vectors, so a ragged tile is copied here first.
struct QuantizeTile {
  std::size_t first;
  std::size_t count;
  TileParameters scale;
  TileParameters zero;
  alignas(64) std::array<float, quantize_tile> floats;
  alignas(64) std::array<std::uint8_t, 2 * quantize_tile> codes;

  QuantizeTile(std::size_t first_element, std::size_t elements) : first(first_element), count(elements) {
    if (!ragged()) return;
    std::fill_n(floats.data() + count - count % lanes<float>, lanes<float>, 0.0F);
    std::fill_n(codes.data(), 2 * round_up(count, lanes<float>), std::uint8_t{0});
  }

  bool ragged() const { return count % lanes<float> != 0; }
};

/// y = saturate(round(x / scale) + zero) for an integer y, where NaN counts as 0; and for a float y, the
/// nearest value to x / scale + zero.
struct Quantizer {
  QuantizeLayout layout{};
  const float* scale = nullptr;
  const float* zero = nullptr;          ///< Null for 0.
  const double* exact_scale = nullptr;  ///< In place of `scale`, to divide in double.
  const Codec* precision = nullptr;  ///< Rounds the operands and the quotient, to divide in a narrow float.
  bool saturate = true;              ///< For an 8-bit float y.

  [[gnu::noinline]] void operator()(const Context& context, const TensorView& x, const TensorView& y) const {
    const Converter load(x.type, exact_scale != nullptr ? ElementType::float64 : ElementType::float32);
    const Converter store(ElementType::float32, y.type, {.saturate = saturate});
    for_each_quantize_tile(context, x.size(), [&](std::size_t first, std::size_t count) {
      QuantizeTile tile(first, count);
      tile.zero.gather(layout, zero, first, count);
      const float* const dividends = load_dividends(load, x, tile);
      if (!float_types.contains(y.type)) return store_integers(dividends, tile, y);
      for (std::size_t index = 0; index < count; index += lanes<float>) {
        // Subtracting the negated zero point keeps a quotient of -0.
        const Batch<float> quotient = Batch<float>::load_unaligned(dividends + index) / tile.scale.at(index);
        (quotient - (Batch<float>(0) - tile.zero.at(index))).store_aligned(tile.floats.data() + index);
      }
      store(tile.floats.data(), 0, y.data, first, count);
    });
  }

 private:
  /// Sets the tile's scales, and returns what is to be divided by them in float.
  const float* load_dividends(const Converter& load, const TensorView& x, QuantizeTile& tile) const {
    if (exact_scale != nullptr) return divide_in_double(load, x, tile);
    tile.scale.gather(layout, scale, tile.first, tile.count);
    if (x.type == ElementType::float32 && precision == nullptr && !tile.ragged()) {
      return static_cast<const float*>(x.data) + tile.first;
    }
    load(x.data, tile.first, tile.floats.data(), 0, tile.count);
    if (precision != nullptr) divide_in_narrow_float(tile);
    return tile.floats.data();
  }

  const float* divide_in_double(const Converter& load, const TensorView& x, QuantizeTile& tile) const {
    std::array<double, quantize_tile> values;
    load(x.data, tile.first, values.data(), 0, tile.count);
    for (std::size_t index = 0; index < tile.count; ++index) {
      const double quotient = values[index] / exact_scale[layout.run_at(tile.first + index).parameter];
      tile.floats[index] = convert_rule::to_float_odd(quotient, {});
    }
    tile.scale.fill(1);
    return tile.floats.data();
  }

  void divide_in_narrow_float(QuantizeTile& tile) const {
    const std::size_t padded = round_up(tile.count, lanes<float>);
    const auto round = [&](float* values) {
      precision->narrow(values, tile.codes.data(), padded);
      precision->widen(tile.codes.data(), values, padded);
    };
    alignas(64) std::array<float, quantize_tile> divisors;
    for (std::size_t index = 0; index < padded; index += lanes<float>) {
      tile.scale.at(index).store_aligned(divisors.data() + index);
    }
    round(divisors.data());
    round(tile.floats.data());
    for (std::size_t index = 0; index < padded; ++index) tile.floats[index] /= divisors[index];
    round(tile.floats.data());
    tile.scale.fill(1);
  }

  static void store_integers(const float* dividends, QuantizeTile& tile, const TensorView& y) {
    const std::size_t bits = bits_of(y.type);
    std::uint8_t* const target = static_cast<std::uint8_t*>(y.data) + tile.first * bits / 8;
    std::uint8_t* const codes = bits < 8 || tile.ragged() ? tile.codes.data() : target;
    (bits == 16 ? round_to_codes<2> : round_to_codes<1>)(dividends, tile, y.type, codes);
    if (bits < 8) {
      pack_bits(bits, codes, target, tile.count);
    } else if (codes != target) {
      std::memcpy(target, codes, tile.count * bits / 8);
    }
  }

  template <std::size_t Bytes>
  static void round_to_codes(const float* dividends, const QuantizeTile& tile, ElementType type,
                             std::uint8_t* codes) {
    const std::int32_t mask = (1 << bits_of(type)) - 1;
    const Batch<float> low(static_cast<float>(lowest_code(type)));
    const Batch<float> high(static_cast<float>(lowest_code(type) + mask));
    for (std::size_t index = 0, count = tile.count; index < count; index += lanes<float>) {
      const Batch<float> zero_point = tile.zero.at(index);
      const Batch<float> quotient = Batch<float>::load_unaligned(dividends + index) / tile.scale.at(index);
      const Batch<float> number = xsimd::select(xsimd::isnan(quotient), Batch<float>(0), quotient);
      const Batch<float> bounded = xsimd::min(xsimd::max(number, low - zero_point), high - zero_point);
      // The last place of a sum with 1.5 * 2^23 is 1, so it rounds to even and its low bits are the integer.
      const Batch<float> code = (bounded + 0x1.8p23F) + zero_point;
      store_codes<Bytes>(xsimd::bitwise_cast<std::int32_t>(code) & mask, codes + index * Bytes);
    }
  }
};

/// y = (x - zero) * scale, computed in float and rounded to y's type.
struct Dequantizer {
  QuantizeLayout layout{};
  const float* scale = nullptr;
  const float* zero = nullptr;               ///< Null for 0.
  const std::int32_t* exact_zero = nullptr;  ///< In place of `zero` for an int32 x, which float cannot hold.

  [[gnu::noinline]] void operator()(const Context& context, const TensorView& x, const TensorView& y) const {
    const Converter load(x.type, ElementType::float32);
    const Converter store(ElementType::float32, y.type);
    for_each_quantize_tile(context, x.size(), [&](std::size_t first, std::size_t count) {
      QuantizeTile tile(first, count);
      tile.scale.gather(layout, scale, first, count);
      tile.zero.gather(layout, zero, first, count);
      const bool direct = y.type == ElementType::float32 && !tile.ragged();
      float* const results = direct ? static_cast<float*>(y.data) + first : tile.floats.data();
      if (float_types.contains(x.type) || x.type == ElementType::int32) {
        load_floats(load, x, tile);
        rescale(tile, results,
                [&](std::size_t index) { return Batch<float>::load_aligned(&tile.floats[index]); });
      } else {
        (bits_of(x.type) == 16 ? rescale_codes<2> : rescale_codes<1>)(integer_codes(x, tile), x.type, tile,
                                                                      results);
      }
      if (!direct) store(results, 0, y.data, first, count);
    });
  }

 private:
  void load_floats(const Converter& load, const TensorView& x, QuantizeTile& tile) const {
    if (exact_zero == nullptr) return load(x.data, tile.first, tile.floats.data(), 0, tile.count);
    const std::int32_t* const values = static_cast<const std::int32_t*>(x.data) + tile.first;
    for (std::size_t index = 0; index < tile.count; ++index) {
      const std::int64_t zero_point = exact_zero[layout.run_at(tile.first + index).parameter];
      tile.floats[index] = static_cast<float>(values[index] - zero_point);
    }
  }

  /// The tile's codes, with whole bytes each.
  static const std::uint8_t* integer_codes(const TensorView& x, QuantizeTile& tile) {
    const std::size_t bits = bits_of(x.type);
    const std::uint8_t* const source = static_cast<const std::uint8_t*>(x.data) + tile.first * bits / 8;
    if (bits < 8) {
      unpack_bits(bits, source, tile.codes.data(), tile.count);
    } else if (tile.ragged()) {
      std::memcpy(tile.codes.data(), source, tile.count * bits / 8);
    } else {
      return source;
    }
    return tile.codes.data();
  }

  template <class Load>
  static void rescale(const QuantizeTile& tile, float* results, const Load& load) {
    for (std::size_t index = 0, count = tile.count; index < count; index += lanes<float>) {
      ((load(index) - tile.zero.at(index)) * tile.scale.at(index)).store_unaligned(results + index);
    }
  }

  template <std::size_t Bytes>
  static void rescale_codes(const std::uint8_t* codes, ElementType type, const QuantizeTile& tile,
                            float* results) {
    const Batch<std::int32_t> sign_bit(-lowest_code(type));
    rescale(tile, results, [&](std::size_t index) {
      return xsimd::to_float((load_codes<Bytes>(codes + index * Bytes) ^ sign_bit) - sign_bit);
    });
  }
};

}  // namespace tyke::detail::inline TYKE_ISA
