#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "tyke/core/operator.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// The 32-bit MurmurHash3 of each element's bytes. A narrow float counts as its float.
struct com_microsoft_MurmurHash3 {
  static constexpr OpId id{"MurmurHash3", "com.microsoft"};
  std::int64_t seed = 0;

  void attributes(AttributeReader& read) {
    read("seed", seed);
    read.ignore("positive");  // it only chooses the result's type
  }

  static Status plan(Planner& planner) { return planner.output(0, planner.shape(0)); }

  void run(Context& /*context*/, In<> x, Out<> y) const {
    const std::size_t size = bits_of(x.type()) / 8;
    for (std::size_t i = 0; i < x.size(); ++i) {
      static_cast<std::uint32_t*>(y.data())[i] =
          hash(x.type() == ElementType::string
                   ? std::string_view(static_cast<const string*>(x.data())[i])
                   : std::string_view(static_cast<const char*>(x.data()) + i * size, size));
    }
  }

 private:
  std::uint32_t hash(std::string_view bytes) const {
    auto state = static_cast<std::uint32_t>(seed);
    for (std::size_t at = 0; at < bytes.size(); at += 4) {
      std::uint32_t word = 0;
      const std::size_t taken = bytes.copy(reinterpret_cast<char*>(&word), 4, at);
      state ^= std::rotl(word * 0xCC9E2D51U, 15) * 0x1B873593U;
      if (taken == 4) state = std::rotl(state, 13) * 5 + 0xE6546B64U;
    }
    state ^= static_cast<std::uint32_t>(bytes.size());
    state = (state ^ state >> 16) * 0x85EBCA6BU;
    state = (state ^ state >> 13) * 0xC2B2AE35U;
    return state ^ state >> 16;
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
