#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "tyke/compute/conv/window.hpp"
#include "tyke/compute/simd/simd.hpp"
#include "tyke/core/context.hpp"

namespace tyke::detail::inline TYKE_ISA {

// Windows over tensors laid out as [batch, spatial axes..., channel]. Work is cut into bands of consecutive
// output pixels. The input of a band is read in place, or else copied with its padding into scratch that
// stays in cache, so that every window is the same offsets from an origin and no loop has a border case.

/// Where input pixels come from. They are counted over the whole batch.
template <class Word>
struct PixelSource {
  /// Writes `count` pixels, `stride` words apart.
  using Read = FunctionRef<void(std::size_t pixel, std::size_t count, Word* target, std::size_t stride)>;

  std::size_t depth;     ///< Words in a pixel.
  const Word* in_place;  ///< The pixels, if they already lie in memory as words.
  Read read;
  Word padding = 0;
  /// With which the sums of each output channel begin, padded to whole vectors in each group. Null for zeros.
  const Word* starts = nullptr;
};

/// Finished sums of consecutive output pixels, counted over the whole batch, and consecutive channels.
template <class Word>
struct SumBlock {
  const Word* sums;  ///< Each pixel's are aligned, and padded to whole vectors.
  std::size_t stride;
  IndexRange pixels;
  IndexRange channels;

  /// The true values of integer sums that are deep enough to have wrapped, laid out like them; else null.
  const std::int64_t* unwrapped = nullptr;
};

template <class Word>
struct SumSink {
  /// Takes each sum once, and stores the result. Called from several threads.
  FunctionRef<void(const SumBlock<Word>&)> store;

  /// Tensors that `store` touches, if they are worth fetching ahead, and the size of their pixels.
  const void* touched[2]{};
  std::size_t pixel_bytes = 0;
};

/// The `index`-th of `parts` nearly equal parts of [0, count).
constexpr IndexRange even_part(std::size_t count, std::size_t parts, std::size_t index) {
  const std::size_t size = count / parts;
  const std::size_t longer = count % parts;
  return {index * size + std::min(index, longer), (index + 1) * size + std::min(index + 1, longer)};
}

/// How a caller would like its work cut.
struct BandWish {
  std::size_t depth;  ///< Words from one pixel to the next; at least the source's.
  std::size_t pixels;
  std::size_t multiple;  ///< Of which the number of bands should be one.
};

template <class Word>
class Bands {
 public:
  struct Band {
    IndexRange pixels;  ///< Counted over the whole batch.
    const Word* const* origins;
  };

  explicit Bands(const PixelSource<Word>& source) : source_(source) {}

  /// Cuts the work and takes scratch for every worker. There must be an output pixel.
  Status cut(Context& context, const Window& window, std::size_t batch, BandWish wish) {
    window_ = window;
    if (window.is_identity()) {  // then bands may cross rows and images
      const auto pixels = static_cast<std::int64_t>(batch * window.outputs());
      window_.resize(1);
      window_[0].input = window_[0].output = pixels;
      batch = 1;
    }
    const WindowAxis& top = window_[0];
    outputs_ = window_.outputs();
    slice_ = window_.product(&WindowAxis::output, 1);
    const std::size_t overlap =
        slice_ * static_cast<std::size_t>(std::min((top.reach() - 1) / top.stride, top.output));
    per_image_ = ceil_div(outputs_, std::max({wish.pixels, slice_, overlap}));
    if (batch % wish.multiple != 0) per_image_ = std::min(round_up(per_image_, wish.multiple), outputs_);
    count_ = batch * per_image_;
    TYKE_TRY(lay_out(wish.depth));
    TYKE_ASSIGN(copies_, context.scratch<Word>(band_words_ * context.concurrency()));
    TYKE_ASSIGN(origins_, context.scratch<const Word*>(origins_room() * context.concurrency()));
    return {};
  }

  std::size_t count() const { return count_; }
  std::size_t most_pixels() const { return ceil_div(outputs_, per_image_); }

  /// The words from a window's origin to one of its taps.
  std::size_t tap_offset(std::size_t tap) const {
    std::size_t offset = 0;
    for (std::size_t axis = window_.size(); axis-- > 0;
         tap /= static_cast<std::size_t>(window_[axis].kernel)) {
      offset += tap % static_cast<std::size_t>(window_[axis].kernel) *
                static_cast<std::size_t>(window_[axis].dilation) * strides_[axis];
    }
    return offset;
  }

  /// Makes a band readable until this worker opens another. The last origin repeats `spare_origins` times.
  Band open(std::size_t index, std::size_t worker) const {
    const std::size_t image = index / per_image_;
    const IndexRange pixels = even_part(outputs_, per_image_, index % per_image_);
    const std::size_t first_row = pixels.first / slice_;
    const Word* base = nullptr;
    if (band_words_ == 0) {
      const std::size_t row = image * static_cast<std::size_t>(window_[0].input);
      base =
          source_.in_place + (row + static_cast<std::size_t>(window_[0].position(first_row))) * strides_[0];
    } else {
      Word* const copy = copies_ + worker * band_words_;
      stage(0, image, window_[0].position(first_row), span_of(0, (pixels.last - 1) / slice_ - first_row + 1),
            copy);
      base = copy;
    }
    const Word** const origins = origins_ + worker * origins_room();
    locate(base, {pixels.first - first_row * slice_, pixels.last - first_row * slice_}, origins);
    std::fill_n(origins + pixels.size(), spare_origins, origins[pixels.size() - 1]);
    return {{image * outputs_ + pixels.first, image * outputs_ + pixels.last}, origins};
  }

  static constexpr std::size_t spare_origins = 8;

 private:
  std::size_t origins_room() const { return round_up(most_pixels() + spare_origins, 16); }

  /// The input positions that so many consecutive outputs read.
  std::int64_t span_of(std::size_t axis, std::size_t outputs) const {
    return static_cast<std::int64_t>(outputs - 1) * window_[axis].stride + window_[axis].reach();
  }
  std::int64_t whole_span(std::size_t axis) const {
    return span_of(axis, static_cast<std::size_t>(window_[axis].output));
  }

  Status lay_out(std::size_t depth) {
    bool in_place = source_.in_place != nullptr && depth == source_.depth;
    for (std::size_t axis = 0; axis < window_.size(); ++axis) {
      in_place = in_place && window_[axis].pad_begin == 0 && whole_span(axis) <= window_[axis].input;
    }
    const std::size_t rows = std::min(ceil_div(most_pixels() - 1, slice_) + 1, outputs_ / slice_);
    Shape extents;
    for (std::size_t axis = 0; axis < window_.size(); ++axis) {
      extents.push_back(in_place ? window_[axis].input : axis == 0 ? span_of(0, rows) : whole_span(axis));
    }
    extents.push_back(static_cast<std::int64_t>(depth));
    TYKE_ASSIGN(const std::size_t words, checked_count(extents, Code::run_failed));
    for (std::size_t axis = 0; axis < window_.size(); ++axis) strides_[axis] = extents.count(axis + 1);
    band_words_ = in_place ? 0 : round_up(words + lanes<Word>, buffer_alignment);
    return {};
  }

  /// Copies `count` positions of an axis from `start` on. `outer` is the flat index over the axes before it.
  void stage(std::size_t axis, std::size_t outer, std::int64_t start, std::int64_t count,
             Word* target) const {
    const IndexRange inside = steps_within(start, 1, count, window_[axis].input);
    const std::size_t stride = strides_[axis];
    const std::size_t first = outer * static_cast<std::size_t>(window_[axis].input) +
                              static_cast<std::size_t>(std::max<std::int64_t>(start, 0));
    pad(target, inside.first * stride);
    if (axis + 1 == window_.size()) {
      if (stride != source_.depth) pad(target + inside.first * stride, inside.size() * stride);
      source_.read(first, inside.size(), target + inside.first * stride, stride);
    } else {
      const bool skips = window_[axis].kernel == 1 && window_[axis].stride > 1;
      for (std::size_t i = 0; i < inside.size(); ++i) {
        if (skips && (inside.first + i) % static_cast<std::size_t>(window_[axis].stride) != 0) continue;
        stage(axis + 1, first + i, -window_[axis + 1].pad_begin, whole_span(axis + 1),
              target + (inside.first + i) * stride);
      }
    }
    pad(target + inside.last * stride, (static_cast<std::size_t>(count) - inside.last) * stride);
  }

  /// May overwrite the vector that follows, so padding is written in order.
  void pad(Word* target, std::size_t words) const {
    const Batch<Word> padding(source_.padding);
    for (std::size_t i = 0; i < words; i += lanes<Word>) padding.store_unaligned(target + i);
  }

  void locate(const Word* base, IndexRange pixels, const Word** origins) const {
    const std::size_t last = window_.size() - 1;
    const auto width = static_cast<std::size_t>(window_[last].output);
    const auto step = [&](std::size_t axis) {
      return static_cast<std::size_t>(window_[axis].stride) * strides_[axis];
    };
    for (std::size_t pixel = pixels.first; pixel < pixels.last;) {
      std::size_t offset = 0;
      for (std::size_t axis = last + 1, rest = pixel; axis-- > 0;
           rest /= static_cast<std::size_t>(window_[axis].output)) {
        offset += rest % static_cast<std::size_t>(window_[axis].output) * step(axis);
      }
      const std::size_t row_end = std::min(round_up(pixel + 1, width), pixels.last);
      for (const std::size_t along = step(last); pixel < row_end; ++pixel, offset += along)
        *origins++ = base + offset;
    }
  }

  const PixelSource<Word>& source_;
  Window window_;
  std::size_t strides_[Window::capacity()]{};  ///< In words, of the input or of a band's copy.
  std::size_t outputs_ = 0;                    ///< Pixels in an image.
  std::size_t slice_ = 0;                      ///< Those that share a position on the first axis.
  std::size_t per_image_ = 0;
  std::size_t count_ = 0;
  std::size_t band_words_ = 0;  ///< 0 if the input is read in place.
  Word* copies_ = nullptr;
  const Word** origins_ = nullptr;
};

}  // namespace tyke::detail::inline TYKE_ISA
