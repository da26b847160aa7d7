#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>

#include "tyke/compute/convert/widen.hpp"
#include "tyke/compute/elementwise/cursor.hpp"
#include "tyke/core/tensor_view.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// An inner loop gets whole groups of this many elements, so it has no tail. No vector holds more floats.
inline constexpr std::size_t group_size = 16;

/// What cannot be read or written where it lies passes through buffers of this size, which stay in cache.
inline constexpr std::size_t block_bytes = 4096;

/// One input of an inner loop. The group that starts at element i is at `data + (i & mask)`, counted in
/// elements, so a mask of 0 repeats the first group.
struct Stream {
  const std::byte* data;
  std::size_t mask;
};

/// How the elements of one tensor are stored, and how an inner loop sees them.
struct Storage {
  const Codec* codec;  ///< Null unless they are narrow floats that the loop sees as float.
  std::size_t stored_bytes;
  std::size_t loop_bytes;

  /// `narrow` is the kernel's codec, if it has one.
  Storage(ElementType type, const Codec* narrow)
      : codec(narrow_floats.contains(type) ? narrow : nullptr),
        stored_bytes(bits_of(type) / 8),
        loop_bytes(codec != nullptr ? sizeof(float) : stored_bytes) {}
};

/// Hands an inner loop one input, broadcast and widened, in the order of the output's elements.
class ElementReader {
 public:
  /// Will read `count` elements from `first` on, of which a buffer takes `block`.
  ElementReader(const TensorView& input, const Codec* narrow, const Shape& shape, std::size_t first,
                std::size_t count, std::size_t block)
      : cursor_(Cursor::broadcasting(input.shape, shape)),
        storage_(input.type, narrow),
        data_(static_cast<const std::byte*>(input.data)),
        block_(block) {
    cursor_.seek(first);
    const std::size_t short_run = block / 4;
    if (cursor_.run_length() >= short_run || cursor_.run_length() == cursor_.size()) return;
    mode_ = Mode::gathered;
    if (count <= block || cursor_.period() > short_run) return;
    mode_ = Mode::periodic;
    period_ = cursor_.period();
    gather(block + period_);
  }

  /// The most elements that the next `read` can take: a whole number of groups.
  std::size_t reach() const {
    if (mode_ != Mode::direct) return block_;
    const std::size_t groups = std::max(cursor_.left_in_run() / group_size * group_size, group_size);
    return storage_.codec != nullptr && cursor_.stride() != 0 ? std::min(groups, block_) : groups;
  }

  /// The next `count` elements: whole groups or, at the very end, part of one.
  Stream read(std::size_t count) {
    constexpr std::size_t advancing = ~std::size_t{0};
    if (mode_ == Mode::periodic) {
      const std::size_t phase = phase_;
      phase_ = (phase + count) % period_;
      return {buffer_.data() + phase * storage_.loop_bytes, advancing};
    }
    if (count < group_size || count > cursor_.left_in_run()) {
      gather(count);
      return {buffer_.data(), advancing};
    }
    if (cursor_.stride() == 0) {
      gather(group_size);
      cursor_.advance(count - group_size);
      return {buffer_.data(), 0};
    }
    const std::byte* const source = current();
    cursor_.advance(count);
    if (storage_.codec == nullptr) return {source, advancing};
    storage_.codec->widen(source, floats(), count);
    return {buffer_.data(), advancing};
  }

 private:
  enum class Mode : std::uint8_t {
    direct,    ///< Long runs are read where they lie. Only a group that spans two is copied.
    gathered,  ///< Short runs are copied end to end, so that the loop is called once a block.
    periodic,  ///< The same, but the pattern is so short that one copy serves every block.
  };

  /// Room to pad a group, and for `repeat` to finish its last vector.
  static constexpr std::size_t slack = group_size * sizeof(std::uint64_t);

  const std::byte* current() const { return data_ + cursor_.offset() * storage_.stored_bytes; }
  float* floats() { return reinterpret_cast<float*>(buffer_.data()); }

  /// Copies the next `count` elements to the buffer, padded with zeros to at least a group.
  [[gnu::noinline]] void gather(std::size_t count) {
    alignas(buffer_alignment) std::array<std::byte, sizeof buffer_ / 2 + slack> narrow;
    std::byte* target = storage_.codec != nullptr ? narrow.data() : buffer_.data();
    for (std::size_t left = count; left != 0;) {
      const std::size_t run = std::min(left, cursor_.left_in_run());
      const std::size_t bytes = run * storage_.stored_bytes;
      if (cursor_.stride() == 0) {
        repeat(target, bytes);
      } else {
        std::memcpy(target, current(), bytes);
      }
      cursor_.advance(run);
      target += bytes;
      left -= run;
    }
    if (count < group_size) std::memset(target, 0, slack);
    if (storage_.codec != nullptr)
      storage_.codec->widen(narrow.data(), floats(), std::max(count, group_size));
  }

  /// Fills at least `bytes` with copies of the current element.
  void repeat(std::byte* target, std::size_t bytes) const {
    const std::size_t size = storage_.stored_bytes;
    const Batch<std::uint64_t> copies(size == 4   ? replicated<std::uint32_t>()
                                      : size == 8 ? replicated<std::uint64_t>()
                                      : size == 2 ? replicated<std::uint16_t>()
                                                  : replicated<std::uint8_t>());
    for (std::size_t done = 0; done < bytes; done += sizeof copies)
      std::memcpy(target + done, &copies, sizeof copies);
  }

  template <class Word>
  std::uint64_t replicated() const {
    Word word;
    std::memcpy(&word, current(), sizeof word);
    return word * (~std::uint64_t{0} / std::numeric_limits<Word>::max());
  }

  alignas(buffer_alignment) std::array<std::byte, block_bytes + block_bytes / 4 + slack> buffer_;
  Cursor cursor_;
  Storage storage_;
  const std::byte* data_;
  std::size_t block_;
  std::size_t period_ = 0;
  std::size_t phase_ = 0;
  Mode mode_ = Mode::direct;
};

}  // namespace tyke::detail::inline TYKE_ISA
