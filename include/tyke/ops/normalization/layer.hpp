#pragma once

#include <cstdint>

#include "tyke/compute/reduce/layer_norm.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// (x - mean) / sqrt(variance + epsilon) * scale + bias, over the axes from `axis` on.
struct LayerNormalization {
  static constexpr OpId id{"LayerNormalization"};
  using Kernel = detail::NormalizeLayer<LayerNormalization>;
  static constexpr detail::Centre centre = detail::Centre::mean;

  std::int64_t axis = -1;
  float epsilon = 1e-5F;
};

/// x / sqrt(mean(x^2) + epsilon) * scale, over the axes from `axis` on.
struct RMSNormalization {
  static constexpr OpId id{"RMSNormalization"};
  using Kernel = detail::NormalizeLayer<RMSNormalization>;
  static constexpr detail::Centre centre = detail::Centre::zero;

  std::int64_t axis = -1;
  float epsilon = 1e-5F;
};

}  // namespace tyke::ops::inline TYKE_ISA
