#pragma once

#ifdef TYKE_WITH_CODECS

#include <cstddef>
#include <cstdint>

// libwebp
#include <webp/decode.h>

#include "tyke/ops/image/codecs/canvas.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// Still WebP images, through libwebp.
class WebpDecoder {
 public:
  static bool recognises(EncodedImage stream) {
    return has_signature(stream, "RIFF") && has_signature(stream, "WEBP", 8);
  }

  explicit WebpDecoder(EncodedImage stream) : stream_(stream) {}

  bool decode(Canvas& canvas) const {
    int width = 0;
    int height = 0;
    if (WebPGetInfo(stream_.data(), stream_.size(), &width, &height) == 0) return false;
    if (!canvas.open(static_cast<std::uint32_t>(width), static_cast<std::uint32_t>(height),
                     Canvas::pixel_bytes))
      return false;
    const auto stride = static_cast<int>(canvas.width() * Canvas::pixel_bytes);
    return WebPDecodeRGBAInto(stream_.data(), stream_.size(), canvas.pixel(0, 0), canvas.words().size_bytes(),
                              stride) != nullptr;
  }

 private:
  EncodedImage stream_;
};

}  // namespace tyke::detail::inline TYKE_ISA

#endif
