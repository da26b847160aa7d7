#pragma once

// Functions of the C library that MinGW's computes badly. Its sines lose all meaning for large angles, and
// its powers and acosh lose a few digits.

#include <cmath>
#include <concepts>

#include "tyke/compute/simd/simd.hpp"

namespace tyke::detail::inline TYKE_ISA::libm {

#if defined(__MINGW32__) && !defined(TYKE_NO_SIMD)

template <std::floating_point Real>
Real sin(Real x) {
  return static_cast<Real>(xsimd::sin(Batch<double>(x)).get(0));
}
template <std::floating_point Real>
Real cos(Real x) {
  return static_cast<Real>(xsimd::cos(Batch<double>(x)).get(0));
}
template <std::floating_point Real>
Real tan(Real x) {
  return static_cast<Real>(xsimd::tan(Batch<double>(x)).get(0));
}
template <std::floating_point Real>
Real acosh(Real x) {
  return static_cast<Real>(std::acosh(static_cast<long double>(x)));
}
template <class Base, class Exponent>
auto pow(Base base, Exponent exponent) {
  return static_cast<decltype(std::pow(base, exponent))>(
      std::pow(static_cast<long double>(base), static_cast<long double>(exponent)));
}

#else

using std::acosh, std::cos, std::pow, std::sin, std::tan;

#endif

}  // namespace tyke::detail::inline TYKE_ISA::libm
