#pragma once

#include <vector>

#include "tyke/graph/passes/fold_batch_norm.hpp"
#include "tyke/graph/passes/fold_transposes.hpp"
#include "tyke/graph/passes/fuse_attention.hpp"
#include "tyke/graph/passes/fuse_conv.hpp"
#include "tyke/graph/passes/fuse_gelu.hpp"
#include "tyke/graph/passes/fuse_matmul.hpp"
#include "tyke/graph/passes/fuse_normalization.hpp"
#include "tyke/graph/passes/mend_stft_phase.hpp"

namespace tyke::detail {

/// The portable fusions, in the order in which they sweep over a graph.
inline std::vector<FusionEntry> portable_fusions() {
  return {
      fusion<MendStftPhase>(Pass::mend_stft_phase),
      fusion<FuseGelu>(Pass::fuse_gelu),
      fusion<FuseLayerNorm>(Pass::fuse_layer_norm),
      fusion<FuseRmsNorm>(Pass::fuse_rms_norm),
      fusion<FuseAttention>(Pass::fuse_attention),
      fusion<FoldBatchNorm>(Pass::fold_batch_norm),
      fusion<FuseConv>(Pass::fuse_conv),
      fusion<FoldTransposes>(Pass::fold_transposes),
      fusion<FuseMatMul>(Pass::fuse_matmul),
  };
}

}  // namespace tyke::detail
