#pragma once

#ifdef TYKE_WITH_CODECS

#include <algorithm>
#include <cstddef>
#include <cstdint>

// OpenJPEG
#include <openjpeg.h>

#include "tyke/ops/image/codecs/canvas.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// JPEG 2000, as a JP2 file or a bare code stream, through OpenJPEG.
class Jpeg2000Decoder {
 public:
  static bool recognises(EncodedImage stream) { return is_bare(stream) || has_signature(stream, "jP  ", 4); }

  explicit Jpeg2000Decoder(EncodedImage stream)
      : cursor_{stream}, codec_(opj_create_decompress(is_bare(stream) ? OPJ_CODEC_J2K : OPJ_CODEC_JP2)) {}
  Jpeg2000Decoder(const Jpeg2000Decoder&) = delete;
  Jpeg2000Decoder& operator=(const Jpeg2000Decoder&) = delete;
  ~Jpeg2000Decoder() {
    opj_image_destroy(image_);
    opj_destroy_codec(codec_);
    opj_stream_destroy(source_);
  }

  bool decode(Canvas& canvas) {
    if (codec_ == nullptr || source_ == nullptr) return false;
    opj_stream_set_user_data(source_, &cursor_, nullptr);
    opj_stream_set_user_data_length(source_, cursor_.stream.size());
    opj_stream_set_read_function(source_, read);
    opj_stream_set_skip_function(source_, skip);
    opj_stream_set_seek_function(source_, seek);
    opj_dparameters_t parameters;
    opj_set_default_decoder_parameters(&parameters);
    if (opj_setup_decoder(codec_, &parameters) == 0 || opj_read_header(source_, codec_, &image_) == 0)
      return false;
    const std::size_t sample_bytes = 2 * sizeof(OPJ_INT32) * image_->numcomps;  // in the image, and in a tile
    if (!canvas.open(image_->x1 - image_->x0, image_->y1 - image_->y0, sample_bytes)) return false;
    if (opj_decode(codec_, source_, image_) == 0 || image_->numcomps == 0) return false;
    const bool coloured = image_->numcomps >= 3;
    for (std::size_t channel = 0; channel < 3; ++channel) {
      if (!paint(canvas, channel, image_->comps[coloured ? channel : 0])) return false;
    }
    if (coloured && image_->color_space == OPJ_CLRSPC_SYCC) convert_from_luma_and_chroma(canvas);
    return true;
  }

 private:
  static bool is_bare(EncodedImage stream) { return has_signature(stream, "\xFF\x4F\xFF\x51"); }

  /// A component may be signed, and have fewer samples than the image has pixels.
  static bool paint(Canvas& canvas, std::size_t channel, const opj_image_comp_t& plane) {
    if (plane.data == nullptr || plane.w == 0 || plane.h == 0 || plane.prec == 0 || plane.prec > 31)
      return false;
    const std::int64_t levels = std::int64_t{1} << plane.prec;
    for (std::size_t y = 0; y < canvas.height(); ++y) {
      const OPJ_INT32* const row = plane.data + std::min<std::size_t>(y / plane.dy, plane.h - 1) * plane.w;
      for (std::size_t x = 0; x < canvas.width(); ++x) {
        const std::int64_t sample =
            row[std::min<std::size_t>(x / plane.dx, plane.w - 1)] + (plane.sgnd != 0 ? levels / 2 : 0);
        canvas.pixel(x, y)[channel] =
            to_eight_bits(static_cast<std::uint64_t>(std::max<std::int64_t>(sample, 0)),
                          static_cast<std::uint64_t>(levels - 1));
      }
    }
    return true;
  }

  /// With the weights of ITU-R BT.601.
  static void convert_from_luma_and_chroma(Canvas& canvas) {
    const auto rounded = [](double value) {
      return static_cast<std::uint8_t>(std::clamp(value + 0.5, 0.0, 255.0));
    };
    for (std::size_t i = 0; i < canvas.words().size(); ++i) {
      std::uint8_t* const pixel = canvas.pixel(i, 0);
      const double luma = pixel[0];
      const double blue = pixel[1] - 128;
      const double red = pixel[2] - 128;
      pixel[0] = rounded(luma + 1.402 * red);
      pixel[1] = rounded(luma - 0.344136 * blue - 0.714136 * red);
      pixel[2] = rounded(luma + 1.772 * blue);
    }
  }

  static OPJ_SIZE_T read(void* target, OPJ_SIZE_T count, void* cursor) {
    const std::size_t got = static_cast<StreamCursor*>(cursor)->read(target, count);
    return got != 0 ? got : ~OPJ_SIZE_T{0};
  }
  static OPJ_BOOL seek(OPJ_OFF_T position, void* cursor) {
    return static_cast<StreamCursor*>(cursor)->seek(static_cast<std::uint64_t>(position)) ? OPJ_TRUE
                                                                                          : OPJ_FALSE;
  }
  static OPJ_OFF_T skip(OPJ_OFF_T count, void* data) {
    auto& cursor = *static_cast<StreamCursor*>(data);
    return cursor.seek(cursor.at + static_cast<std::uint64_t>(count)) ? count : -1;
  }

  StreamCursor cursor_;
  opj_codec_t* codec_;
  opj_stream_t* source_ = opj_stream_default_create(OPJ_TRUE);
  opj_image_t* image_ = nullptr;
};

}  // namespace tyke::detail::inline TYKE_ISA

#endif
