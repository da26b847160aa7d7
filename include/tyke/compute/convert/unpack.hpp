#pragma once

#include <cstddef>
#include <cstdint>

#include "tyke/types/isa.hpp"
#include "tyke/types/packed.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// Spreads `count` codes of `bits` bits (2, 4 or 6) to a byte each, without extending signs.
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

/// Packs the low `bits` bits (2, 4 or 6) of `count` bytes, from element `offset` on. The elements before it
/// are kept, and the unused high bits of the last byte are zero.
inline void pack_bits(std::size_t bits, const std::uint8_t* bytes, void* packed, std::size_t offset,
                      std::size_t count) {
  if (count == 0) return;
  std::uint8_t* target = static_cast<std::uint8_t*>(packed) + offset * bits / 8;
  std::size_t held = offset * bits % 8;
  unsigned pending = held != 0 ? *target & ((1U << held) - 1) : 0;
  std::size_t index = 0;
  if (bits == 4 && held == 0) {
    for (; index + 2 <= count; index += 2) {
      *target++ = static_cast<std::uint8_t>((bytes[index] & 0xF) | (bytes[index + 1] << 4));
    }
  }
  for (; index < count; ++index) {
    pending |= (bytes[index] & ((1U << bits) - 1)) << held;
    held += bits;
    if (held < 8) continue;
    *target++ = static_cast<std::uint8_t>(pending);
    pending >>= 8;
    held -= 8;
  }
  if (held != 0) *target = static_cast<std::uint8_t>(pending);
}

inline void pack_bits(std::size_t bits, const std::uint8_t* bytes, void* packed, std::size_t count) {
  pack_bits(bits, bytes, packed, 0, count);
}

/// `unpack_bits` from element `offset` on.
inline void unpack_bits(std::size_t bits, const void* packed, std::size_t offset, std::uint8_t* bytes,
                        std::size_t count) {
  const auto* source = static_cast<const std::uint8_t*>(packed);
  for (; count != 0 && offset * bits % 8 != 0; --count) *bytes++ = get_packed_code(bits, source, offset++);
  unpack_bits(bits, source + offset * bits / 8, bytes, count);
}

}  // namespace tyke::detail::inline TYKE_ISA
