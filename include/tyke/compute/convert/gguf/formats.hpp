#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "tyke/compute/convert/convert.hpp"
#include "tyke/compute/convert/gguf/linear.hpp"
#include "tyke/compute/convert/gguf/vectors.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// A layout of quantised weights in blocks.
struct PackedFormat {
  static constexpr std::size_t most_elements = 256;

  char name[13];           ///< ONNX's.
  std::uint8_t number;     ///< ggml's, which ONNX Runtime uses.
  std::uint16_t elements;  ///< Of a block.
  std::uint16_t bytes;
  void (*decode_block)(gguf::Block block, float* weights);

  /// Decodes `count` blocks in float, and stores them as `store` converts them, from element `first` on.
  void decode(const std::uint8_t* blocks, std::size_t count, const Converter& store, void* target,
              std::size_t first) const {
    float weights[most_elements];
    const std::size_t step = most_elements / elements;
    for (std::size_t done = 0; done < count; done += step) {
      const std::size_t some = std::min(step, count - done);
      for (std::size_t i = 0; i < some; ++i)
        decode_block({blocks + (done + i) * bytes}, weights + i * elements);
      store(weights, 0, target, first + done * elements, some * elements);
    }
  }
};

inline constexpr PackedFormat packed_formats[] = {
    {"gguf:q4_0", 2, 32, 18, gguf::q4_0},         {"gguf:q4_1", 3, 32, 20, gguf::q4_1},
    {"gguf:q5_0", 6, 32, 22, gguf::q5_0},         {"gguf:q5_1", 7, 32, 24, gguf::q5_1},
    {"gguf:q8_0", 8, 32, 34, gguf::q8_0},         {"gguf:q8_1", 9, 32, 36, gguf::q8_1},
    {"gguf:q2_k", 10, 256, 84, gguf::q2_k},       {"gguf:q3_k", 11, 256, 110, gguf::q3_k},
    {"gguf:q4_k", 12, 256, 144, gguf::q4_k},      {"gguf:q5_k", 13, 256, 176, gguf::q5_k},
    {"gguf:q6_k", 14, 256, 210, gguf::q6_k},      {"gguf:q8_k", 15, 256, 292, gguf::q8_k},
    {"gguf:iq2_xxs", 16, 256, 66, gguf::iq2_xxs}, {"gguf:iq2_xs", 17, 256, 74, gguf::iq2_xs},
    {"gguf:iq3_xxs", 18, 256, 98, gguf::iq3_xxs}, {"gguf:iq1_s", 19, 256, 50, gguf::iq1_s},
    {"gguf:iq4_nl", 20, 32, 18, gguf::iq4_nl},    {"gguf:iq3_s", 21, 256, 110, gguf::iq3_s},
    {"gguf:iq2_s", 22, 256, 82, gguf::iq2_s},     {"gguf:iq4_xs", 23, 256, 136, gguf::iq4_xs},
    {"gguf:iq1_m", 29, 256, 56, gguf::iq1_m},     {"gguf:tq1_0", 34, 256, 54, gguf::tq1_0},
    {"gguf:tq2_0", 35, 256, 66, gguf::tq2_0},     {"gguf:mxfp4", 39, 32, 17, gguf::mxfp4},
    {"gguf:nvfp4", 40, 64, 36, gguf::nvfp4},      {"gguf:q1_0", 41, 128, 18, gguf::q1_0},
    {"gguf:q2_0", 42, 64, 18, gguf::q2_0},
};

}  // namespace tyke::detail::inline TYKE_ISA
