#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "tyke/core/context.hpp"
#include "tyke/core/room.hpp"

namespace tyke::detail::inline TYKE_ISA {

using EncodedImage = std::span<const std::uint8_t>;

/// Whether the stream has these bytes at `offset`.
inline bool has_signature(EncodedImage stream, std::string_view signature, std::size_t offset = 0) {
  if (stream.size() < offset + signature.size()) return false;
  return std::string_view(reinterpret_cast<const char*>(stream.data()) + offset, signature.size()) ==
         signature;
}

/// A sample of [0, largest] as one of [0, 255].
constexpr std::uint8_t to_eight_bits(std::uint64_t sample, std::uint64_t largest) {
  return static_cast<std::uint8_t>((std::min(sample, largest) * 255 + largest / 2) / largest);
}

/// Where a decoder writes its pixels: four bytes each, red, green, blue and one that is ignored.
/// A decoder returns false for any failure; `status` tells a lack of memory from a damaged stream.
class Canvas {
 public:
  static constexpr std::size_t pixel_bytes = 4;

  explicit Canvas(Context& context) : context_(context) {}

  /// Makes room for the image. `decoder_bytes` is what the codec's library will take for each pixel.
  [[gnu::noinline]] bool open(std::uint32_t width, std::uint32_t height, std::size_t decoder_bytes = 0) {
    if (width == 0 || height == 0) return false;
    const auto count =
        static_cast<std::size_t>(std::min<std::uint64_t>(std::uint64_t{width} * height, max_elements));
    const Result<std::uint32_t*> memory = context_.scratch<std::uint32_t>(count);
    status_ = memory.ok() ? check_room(context_, count, decoder_bytes) : memory.status();
    if (!status_.ok()) return false;
    pixels_ = *memory;
    width_ = width;
    height_ = height;
    return true;
  }

  const Status& status() const { return status_; }
  std::size_t width() const { return width_; }
  std::size_t height() const { return height_; }
  std::span<std::uint32_t> words() const { return {pixels_, width_ * height_}; }
  std::uint8_t* pixel(std::size_t x, std::size_t y) const {
    return reinterpret_cast<std::uint8_t*>(pixels_ + y * width_ + x);
  }

 private:
  Context& context_;
  Status status_;
  std::uint32_t* pixels_ = nullptr;
  std::size_t width_ = 0;
  std::size_t height_ = 0;
};

/// A stream that a library reads through callbacks.
struct StreamCursor {
  EncodedImage stream;
  std::size_t at = 0;

  /// Returns how many bytes there were.
  std::size_t read(void* target, std::size_t count) {
    count = std::min(count, stream.size() - at);
    std::copy_n(stream.data() + at, count, static_cast<std::uint8_t*>(target));
    at += count;
    return count;
  }

  bool seek(std::uint64_t position) {
    if (position <= stream.size()) at = static_cast<std::size_t>(position);
    return position <= stream.size();
  }
};

}  // namespace tyke::detail::inline TYKE_ISA
