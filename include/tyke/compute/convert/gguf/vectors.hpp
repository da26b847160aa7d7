#pragma once

// The GGUF formats in which a code names several weights at once, by a row of a codebook. A block has 32 runs
// of 8 weights, in 8 groups of 4 runs. Each function decodes one block.

#include <bit>
#include <cstddef>
#include <cstdint>

#include "tyke/compute/convert/gguf/block.hpp"
#include "tyke/compute/convert/gguf/generated_codebooks.hpp"

namespace tyke::detail::gguf {

/// Eight weights: `scale` times the levels of the rows plus `shift`, negated where `signs` has a bit set.
struct Run {
  float scale;
  unsigned signs;
  unsigned row;
  unsigned second_row = 0;  ///< Where a row has only four levels.
  float shift = 0;
};

[[gnu::noinline]] inline void decode_run(const Codebook& book, const Run& run, float* weights) {
  const std::uint32_t fields = book.rows[run.row] | std::uint32_t{book.rows[run.second_row]} << 16;
  for (unsigned i = 0; i < 8; ++i) {
    const float weight =
        run.scale * (book.levels[(fields >> (i * book.bits)) & ((1U << book.bits) - 1)] + run.shift);
    weights[i] = ((run.signs >> i) & 1U) != 0 ? -weight : weight;
  }
}

/// `describe(run, group, place)` gives each run, which is number `place` of its group.
template <class Describe>
void decode_runs(const Codebook& book, float* weights, Describe describe) {
  for (std::size_t run = 0; run < 32; ++run)
    decode_run(book, describe(run, run / 4, run % 4), weights + 8 * run);
}

/// Seven signs, and an eighth that makes the number of minus signs even.
inline unsigned with_parity(std::uint32_t signs) {
  signs &= 127;
  return signs | static_cast<unsigned>(std::popcount(signs) % 2) << 7;
}

/// base * (2 * code + 1).
template <std::integral Code>
float odd_multiple(float base, Code code) {
  return base * static_cast<float>(2 * code + 1);
}

inline void iq2_xxs(Block b, float* y) {
  decode_runs(iq2xxs, y, [b, base = b.half(0) / 8](std::size_t, std::size_t group, std::size_t place) {
    const std::uint32_t shared = b.four_bytes(6 + 8 * group);
    return Run{odd_multiple(base, shared >> 28), with_parity(shared >> (7 * place)),
               b[2 + 8 * group + place]};
  });
}

inline void iq2_xs(Block b, float* y) {
  decode_runs(iq2xs, y, [b, base = b.half(0) / 8](std::size_t run, std::size_t, std::size_t) {
    const unsigned code = b.two_bytes(2 + 2 * run);
    return Run{odd_multiple(base, b.field<4, 1>(66, run / 2)), with_parity(code >> 9), code & 511};
  });
}

inline void iq2_s(Block b, float* y) {
  decode_runs(iq2s, y, [b, base = b.half(0) / 8](std::size_t run, std::size_t, std::size_t) {
    return Run{odd_multiple(base, b.field<4, 1>(74, run / 2)), b[34 + run],
               b[2 + run] | static_cast<unsigned>(b.field<2, 1>(66, run)) << 8};
  });
}

inline void iq3_xxs(Block b, float* y) {
  decode_runs(iq3xxs, y, [b, base = b.half(0) / 4](std::size_t run, std::size_t group, std::size_t place) {
    const std::uint32_t shared = b.four_bytes(66 + 4 * group);
    return Run{odd_multiple(base, shared >> 28), with_parity(shared >> (7 * place)), b[2 + 2 * run],
               b[3 + 2 * run]};
  });
}

inline void iq3_s(Block b, float* y) {
  const auto row = [b](std::size_t index) {
    return b[2 + index] | static_cast<unsigned>(b.field<1, 1>(66, index)) << 8;
  };
  decode_runs(iq3s, y, [b, row, base = b.half(0)](std::size_t run, std::size_t group, std::size_t) {
    return Run{odd_multiple(base, b.field<4, 1>(106, group)), b[74 + run], row(2 * run), row(2 * run + 1)};
  });
}

/// The 1-bit formats have no signs, but move all levels of a run up or down.
inline Run shifted_run(float scale, unsigned row, bool down) {
  return {.scale = scale, .signs = 0, .row = row, .shift = down ? -0.125F : 0.125F};
}

inline void iq1_s(Block b, float* y) {
  decode_runs(iq1s, y, [b, base = b.half(0)](std::size_t run, std::size_t group, std::size_t place) {
    const unsigned shared = b.two_bytes(34 + 2 * group);
    return shifted_run(odd_multiple(base, (shared >> 12) & 7),
                       b[2 + run] | ((shared >> (3 * place)) & 7) << 8, shared >> 15 != 0);
  });
}

/// The block's float16 scale is spread over the top nibbles of four words, which hold the runs' scales below.
inline void iq1_m(Block b, float* y) {
  unsigned code = 0;
  for (std::size_t word = 0; word < 4; ++word) code |= b.two_bytes(48 + 2 * word) >> 12 << (4 * word);
  decode_runs(
      iq1s, y,
      [b, base = static_cast<float>(float16::from_bits(code))](std::size_t run, std::size_t, std::size_t) {
        const auto high = static_cast<unsigned>(b.field<4, 1>(32, run));
        const unsigned factor = (b.two_bytes(48 + run / 8 * 2) >> (run % 8 / 2 * 3)) & 7;
        return shifted_run(odd_multiple(base, factor), b[run] | (high & 7) << 8, high >> 3 != 0);
      });
}

}  // namespace tyke::detail::gguf
