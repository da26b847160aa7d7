#pragma once

#include <cstdint>

#include "tyke/compute/reduce/layer_norm.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// ONNX Runtime's RMSNormalization, which can also give the inverse of the root mean square.
struct SimplifiedLayerNormalization {
  static constexpr OpId id{"SimplifiedLayerNormalization"};
  using Kernel = detail::NormalizeLayer<SimplifiedLayerNormalization>;
  static constexpr detail::Centre centre = detail::Centre::zero;

  std::int64_t axis = -1;
  float epsilon = 1e-5F;
};

}  // namespace tyke::ops::inline TYKE_ISA
