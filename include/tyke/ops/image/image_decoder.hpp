#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "tyke/core/operator.hpp"
#include "tyke/ops/image/codecs/bmp.hpp"
#include "tyke/ops/image/codecs/jpeg.hpp"
#include "tyke/ops/image/codecs/jpeg2000.hpp"
#include "tyke/ops/image/codecs/png.hpp"
#include "tyke/ops/image/codecs/pnm.hpp"
#include "tyke/ops/image/codecs/tiff.hpp"
#include "tyke/ops/image/codecs/webp.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// Decodes an image file to [height, width, channels]. One that cannot be decoded gives [0, 0, channels].
struct ImageDecoder {
  static constexpr OpId id{"ImageDecoder"};

#ifndef TYKE_WITH_CODECS
  static constexpr std::string_view missing_feature = "codecs";
#else
  enum class PixelFormat : std::uint8_t { rgb, bgr, grayscale };
  PixelFormat pixel_format = PixelFormat::rgb;

  void attributes(AttributeReader& read) { read("pixel_format", pixel_format, "RGB|BGR|Grayscale"); }

  Status run(Context& context, In<uint8> encoded_stream, Out<uint8> image) const {
    using namespace detail;
    Canvas canvas(context);
    const bool decoded =
        decode<PngDecoder, JpegDecoder, BmpDecoder, WebpDecoder, TiffDecoder, Jpeg2000Decoder, PnmDecoder>(
            {encoded_stream.data(), encoded_stream.size()}, canvas);
    TYKE_TRY(canvas.status());
    const std::int64_t channels = pixel_format == PixelFormat::grayscale ? 1 : 3;
    if (!decoded) return context.allocate_output(0, {0, 0, channels});
    TYKE_TRY(context.allocate_output(0, {static_cast<std::int64_t>(canvas.height()),
                                         static_cast<std::int64_t>(canvas.width()), channels}));
    store(canvas, image.data());
    return {};
  }

 private:
  template <class... Decoders>
  static bool decode(detail::EncodedImage stream, detail::Canvas& canvas) {
    return ((Decoders::recognises(stream) && Decoders(stream).decode(canvas)) || ...);
  }

  void store(const detail::Canvas& canvas, std::uint8_t* target) const {
    for (std::size_t i = 0; i < canvas.words().size(); ++i) {
      const std::uint8_t* const rgb = canvas.pixel(i, 0);
      if (pixel_format == PixelFormat::grayscale) {  // the luma of ITU-R BT.601, in 16-bit fixed point
        *target++ =
            static_cast<std::uint8_t>((19595 * rgb[0] + 38470 * rgb[1] + 7471 * rgb[2] + 0x8000) >> 16);
      } else {
        for (int channel = 0; channel < 3; ++channel)
          *target++ = rgb[pixel_format == PixelFormat::bgr ? 2 - channel : channel];
      }
    }
  }
#endif
};

}  // namespace tyke::ops::inline TYKE_ISA
