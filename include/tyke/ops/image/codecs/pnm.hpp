#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "tyke/ops/image/codecs/canvas.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// PBM, PGM and PPM, as text (P1 to P3) or binary (P4 to P6).
class PnmDecoder {
 public:
  static bool recognises(EncodedImage stream) {
    return stream.size() > 2 && stream[0] == 'P' && stream[1] >= '1' && stream[1] <= '6';
  }

  explicit PnmDecoder(EncodedImage stream)
      : stream_(stream), binary_(stream[1] > '3'), kind_((stream[1] - '1') % 3) {}

  bool decode(Canvas& canvas) {
    const auto width = number();
    const auto height = number();
    const auto largest = kind_ == bitmap ? 1 : number();
    if (!width || !height || !largest || *largest == 0 || *largest > 0xFFFF) return false;
    if (binary_) ++at_;  // one white space ends the header
    if (std::uint64_t{*width} * *height / 8 > stream_.size() || !canvas.open(*width, *height)) return false;
    for (std::size_t y = 0; y < *height; ++y) {
      for (std::size_t x = 0; x < *width; ++x) {
        std::uint8_t* const pixel = canvas.pixel(x, y);
        for (int channel = 0; channel < (kind_ == pixmap ? 3 : 1); ++channel) {
          const auto value = kind_ == bitmap ? brightness(x, *width) : sample(*largest);
          if (!value) return false;
          std::fill(pixel + channel, pixel + 3, to_eight_bits(*value, *largest));
        }
      }
    }
    return true;
  }

 private:
  using Number = std::optional<std::uint32_t>;
  static constexpr int bitmap = 0;
  static constexpr int pixmap = 2;

  /// The next decimal number, after any white space and comments.
  Number number(int most_digits = 9) {
    for (bool comment = false; at_ < stream_.size(); ++at_) {
      const std::uint8_t c = stream_[at_];
      comment = c == '#' || (comment && c != '\n' && c != '\r');
      if (!comment && c > ' ') break;
    }
    Number value;
    for (; most_digits > 0 && at_ < stream_.size() && stream_[at_] >= '0' && stream_[at_] <= '9';
         --most_digits) {
      value = value.value_or(0) * 10 + (stream_[at_++] & 0xFU);
    }
    return value;
  }

  Number sample(std::uint32_t largest) {
    if (!binary_) return number();
    if (at_ + (largest > 0xFF ? 2 : 1) > stream_.size()) return {};
    const std::uint32_t first = stream_[at_++];
    return largest > 0xFF ? first << 8U | stream_[at_++] : first;
  }

  /// In a bitmap 1 is black, and a binary row starts a new byte.
  Number brightness(std::size_t x, std::size_t width) {
    if (!binary_) {
      const Number digit = number(1);
      return digit ? Number(*digit == 0 ? 1 : 0) : digit;
    }
    if (at_ >= stream_.size()) return {};
    const std::uint32_t byte = stream_[at_];
    if (x % 8 == 7 || x + 1 == width) ++at_;
    return ~byte >> (7 - x % 8) & 1U;
  }

  EncodedImage stream_;
  bool binary_;
  int kind_;
  std::size_t at_ = 2;
};

}  // namespace tyke::detail::inline TYKE_ISA
