#pragma once

#ifdef TYKE_WITH_CODECS

#include <csetjmp>
#include <cstddef>
#include <cstdint>
#include <cstdio>

// libjpeg needs <cstdio> before it
#include <jpeglib.h>
// and its message codes after it
#include <jerror.h>

#include "tyke/ops/image/codecs/canvas.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// JPEG, through libjpeg-turbo, whose default chroma upsampling is the one that the spec describes.
class JpegDecoder {
 public:
  static bool recognises(EncodedImage stream) { return has_signature(stream, "\xFF\xD8\xFF"); }

  explicit JpegDecoder(EncodedImage stream) : stream_(stream) {
    jpeg_.err = jpeg_std_error(&errors_);
    jpeg_.client_data = this;
    errors_.error_exit = give_up;
    errors_.emit_message = on_message;
    progress_.progress_monitor = on_progress;
  }
  JpegDecoder(const JpegDecoder&) = delete;
  JpegDecoder& operator=(const JpegDecoder&) = delete;
  ~JpegDecoder() { jpeg_destroy_decompress(&jpeg_); }

  /// libjpeg reports errors by `longjmp`, so nothing here may need destruction.
  bool decode(Canvas& canvas) {
    if (setjmp(on_error_) != 0) return false;
    jpeg_CreateDecompress(&jpeg_, JPEG_LIB_VERSION, sizeof jpeg_);
    jpeg_.progress = &progress_;
    jpeg_mem_src(&jpeg_, stream_.data(), stream_.size());
    jpeg_read_header(&jpeg_, TRUE);
    const bool inks = jpeg_.num_components == 4;
    jpeg_.out_color_space = inks ? JCS_CMYK : JCS_EXT_RGBX;
    const std::size_t coefficient_bytes = jpeg_has_multiple_scans(&jpeg_) != 0 ? 4 * sizeof(JCOEF) : 0;
    if (!canvas.open(jpeg_.image_width, jpeg_.image_height, coefficient_bytes)) return false;
    jpeg_start_decompress(&jpeg_);
    for (std::size_t y = 0; y < canvas.height(); ++y) {
      JSAMPROW row = canvas.pixel(0, y);
      if (jpeg_read_scanlines(&jpeg_, &row, 1) != 1) return false;
      for (std::size_t x = 0; inks && x < canvas.width(); ++x) mix_inks(canvas.pixel(x, y));
    }
    return true;
  }

 private:
  /// CMYK is stored inverted, as Adobe's programs write it.
  static void mix_inks(std::uint8_t* pixel) {
    for (int i = 0; i < 3; ++i)
      pixel[i] = to_eight_bits(std::uint64_t{pixel[i]} * pixel[3], std::uint64_t{255} * 255);
  }

  static JpegDecoder& owner_of(j_common_ptr jpeg) { return *static_cast<JpegDecoder*>(jpeg->client_data); }
  [[noreturn]] static void give_up(j_common_ptr jpeg) { std::longjmp(owner_of(jpeg).on_error_, 1); }

  /// libjpeg only warns when the data ends early, and makes up the rest.
  static void on_message(j_common_ptr jpeg, int /*level*/) {
    if (jpeg->err->msg_code == JWRN_JPEG_EOF || jpeg->err->msg_code == JWRN_HIT_MARKER) give_up(jpeg);
  }

  /// Each scan of a progressive image takes a few bytes, but a pass over all its pixels.
  static void on_progress(j_common_ptr jpeg) {
    constexpr int most_scans = 500;
    if (owner_of(jpeg).jpeg_.input_scan_number > most_scans) give_up(jpeg);
  }

  EncodedImage stream_;
  jpeg_decompress_struct jpeg_{};
  jpeg_error_mgr errors_{};
  jpeg_progress_mgr progress_{};
  std::jmp_buf on_error_{};
};

}  // namespace tyke::detail::inline TYKE_ISA

#endif
