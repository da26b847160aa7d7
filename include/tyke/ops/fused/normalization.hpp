#pragma once

#include <cstdint>

#include "tyke/compute/reduce/broadcast_layer_norm.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// LayerNormalization, for models older than opset 17. X may also broadcast to the scale and bias.
struct tyke_LayerNormalization {
  static constexpr OpId id{"LayerNormalization", "tyke"};
  using Kernel = detail::NormalizeBroadcastLayer<tyke_LayerNormalization>;
  static constexpr detail::Centre centre = detail::Centre::mean;

  std::int64_t axis = -1;
  float epsilon = 1e-5F;
};

/// RMSNormalization, for models older than opset 23. X may also broadcast to the scale.
struct tyke_RMSNormalization {
  static constexpr OpId id{"RMSNormalization", "tyke"};
  using Kernel = detail::NormalizeBroadcastLayer<tyke_RMSNormalization>;
  static constexpr detail::Centre centre = detail::Centre::zero;

  std::int64_t axis = -1;
  float epsilon = 1e-5F;
};

}  // namespace tyke::ops::inline TYKE_ISA
