#include "tyke/compute/convert/convert.hpp"

#include <doctest/doctest.h>

#include <cstdint>
#include <vector>

namespace {

using tyke::ElementType;
using tyke::detail::convert;

constexpr tyke::ElementSet real_types =
    tyke::ElementSet::all() -
    tyke::ElementSet{ElementType::string, ElementType::complex64, ElementType::complex128};

/// Exactly as many bytes as `count` elements need, so that a sanitizer sees any overrun.
std::vector<std::uint8_t> storage(ElementType type, std::size_t count) {
  return std::vector<std::uint8_t>((count * bits_of(type) + 7) / 8, 0xFF);
}

TEST_CASE("convert gives the same bytes in one call and in pieces at any offset") {
  constexpr std::size_t count = 1301;
  std::vector<float> values(count);
  for (std::size_t index = 0; index < count; ++index)
    values[index] = static_cast<float>(index % 23) * 0.75F - 4;

  for (const ElementType from : real_types) {
    auto source = storage(from, count);
    convert(ElementType::float32, values.data(), 0, from, source.data(), 0, count);
    for (const ElementType to : real_types) {
      auto whole = storage(to, count);
      auto pieces = storage(to, count);
      convert(from, source.data(), 0, to, whole.data(), 0, count);
      std::size_t done = 0;
      for (const std::size_t size : {1U, 0U, 1U, 3U, 64U, 63U, 513U, 512U, 144U}) {
        convert(from, source.data(), done, to, pieces.data(), done, size);
        done += size;
      }
      CHECK_MESSAGE(whole == pieces, name_of(from), " to ", name_of(to));
    }
  }
}

TEST_CASE("convert packs the first element lowest and zeroes the unused bits") {
  const std::vector<std::int32_t> values{1, -2, 7};
  auto nibbles = storage(ElementType::int4, 3);
  convert(ElementType::int32, values.data(), 0, ElementType::int4, nibbles.data(), 0, 3);
  CHECK(nibbles == std::vector<std::uint8_t>{0xE1, 0x07});

  auto pairs = storage(ElementType::int2, 3);
  convert(ElementType::int32, values.data(), 0, ElementType::int2, pairs.data(), 1, 2);
  CHECK(pairs == std::vector<std::uint8_t>{0b00'10'01'11});
}

TEST_CASE("convert accepts null pointers for no elements") {
  std::int64_t untouched = 7;
  convert(ElementType::float32, nullptr, 0, ElementType::int64, &untouched, 0, 0);
  convert(ElementType::int64, nullptr, 0, ElementType::int64, &untouched, 0, 0);
  CHECK(untouched == 7);
}

}  // namespace
