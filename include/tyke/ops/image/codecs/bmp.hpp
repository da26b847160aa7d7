#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "tyke/ops/image/codecs/canvas.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// Windows and OS/2 bitmaps: palettes of 1 to 8 bits, plain or run-length coded, and colours of 16 to 32
/// bits.
class BmpDecoder {
 public:
  static bool recognises(EncodedImage stream) { return has_signature(stream, "BM"); }

  explicit BmpDecoder(EncodedImage stream) : stream_(stream) {}

  bool decode(Canvas& canvas) {
    constexpr std::size_t file_header = 14;
    const std::uint32_t info_header = field(file_header, 4);
    if (info_header < 12 || file_header + std::uint64_t{info_header} > stream_.size()) return false;
    const bool old = info_header == 12;
    const std::uint32_t width = field(18, old ? 2 : 4);
    const std::uint32_t signed_height = old ? field(20, 2) : field(22, 4);
    top_down_ = signed_height >> 31U != 0;
    const std::uint32_t height = top_down_ ? 0 - signed_height : signed_height;
    bits_ = field(old ? 24 : 28, 2);
    palette_ = file_header + info_header;
    palette_entry_ = old ? 3 : 4;
    const std::uint32_t first = field(10, 4);
    if (width == 0 || width >> 31U != 0 || first > stream_.size()) return false;

    const std::uint32_t compression = info_header < 20 ? plain : field(30, 4);
    if ((compression == runs_of_8 && bits_ == 8) || (compression == runs_of_4 && bits_ == 4)) {
      return canvas.open(width, height) && decode_runs(canvas, first);
    }
    if (bits_ == 16) masks_ = {0x7C00, 0x3E0, 0x1F};
    if ((compression == bit_fields || compression == alpha_bit_fields) && bits_ >= 16) {
      masks_ = {field(54, 4), field(58, 4), field(62, 4)};
    } else if (compression != plain) {
      return false;
    }
    if (bits_ != 24 && (bits_ > 32 || !std::has_single_bit(bits_))) return false;
    const std::uint64_t stride = (std::uint64_t{width} * bits_ + 31) / 32 * 4;
    if (height > (stream_.size() - first) / stride || !canvas.open(width, height)) return false;
    for (std::size_t y = 0; y < height; ++y) {
      for (std::size_t x = 0; x < width; ++x)
        paint(canvas, x, y, code_at(first + y * static_cast<std::size_t>(stride), x));
    }
    return true;
  }

 private:
  static constexpr std::uint32_t plain = 0;
  static constexpr std::uint32_t runs_of_8 = 1;
  static constexpr std::uint32_t runs_of_4 = 2;
  static constexpr std::uint32_t bit_fields = 3;
  static constexpr std::uint32_t alpha_bit_fields = 6;

  /// A little-endian number; bytes past the stream's end are zero.
  [[gnu::noinline]] std::uint32_t field(std::size_t offset, std::size_t bytes) const {
    std::uint32_t value = 0;
    while (bytes-- != 0)
      value = value << 8U | (offset + bytes < stream_.size() ? stream_[offset + bytes] : 0U);
    return value;
  }

  /// Pixel `index` of a row. Within a byte, the first is in the highest bits.
  std::uint32_t code_at(std::size_t row, std::size_t index) const {
    const std::size_t offset = row + index * bits_ / 8;
    if (bits_ >= 8) return field(offset, bits_ / 8);
    return field(offset, 1) >> (8 - bits_ - index * bits_ % 8) & ((1U << bits_) - 1);
  }

  [[gnu::noinline]] void paint(Canvas& canvas, std::size_t x, std::size_t y, std::uint32_t code) const {
    if (x >= canvas.width() || y >= canvas.height()) return;
    const std::uint32_t colour = bits_ <= 8 ? field(palette_ + code * palette_entry_, 3) : code;
    std::uint8_t* pixel = canvas.pixel(x, top_down_ ? y : canvas.height() - 1 - y);
    for (const std::uint32_t mask : masks_) *pixel++ = mask == 0 ? 0 : to_eight_bits(colour & mask, mask);
  }

  /// Pixels that the runs skip are black.
  bool decode_runs(Canvas& canvas, std::size_t at) const {
    enum Escape : std::uint8_t { end_of_row, end_of_image, jump };
    std::ranges::fill(canvas.words(), 0U);
    for (std::size_t x = 0, y = 0; at + 2 <= stream_.size();) {
      const std::size_t repeats = stream_[at];
      const std::size_t second = stream_[at + 1];
      at += 2;
      if (repeats != 0) {
        for (std::size_t i = 0; i < repeats; ++i) paint(canvas, x++, y, code_at(at - 1, i % (8 / bits_)));
      } else if (second == end_of_row) {
        x = 0;
        if (++y >= canvas.height()) return true;
      } else if (second == end_of_image) {
        return true;
      } else if (second == jump) {
        x += field(at, 1);
        y += field(at + 1, 1);
        at += 2;
      } else {
        for (std::size_t i = 0; i < second; ++i) paint(canvas, x++, y, code_at(at, i));
        at += round_up(second * bits_, 16) / 8;
      }
    }
    return false;
  }

  EncodedImage stream_;
  bool top_down_ = false;
  std::uint32_t bits_ = 0;
  std::size_t palette_ = 0;
  std::size_t palette_entry_ = 0;
  std::array<std::uint32_t, 3> masks_{0xFF0000, 0xFF00, 0xFF};
};

}  // namespace tyke::detail::inline TYKE_ISA
