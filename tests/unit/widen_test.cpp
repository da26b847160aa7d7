#include "tyke/compute/convert/widen.hpp"

#include <doctest/doctest.h>

#include <bit>
#include <cstdint>
#include <vector>

namespace {

using namespace tyke;

TEST_CASE_TEMPLATE("vector and scalar conversions give the same bits", T, float16, bfloat16, float8e4m3fn,
                   float8e4m3fnuz, float8e5m2, float8e5m2fnuz) {
  const detail::Codec& codec = detail::codec_of(element_type_of<T>);
  CHECK(codec.element_bytes == sizeof(T));
  std::size_t wrong = 0;

  SUBCASE("widening every code") {
    std::vector<T> codes(std::size_t{1} << (8 * sizeof(T)));
    for (std::uint32_t code = 0; code < codes.size(); ++code) codes[code] = T::from_bits(code);
    std::vector<float> wide(codes.size());
    codec.widen(codes.data(), wide.data(), 3);
    codec.widen(codes.data() + 3, wide.data() + 3, codes.size() - 3);
    for (const T code : codes) {
      const auto expected = std::bit_cast<std::uint32_t>(static_cast<float>(code));
      if (std::bit_cast<std::uint32_t>(wide[code.bits()]) != expected) ++wrong;
    }
  }

  SUBCASE("narrowing every code, every tie and their neighbours") {
    constexpr int tie_bit = 22 - T::format.mantissa_bits;
    std::vector<float> wide;
    for (std::uint32_t high = 0; high < 1U << (32 - tie_bit); ++high) {
      for (const std::uint32_t nudge : {~0U, 0U, 1U})
        wide.push_back(std::bit_cast<float>((high << tie_bit) + nudge));
    }
    wide.push_back(1);
    std::vector<T> codes(wide.size());
    codec.narrow(wide.data(), codes.data(), wide.size());
    for (std::size_t index = 0; index < wide.size(); ++index) {
      if (codes[index].bits() != T(wide[index]).bits()) ++wrong;
    }
  }
  CHECK(wrong == 0);
}

TEST_CASE("only a narrow float has a codec") {
  CHECK(detail::codec_for<float>(ElementType::float32) == nullptr);
  CHECK(detail::codec_for<detail::AnyNarrow>(ElementType::bfloat16) ==
        detail::codec_for<bfloat16>(ElementType::bfloat16));
}

}  // namespace
