#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

namespace tyke::detail {

/// The binary places that some floats use between them, from the highest bit that is set to the lowest.
/// Whole numbers below 256 span 8 at most, and so do their halves. Measured values span 24 or more.
class BitSpan {
 public:
  void add(float value) {
    const std::uint32_t bits = std::bit_cast<std::uint32_t>(value) & 0x7FFFFFFF;
    if (bits == 0) return;
    const auto exponent = static_cast<int>(bits >> 23);
    highest_ = std::max(highest_, exponent + 23);
    lowest_ = std::min(lowest_, exponent + std::countr_zero(bits | 1U << 23));
  }

  /// 0 if every value was zero.
  int places() const { return std::max(highest_ - lowest_ + 1, 0); }

 private:
  int highest_ = 0;
  int lowest_ = 512;
};

}  // namespace tyke::detail
