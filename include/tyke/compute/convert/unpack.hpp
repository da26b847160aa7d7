#pragma once

#include <cstddef>
#include <cstdint>

#include "tyke/types/isa.hpp"
#include "tyke/types/packed.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// Spreads `count` codes of `bits` bits (2 or 4) to a byte each, without extending signs.
inline void unpack_bits(std::size_t bits, const void* packed, std::uint8_t* bytes, std::size_t count) {
  const auto* source = static_cast<const std::uint8_t*>(packed);
  std::size_t index = 0;
  if (bits == 4) {
    for (; index + 2 <= count; index += 2) {
      const std::uint8_t pair = source[index / 2];
      bytes[index] = pair & 0xFU;
      bytes[index + 1] = pair >> 4U;
    }
  }
  for (; index < count; ++index) bytes[index] = get_packed_code(bits, source, index);
}

/// Packs the low `bits` bits (2 or 4) of `count` bytes. The unused high bits of the last byte are zero.
inline void pack_bits(std::size_t bits, const std::uint8_t* bytes, void* packed, std::size_t count) {
  auto* target = static_cast<std::uint8_t*>(packed);
  const unsigned mask = (1U << bits) - 1;
  std::size_t index = 0;
  if (bits == 4) {
    for (; index + 2 <= count; index += 2) {
      *target++ = static_cast<std::uint8_t>((bytes[index] & 0xF) | (bytes[index + 1] << 4));
    }
  }
  while (index < count) {
    unsigned byte = 0;
    for (std::size_t shift = 0; shift < 8 && index < count; shift += bits)
      byte |= (bytes[index++] & mask) << shift;
    *target++ = static_cast<std::uint8_t>(byte);
  }
}

/// `unpack_bits` from element `offset` on.
inline void unpack_bits(std::size_t bits, const void* packed, std::size_t offset, std::uint8_t* bytes,
                        std::size_t count) {
  const auto* source = static_cast<const std::uint8_t*>(packed);
  for (; count != 0 && offset * bits % 8 != 0; --count) *bytes++ = get_packed_code(bits, source, offset++);
  unpack_bits(bits, source + offset * bits / 8, bytes, count);
}

/// `pack_bits` from element `offset` on. The elements before it are kept.
inline void pack_bits(std::size_t bits, const std::uint8_t* bytes, void* packed, std::size_t offset,
                      std::size_t count) {
  auto* target = static_cast<std::uint8_t*>(packed);
  for (; count != 0 && offset * bits % 8 != 0; --count, ++offset) {
    target[offset * bits / 8] &= static_cast<std::uint8_t>((1U << (offset * bits % 8)) - 1);
    set_packed_code(bits, target, offset, *bytes++);
  }
  pack_bits(bits, bytes, target + offset * bits / 8, count);
}

}  // namespace tyke::detail::inline TYKE_ISA
