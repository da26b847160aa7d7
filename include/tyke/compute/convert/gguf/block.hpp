#pragma once

#include <cstddef>
#include <cstdint>

#include "tyke/types/minifloat.hpp"

namespace tyke::detail::gguf {

/// The bytes of one block of a GGUF format. Offsets count bytes, and numbers are little-endian.
struct Block {
  const std::uint8_t* bytes;

  unsigned operator[](std::size_t offset) const { return bytes[offset]; }
  unsigned two_bytes(std::size_t offset) const { return (*this)[offset] | (*this)[offset + 1] << 8; }
  std::uint32_t four_bytes(std::size_t offset) const {
    return two_bytes(offset) | two_bytes(offset + 2) << 16;
  }
  int signed_byte(std::size_t offset) const { return static_cast<std::int8_t>(bytes[offset]); }
  [[gnu::noinline]] float half(std::size_t offset) const {
    return static_cast<float>(float16::from_bits(two_bytes(offset)));
  }

  /// Number `index` of those of `bits` bits from `offset` on. Each `span` bytes hold `span` numbers in their
  /// lowest bits, the next `span` in the bits above those, and so on.
  template <unsigned bits, std::size_t span>
  int field(std::size_t offset, std::size_t index) const {
    constexpr std::size_t planes = 8 / bits;
    const unsigned byte = bytes[offset + index / (span * planes) * span + index % span];
    return static_cast<int>((byte >> (index / span % planes * bits)) & ((1U << bits) - 1));
  }
};

}  // namespace tyke::detail::gguf
