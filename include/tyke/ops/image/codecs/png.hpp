#pragma once

#ifdef TYKE_WITH_CODECS

#include <csetjmp>
#include <cstddef>

// libpng
#include <png.h>

#include "tyke/ops/image/codecs/canvas.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// PNG, through libpng. Samples are taken as stored, without gamma correction.
class PngDecoder {
 public:
  static bool recognises(EncodedImage stream) { return has_signature(stream, "\x89PNG"); }

  explicit PngDecoder(EncodedImage stream) : cursor_{stream} {}
  PngDecoder(const PngDecoder&) = delete;
  PngDecoder& operator=(const PngDecoder&) = delete;
  ~PngDecoder() { png_destroy_read_struct(&png_, &info_, nullptr); }

  /// libpng reports errors by `longjmp`, so nothing here may need destruction.
  bool decode(Canvas& canvas) {
    if (info_ == nullptr) return false;
    if (setjmp(png_jmpbuf(png_)) != 0) return false;
    png_set_read_fn(png_, &cursor_, read);
    png_read_info(png_, info_);
    png_set_expand(png_);
    png_set_scale_16(png_);
    png_set_gray_to_rgb(png_);
    png_set_filler(png_, 0, PNG_FILLER_AFTER);
    const int passes = png_set_interlace_handling(png_);
    png_read_update_info(png_, info_);
    if (!canvas.open(png_get_image_width(png_, info_), png_get_image_height(png_, info_))) return false;
    if (png_get_rowbytes(png_, info_) != canvas.width() * Canvas::pixel_bytes) return false;
    for (int pass = 0; pass < passes; ++pass) {
      for (std::size_t y = 0; y < canvas.height(); ++y) png_read_row(png_, canvas.pixel(0, y), nullptr);
    }
    return true;
  }

 private:
  static void read(png_structp png, png_bytep target, std::size_t count) {
    if (static_cast<StreamCursor*>(png_get_io_ptr(png))->read(target, count) != count) png_longjmp(png, 1);
  }
  static void on_error(png_structp png, png_const_charp /*message*/) { png_longjmp(png, 1); }
  static void on_warning(png_structp /*png*/, png_const_charp /*message*/) {}

  StreamCursor cursor_;
  png_structp png_ = png_create_read_struct(PNG_LIBPNG_VER_STRING, nullptr, on_error, on_warning);
  png_infop info_ = png_create_info_struct(png_);
};

}  // namespace tyke::detail::inline TYKE_ISA

#endif
