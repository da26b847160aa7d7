#pragma once

#ifdef TYKE_WITH_CODECS

#include <cstdarg>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <memory>

// libtiff
#include <tiffio.h>

#include "tyke/ops/image/codecs/canvas.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// The first image of a TIFF file, through libtiff.
class TiffDecoder {
 public:
  static bool recognises(EncodedImage stream) {
    return has_signature(stream, "II") || has_signature(stream, "MM");
  }

  explicit TiffDecoder(EncodedImage stream) : cursor_{stream} {}

  bool decode(Canvas& canvas) {
    const std::unique_ptr<TIFF, decltype(&TIFFClose)> tiff(open(), TIFFClose);
    std::uint32_t width = 0;
    std::uint32_t height = 0;
    if (!tiff || TIFFGetField(tiff.get(), TIFFTAG_IMAGEWIDTH, &width) == 0 ||
        TIFFGetField(tiff.get(), TIFFTAG_IMAGELENGTH, &height) == 0 || !canvas.open(width, height)) {
      return false;
    }
    keep_colours_unblended(tiff.get());
    if (TIFFReadRGBAImageOriented(tiff.get(), width, height, canvas.words().data(), ORIENTATION_TOPLEFT, 1) ==
        0)
      return false;
    std::uint8_t* byte = canvas.pixel(0, 0);
    for (const std::uint32_t word :
         canvas.words()) {  // libtiff puts red in the lowest bits, in any byte order
      for (unsigned shift = 0; shift < 32; shift += 8) *byte++ = static_cast<std::uint8_t>(word >> shift);
    }
    return true;
  }

 private:
  TIFF* open() {
    constexpr tmsize_t largest_allocation = tmsize_t{1} << 30;
    const std::unique_ptr<TIFFOpenOptions, decltype(&TIFFOpenOptionsFree)> options(TIFFOpenOptionsAlloc(),
                                                                                   TIFFOpenOptionsFree);
    if (!options) return nullptr;
    TIFFOpenOptionsSetMaxSingleMemAlloc(options.get(), largest_allocation);
    TIFFOpenOptionsSetErrorHandlerExtR(options.get(), stay_silent, nullptr);
    TIFFOpenOptionsSetWarningHandlerExtR(options.get(), stay_silent, nullptr);
    return TIFFClientOpenExt("", "rm", &cursor_, read, write, seek, close, size, nullptr, nullptr,
                             options.get());
  }

  /// libtiff multiplies colours by their alpha, unless it believes that to be done already.
  static void keep_colours_unblended(TIFF* tiff) {
    std::uint16_t count = 0;
    const std::uint16_t* kinds = nullptr;
    if (TIFFGetField(tiff, TIFFTAG_EXTRASAMPLES, &count, &kinds) == 0 || count != 1) return;
    std::uint16_t associated = EXTRASAMPLE_ASSOCALPHA;
    TIFFSetField(tiff, TIFFTAG_EXTRASAMPLES, 1, &associated);
  }

  static StreamCursor& cursor_of(thandle_t handle) { return *static_cast<StreamCursor*>(handle); }
  static tmsize_t read(thandle_t handle, void* target, tmsize_t count) {
    return static_cast<tmsize_t>(cursor_of(handle).read(target, static_cast<std::size_t>(count)));
  }
  static tmsize_t write(thandle_t /*handle*/, void* /*source*/, tmsize_t /*count*/) { return 0; }
  static int close(thandle_t /*handle*/) { return 0; }
  static toff_t size(thandle_t handle) { return cursor_of(handle).stream.size(); }
  static toff_t seek(thandle_t handle, toff_t offset, int origin) {
    if (origin != SEEK_SET) offset += origin == SEEK_CUR ? cursor_of(handle).at : size(handle);
    return cursor_of(handle).seek(offset) ? offset : ~toff_t{0};
  }
  static int stay_silent(TIFF* /*tiff*/, void* /*data*/, const char* /*module*/, const char* /*format*/,
                         va_list /*arguments*/) {
    return 1;
  }

  StreamCursor cursor_;
};

}  // namespace tyke::detail::inline TYKE_ISA

#endif
