#include "tyke/compute/math/math.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

#include "tyke/compute/reduce/softmax_row.hpp"

namespace {

namespace math = tyke::detail::math;
using Floats = tyke::detail::Batch<float>;

constexpr float infinity = std::numeric_limits<float>::infinity();
constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();

/// Floats spread over every exponent, and those at which functions change their method.
std::vector<float> samples() {
  std::vector<float> values{0.0F, -0.0F,  1.0F,   -1.0F,      0.5F,     -0.5F,
                            2.5F, 88.72F, 88.73F, 8388609.0F, infinity, -infinity};
  for (std::uint64_t bits = 0; bits >> 32U == 0; bits += 65521) {
    values.push_back(std::bit_cast<float>(static_cast<std::uint32_t>(bits)));
  }
  return values;
}

/// Infinite if the two differ in kind or in the sign of a zero.
double error_in_ulps(float actual, double exact) {
  const auto rounded = static_cast<float>(exact);
  if (std::isnan(actual) && std::isnan(rounded)) return 0;
  if (std::isnan(actual) || std::isnan(rounded) || std::signbit(actual) != std::signbit(rounded))
    return HUGE_VAL;
  if (actual == rounded) return 0;
  if (std::isinf(actual) || std::isinf(rounded)) return HUGE_VAL;
  return std::abs(static_cast<double>(actual) - exact) /
         std::ldexp(1.0, std::max(std::ilogb(exact), -126) - 23);
}

struct Function {
  const char* name;
  Floats (*vector)(Floats);
  double (*exact)(double);
  double ulps;
};

TEST_CASE("vector functions agree with libm over the whole range of float") {
  const Function functions[] = {
      {"exp", math::exp, std::exp, 1.5},
      {"expm1", math::expm1, std::expm1, 2},
      {"log", math::log, std::log, 1.5},
      {"log1p", math::log1p, std::log1p, 2},
      {"tanh", math::tanh, std::tanh, 4},
      {"erf", math::erf, std::erf, 2},
      {"sin", math::sin, std::sin, 2},
      {"cos", math::cos, std::cos, 2},
      {"sigmoid", math::sigmoid, [](double x) { return 1 / (1 + std::exp(-x)); }, 3},
      {"negate", math::negate, [](double x) { return -x; }, 0},
      {"floor", math::floor, std::floor, 0},
      {"ceil", math::ceil, std::ceil, 0},
      {"round", math::round, std::nearbyint, 0},
  };
  const std::vector<float> values = samples();
  for (const Function& function : functions) {
    const auto error = [&](float x) {
      return error_in_ulps(function.vector(Floats(x)).get(0), function.exact(static_cast<double>(x)));
    };
    const float worst = std::ranges::max(values, {}, error);
    INFO(doctest::String(function.name), " of ", worst);
    CHECK(error(worst) <= function.ulps);
  }
}

TEST_CASE("NaN propagates through max and min, but not from a bound of clamp") {
  const Floats one(1.0F);
  const Floats missing(not_a_number);
  for (const Floats result : {math::max(one, missing), math::max(missing, one), math::min(one, missing),
                              math::min(missing, one), math::clamp(missing, one, one)}) {
    CHECK(std::isnan(result.get(0)));
  }
  CHECK(math::clamp(one, missing, missing).get(0) == 1.0F);
}

TEST_CASE("a softmax row stays inside its memory, and gives a masked element nothing") {
  for (std::size_t count = 2; count < 70; ++count) {
    std::vector<float> row(count + 1, 100.0F);
    row.front() = -infinity;
    tyke::detail::softmax_row(row.data(), row.data(), count);
    CHECK(row.front() == 0.0F);
    CHECK(row[count - 1] == 1.0F / static_cast<float>(count - 1));
    CHECK(row.back() == 100.0F);
  }
}

}  // namespace
