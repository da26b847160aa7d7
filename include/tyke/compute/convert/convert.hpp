#pragma once

// Conversion between any two real element types, as Cast defines it. A source is first widened exactly to one
// of five hubs (int32, int64, uint64, float, double), so the loops number about the types, not their pairs.
//
// Floats are rounded once, to nearest even. Integers wrap. A float becomes an integer by truncation: NaN
// gives 0 and a value out of range saturates, except that the 2- and 4-bit integers wrap, as ONNX's test
// cases demand.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "tyke/compute/convert/convert_steps.hpp"
#include "tyke/compute/convert/unpack.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// One conversion, routed once and run any number of times. Neither type may be string or complex.
class Converter {
 public:
  Converter(ElementType from, ElementType to, ConvertOptions options = {})
      : source_bits_(bits_of(from)), target_bits_(bits_of(to)) {
    settings_.options = options;
    constexpr ElementSet integers = signed_integers | unsigned_integers;
    const bool same_bits =
        from == to || (source_bits_ == target_bits_ && (ElementSet{from, to} - integers).empty());
    if (same_bits && !(options.saturate && to == ElementType::float8e5m2)) return;

    const ElementType hub = add_widening(from);
    if (to == ElementType::boolean) {
      add_test_for_zero(hub);
    } else if (integers.contains(to)) {
      add_to_integer(hub, to);
    } else if (to == ElementType::float32 || to == ElementType::float64) {
      add_to_wide_float(hub, to);
    } else {
      add_to_minifloat(hub, to);
    }
  }

  /// Offsets count elements, and the two ranges must not overlap. In a packed target, the elements before the
  /// range are kept and the rest of its last byte is zeroed: write in ascending order, or in whole bytes.
  void operator()(const void* source, std::size_t source_offset, void* target, std::size_t target_offset,
                  std::size_t count) const {
    const auto* input = static_cast<const std::byte*>(source);
    auto* output = static_cast<std::byte*>(target);
    if (step_count_ == 0 && source_bits_ >= 8 && count != 0) {
      const std::size_t size = source_bits_ / 8;
      std::memmove(output + target_offset * size, input + source_offset * size, count * size);
      return;
    }
    for (std::size_t done = 0; done < count; done += block) {
      run_block(input, source_offset + done, output, target_offset + done, std::min(block, count - done));
    }
  }

 private:
  static constexpr std::size_t block = 8 * convert_chunk;

  void run_block(const std::byte* source, std::size_t source_offset, std::byte* target,
                 std::size_t target_offset, std::size_t count) const {
    // Steps alternate between two buffers. The caller's memory serves directly where no padding is needed.
    alignas(64) std::array<std::array<std::byte, block * sizeof(double)>, 2> buffers;
    const std::size_t padding = (0 - count) % convert_chunk;
    const std::byte* input = buffers[1].data();
    if (padding != 0) {
      for (auto& buffer : buffers) std::memset(buffer.data(), 0, (count + padding) * sizeof(double));
    }
    if (source_bits_ < 8) {
      unpack_bits(source_bits_, source, source_offset, reinterpret_cast<std::uint8_t*>(buffers[1].data()),
                  count);
    } else if (padding != 0) {
      std::memcpy(buffers[1].data(), source + source_offset * (source_bits_ / 8), count * (source_bits_ / 8));
    } else {
      input = source + source_offset * (source_bits_ / 8);
    }

    const bool direct = padding == 0 && target_bits_ >= 8;
    std::byte* const destination = target + target_offset * (target_bits_ / 8);
    for (std::size_t step = 0; step < step_count_; ++step) {
      std::byte* const output = direct && step + 1 == step_count_ ? destination : buffers[step % 2].data();
      steps_[step](input, output, count, settings_);
      input = output;
    }

    if (target_bits_ < 8) {
      pack_bits(target_bits_, reinterpret_cast<const std::uint8_t*>(input), target, target_offset, count);
    } else if (!direct) {
      std::memcpy(destination, input, count * (target_bits_ / 8));
    }
  }

  void add(ConvertStep step) { steps_[step_count_++] = step; }

  template <class From, class To, std::size_t chunk = convert_chunk>
  void add_cast() {
    add(convert_step<From, convert_rule::cast<From, To>, chunk>);
  }

  /// Returns the hub.
  ElementType add_widening(ElementType from) {
    if (from == ElementType::float8e8m0) {
      add_cast<float8e8m0, float, 1>();
    } else if (from == ElementType::float4e2m1) {
      add_cast<float4e2m1, float, 1>();
    } else if (from == ElementType::float6e2m3) {
      add_cast<float6e2m3, float, 1>();
    } else if (from == ElementType::float6e3m2) {
      add_cast<float6e3m2, float, 1>();
    } else if (narrow_floats.contains(from)) {
      settings_.source_codec = &codec_of(from);
      add(widen_step);
    } else if (from == ElementType::uint32) {
      add_cast<std::uint32_t, std::int64_t>();
      return ElementType::int64;
    } else if (source_bits_ > 16) {
      return from;
    } else if (from == ElementType::boolean) {
      add(convert_step<std::uint8_t, convert_rule::nonzero<std::uint8_t, std::int32_t>>);
    } else {
      if (signed_integers.contains(from)) settings_.sign_bit = 1 << (source_bits_ - 1);
      add(source_bits_ == 16 ? convert_step<std::uint16_t, convert_rule::extend<std::uint16_t>>
                             : convert_step<std::uint8_t, convert_rule::extend<std::uint8_t>>);
    }
    return float_types.contains(from) ? ElementType::float32 : ElementType::int32;
  }

  void add_test_for_zero(ElementType hub) {
    using convert_rule::nonzero;
    if (hub == ElementType::float32) return add(convert_step<float, nonzero<float, std::uint8_t>>);
    if (hub == ElementType::float64) return add(convert_step<double, nonzero<double, std::uint8_t>>);
    if (hub == ElementType::int32)
      return add(convert_step<std::int32_t, nonzero<std::int32_t, std::uint8_t>>);
    add(convert_step<std::int64_t, nonzero<std::int64_t, std::uint8_t>>);
  }

  void add_to_integer(ElementType hub, ElementType to) {
    if (float_types.contains(hub)) {
      add_truncation(hub, to);
    } else if (hub == ElementType::int32 && target_bits_ == 64) {
      add_cast<std::int32_t, std::int64_t>();
    } else if (hub != ElementType::int32 && target_bits_ < 64) {
      add_cast<std::int64_t, std::int32_t>();
    }
    if (target_bits_ == 16) add(convert_step<std::int32_t, convert_rule::clamp_and_wrap<std::uint16_t>>);
    if (target_bits_ <= 8) add(convert_step<std::int32_t, convert_rule::clamp_and_wrap<std::uint8_t>>);
  }

  /// From a float hub to `to`, or to int32 if `to` is narrower.
  void add_truncation(ElementType hub, ElementType to) {
    using convert_rule::truncate;
    if (target_bits_ == 8 || target_bits_ == 16) {
      const int range = 1 << target_bits_;
      settings_.low = signed_integers.contains(to) ? -range / 2 : 0;
      settings_.high = settings_.low + range - 1;
    }
    const bool through_int32 = target_bits_ < 32 || to == ElementType::int32;
    if (hub == ElementType::float32) {
      if (through_int32) return add(convert_step<float, truncate<float, std::int32_t>>);
      add_cast<float, double>();
    }
    if (through_int32) return add(convert_step<double, truncate<double, std::int32_t>>);
    if (to == ElementType::int64) return add(convert_step<double, truncate<double, std::int64_t>>);
    if (to == ElementType::uint32) return add(convert_step<double, truncate<double, std::uint32_t>, 1>);
    add(convert_step<double, truncate<double, std::uint64_t>, 1>);
  }

  void add_to_wide_float(ElementType hub, ElementType to) {
    if (hub == to) return;
    const bool single = to == ElementType::float32;
    switch (hub) {
      case ElementType::int32:
        return single ? add_cast<std::int32_t, float>() : add_cast<std::int32_t, double>();
      case ElementType::int64:
        return single ? add_cast<std::int64_t, float>() : add_cast<std::int64_t, double>();
      case ElementType::uint64:
        return single ? add_cast<std::uint64_t, float, 1>() : add_cast<std::uint64_t, double, 1>();
      default:
        return single ? add_cast<double, float>() : add_cast<float, double>();
    }
  }

  void add_to_minifloat(ElementType hub, ElementType to) {
    using convert_rule::to_double_odd;
    if (source_bits_ <= 16 || hub == ElementType::float32) {
      add_to_wide_float(hub, ElementType::float32);
    } else {
      if (hub == ElementType::int32) add_cast<std::int32_t, double>();
      if (hub == ElementType::int64) add(convert_step<std::int64_t, to_double_odd<std::int64_t>, 1>);
      if (hub == ElementType::uint64) add(convert_step<std::uint64_t, to_double_odd<std::uint64_t>, 1>);
      add(convert_step<double, convert_rule::to_float_odd>);
    }

    if (to == ElementType::float8e8m0) return add(convert_step<float, convert_rule::to_power_of_two, 1>);
    if (to == ElementType::float4e2m1) return add_cast<float, float4e2m1, 1>();
    if (to == ElementType::float6e2m3) return add_cast<float, float6e2m3, 1>();
    if (to == ElementType::float6e3m2) return add_cast<float, float6e3m2, 1>();
    if (settings_.options.saturate && target_bits_ == 8) {
      settings_.largest = largest_narrow_float(to);
      add(convert_step<float, convert_rule::saturate>);
    }
    settings_.target_codec = &codec_of(to);
    add(narrow_step);
  }

  std::size_t source_bits_;
  std::size_t target_bits_;
  ConvertSettings settings_;
  std::array<ConvertStep, 5> steps_{};
  std::size_t step_count_ = 0;
};

/// Converts `count` elements; see `Converter`.
[[gnu::noinline]] inline void convert(ElementType from, const void* source, std::size_t source_offset,
                                      ElementType to, void* target, std::size_t target_offset,
                                      std::size_t count, ConvertOptions options = {}) {
  Converter(from, to, options)(source, source_offset, target, target_offset, count);
}

}  // namespace tyke::detail::inline TYKE_ISA
