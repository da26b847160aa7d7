#pragma once

#include <cstdint>

#include "tyke/ops/contrib/token_embedding.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// BERT's input layer: LayerNormalization of the sum of each token's word, position and segment embeddings.
/// The optional outputs are the number of unmasked tokens in each sequence, and the sum itself.
struct com_microsoft_EmbedLayerNormalization {
  static constexpr OpId id{"EmbedLayerNormalization", "com.microsoft"};
  static constexpr Dispatch dispatch = Dispatch::blockwise;  // only the rows in use are widened
  static constexpr DispatchOn dispatch_on = DispatchOn::input(2);

  float epsilon = 1e-12F;

  void attributes(AttributeReader& read) {
    read("epsilon", epsilon);
    std::int64_t mask_index_type = 1;  // 0 says that nothing uses the output
    read("mask_index_type", mask_index_type);
    if (mask_index_type != 0 && mask_index_type != 1) {
      read.reject(fail(Code::unsupported, "'mask_index_type' {} is not handled", mask_index_type));
    }
  }

  Status plan(Planner& planner) const { return detail::TokenEmbedding{epsilon, false}.plan(planner); }

  template <class T>
  Status run(Context& context) const {
    return detail::TokenEmbedding{epsilon, false}.run<detail::Compute<T>>(context);
  }
};

/// The same on quantised tables.
struct com_microsoft_QEmbedLayerNormalization {
  static constexpr OpId id{"QEmbedLayerNormalization", "com.microsoft"};
  static constexpr Dispatch dispatch = Dispatch::as_stored;
  float epsilon = 1e-12F;

  void attributes(AttributeReader& read) { read("epsilon", epsilon); }

  Status plan(Planner& planner) const { return detail::TokenEmbedding{epsilon, true}.plan(planner); }

  Status run(Context& context) const { return detail::TokenEmbedding{epsilon, true}.run<float>(context); }
};

}  // namespace tyke::ops::inline TYKE_ISA
