#pragma once

#include <cstdint>

#include "tyke/compute/elementwise/unary.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// Gelu, for models older than opset 20.
struct tyke_Gelu {
  static constexpr OpId id{"Gelu", "tyke"};
  using Kernel = detail::Unary<tyke_Gelu>;

  enum class Approximate : std::uint8_t { none, tanh };
  Approximate approximate = Approximate::none;

  void attributes(AttributeReader& read) { read("approximate", approximate, "none|tanh"); }

  template <detail::FloatLanes V>
  V operator()(V x) const {
    return approximate == Approximate::tanh ? detail::math::gelu_tanh(x) : detail::math::gelu(x);
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
