#include "tyke/types/minifloat.hpp"

#include <doctest/doctest.h>

#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <sstream>

#include "tyke/types/elements.hpp"

namespace {

using namespace tyke;

template <class T>
using NumericLimits = std::numeric_limits<T>;

template <class T>
constexpr bool has_limits(double denorm_min, double min, double max, double epsilon) {
  return static_cast<double>(NumericLimits<T>::denorm_min()) == denorm_min &&
         static_cast<double>(NumericLimits<T>::min()) == min &&
         static_cast<double>(NumericLimits<T>::max()) == max &&
         static_cast<double>(NumericLimits<T>::epsilon()) == epsilon;
}

static_assert(has_limits<float16>(0x1p-24, 0x1p-14, 65504, 0x1p-10));
static_assert(has_limits<bfloat16>(0x1p-133, 0x1p-126, 0x1.FEp127, 0x1p-7));
static_assert(has_limits<float8e4m3fn>(0x1p-9, 0x1p-6, 448, 0.125));
static_assert(has_limits<float8e4m3fnuz>(0x1p-10, 0x1p-7, 240, 0.125));
static_assert(has_limits<float8e5m2>(0x1p-16, 0x1p-14, 57344, 0.25));
static_assert(has_limits<float8e5m2fnuz>(0x1p-17, 0x1p-15, 57344, 0.25));
static_assert(has_limits<float8e8m0>(0x1p-127, 0x1p-127, 0x1p127, 1));
static_assert(has_limits<float4e2m1>(0.5, 1, 6, 0.5));
static_assert(has_limits<float6e2m3>(0.125, 1, 7.5, 0.125));
static_assert(has_limits<float6e3m2>(0.0625, 0.25, 28, 0.25));
static_assert(NumericLimits<float16>::digits10 == 3 && NumericLimits<float16>::max_digits10 == 5);
static_assert(NumericLimits<float16>::min_exponent == -13 && NumericLimits<float16>::max_exponent == 16);
static_assert(NumericLimits<bfloat16>::min_exponent10 == -37 &&
              NumericLimits<bfloat16>::max_exponent10 == 38);

static_assert(element_type_of<const bfloat16> == ElementType::bfloat16);
static_assert(element_type_of<char*> == ElementType::undefined);
static_assert(std::is_same_v<CppType<ElementType::int2>, int2>);
static_assert(element_set_of(List<float, bool>{}) == ElementSet{ElementType::float32, ElementType::boolean});
static_assert(std::is_same_v<detail::Compute<float8e5m2>, float> &&
              std::is_same_v<detail::Compute<int8>, int8>);

TEST_CASE_TEMPLATE("a minifloat rounds once, to nearest even", T, float16, bfloat16, float8e4m3fn,
                   float8e4m3fnuz, float8e5m2, float8e5m2fnuz, float4e2m1, float6e2m3, float6e3m2) {
  static_assert(std::is_trivially_copyable_v<T> && sizeof(T) == sizeof(typename T::Bits));
  std::size_t wrong = 0;
  for (std::uint32_t code = 0; code < NumericLimits<T>::max().bits(); ++code) {
    const T low = T::from_bits(code);
    const T high = T::from_bits(code + 1);
    const double tie = (static_cast<double>(low) + static_cast<double>(high)) / 2;
    const T even = code % 2 == 0 ? low : high;
    bool right =
        low < high && T(tie) == even && T(-tie) == -even && T(static_cast<float>(low)).bits() == code;
    right &= T(std::nextafter(tie, 0.0)) == low && T(std::nextafter(tie, 2 * tie)) == high;
    right &= T(std::nextafter(static_cast<long double>(tie), 0.0L)) == low;
    right &= T(std::nextafter(static_cast<long double>(tie), 2.0L * tie)) == high;
    if (tie == std::floor(tie) && tie < 0x1p64) {
      const auto whole = static_cast<std::uint64_t>(tie);
      right &= T(whole) == even && T(whole - 1) == low && T(whole + 1) == high;
      if (tie < 0x1p63) right &= T(-static_cast<std::int64_t>(whole) - 1) == -high;
    }
    if (!right) ++wrong;
  }
  CHECK(wrong == 0);
}

TEST_CASE_TEMPLATE("a minifloat overflows, or saturates on request", T, float16, bfloat16, float8e4m3fn,
                   float8e4m3fnuz, float8e5m2, float8e5m2fnuz) {
  for (const double huge : {1e39, NumericLimits<double>::infinity()}) {
    CHECK(isinf(T(huge)) == NumericLimits<T>::has_infinity);
    CHECK(isnan(T(-huge)) != NumericLimits<T>::has_infinity);
    CHECK(T(huge, Overflow::saturate) == NumericLimits<T>::max());
    CHECK(T(-huge, Overflow::saturate) == NumericLimits<T>::lowest());
  }
  const T nan(NumericLimits<float>::quiet_NaN(), Overflow::saturate);
  CHECK(isnan(nan));
  CHECK(isnan(-nan));
  CHECK(nan != nan);
  CHECK_FALSE(nan <= T(1));
}

TEST_CASE_TEMPLATE("minifloat arithmetic", T, float16, bfloat16, float8e4m3fn, float8e4m3fnuz, float8e5m2,
                   float8e5m2fnuz, float4e2m1, float6e2m3, float6e3m2) {
  CHECK(T(1) + T(0.5) == T(1.5));
  CHECK(T(1) - T(3) == T(-2));
  CHECK(T(1.5) * T(-2) == T(-3));
  CHECK(T(2) / T(3) == T(2.0 / 3));
  CHECK(-T{} == T{});
  CHECK(abs(T(-3)) == T(3));
  T total(true);
  CHECK(static_cast<int>(((total += T(2)) *= T(2)) -= T(2)) == 4);
}

TEST_CASE("the extreme integers convert") {
  CHECK(static_cast<double>(bfloat16(NumericLimits<int64>::min())) == -0x1p63);
  CHECK(static_cast<double>(bfloat16(NumericLimits<uint64>::max())) == 0x1p64);
  CHECK(isinf(float16(65520)));
}

TEST_CASE("float8e8m0 holds only powers of two") {
  CHECK(float8e8m0(3) == float8e8m0(4));
  CHECK(float8e8m0(5.9) == float8e8m0(4));
  CHECK(isnan(float8e8m0(0)));
  CHECK(isnan(float8e8m0(-1)));
}

TEST_CASE("small types print as numbers") {
  std::ostringstream text;
  text << float16(1.5) << ' ' << float8e4m3fn(-448) << ' ' << int4(-3) << ' ' << uint2(7);
  CHECK(text.str() == "1.5 -448 -3 3");
}

TEST_CASE("packed elements are set and read in ONNX's order") {
  std::array<std::uint8_t, 2> bytes{0xFF, 0x00};
  set_packed(bytes.data(), 1, int4(-8));
  set_packed(bytes.data(), 2, float4e2m1(1.5));
  set_packed(bytes.data(), 7, uint2(2));
  CHECK(bytes == std::array<std::uint8_t, 2>{0x8F, 0x83});
  CHECK(get_packed<int4>(bytes.data(), 0) == int4(-1));
  CHECK(get_packed<uint4>(bytes.data(), 1).value() == 8);
  CHECK(get_packed<int2>(bytes.data(), 7) == NumericLimits<int2>::min());
}

}  // namespace
