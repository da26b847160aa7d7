#pragma once

#include <cmath>
#include <concepts>
#include <cstdint>

#include "tyke/compute/convert/operands.hpp"
#include "tyke/compute/elementwise/binary.hpp"
#include "tyke/compute/math/libm.hpp"
#include "tyke/compute/math/math.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// The powers that variances and Gelu are spelt with, which need not wait for libm.
struct SquareOrCube {
  bool cube;

  template <Lanes V>
  V operator()(V x) const {
    const V square = math::multiply(x, x);
    return cube ? math::multiply(square, x) : square;
  }
};

struct Power {
  template <std::floating_point Base, std::floating_point Exponent>
  Base operator()(Base base, Exponent exponent) const {
    return static_cast<Base>(libm::pow(base, exponent));
  }

  template <std::integral Base, std::integral Exponent>
  Base operator()(Base base, Exponent exponent) const {
    return math::integer_power(base, exponent);
  }

  /// The sign comes from the integer, since a double cannot tell whether a large one is odd.
  template <std::floating_point Base, std::integral Exponent>
  Base operator()(Base base, Exponent exponent) const {
    const auto magnitude = static_cast<Base>(libm::pow(std::abs(base), static_cast<double>(exponent)));
    return exponent % 2 != 0 ? math::with_sign(magnitude, base) : magnitude;
  }

  template <std::integral Base, std::floating_point Exponent>
  Base operator()(Base base, Exponent exponent) const {
    const auto whole = math::truncate_to<std::int64_t>(exponent);
    if (static_cast<Exponent>(whole) == exponent) return math::integer_power(base, whole);
    return math::truncate_to<Base>(libm::pow(static_cast<double>(base), exponent));
  }
};

}  // namespace tyke::detail::inline TYKE_ISA

namespace tyke::ops::inline TYKE_ISA {

/// base^exponent, in the type of the base. An integer to a whole power is exact as far as it fits, then
/// wraps.
struct Pow {
  static constexpr OpId id{"Pow"};
  static constexpr Dispatch dispatch = Dispatch::blockwise;
  static constexpr bool in_place = true;

  detail::Broadcasting broadcasting{};

  void attributes(AttributeReader& read) { broadcasting.attributes(read); }

  Status plan(Planner& planner) const { return broadcasting.plan(planner); }

  template <class T>
  Status run(Context& context, In<T> base, In<> exponent, Out<T> result) const {
    using Base = detail::Compute<T>;
    if (exponent.size() == 1) {
      double power = 0;
      detail::convert(exponent.type(), exponent.data(), 0, ElementType::float64, &power, 0, 1);
      if (power == 2 || power == 3) {
        detail::map_elements<T>(context, detail::SquareOrCube{power == 3}, result, base);
        return {};
      }
    }

    // The exponent is converted to one of a few types that hold it exactly.
    const detail::Power power;
    TensorView exact{ElementType::int64, exponent.shape()};
    detail::BoundLoop loop = detail::bind_loop<Base, int64>(power);
    if (exponent.type() == ElementType::uint64) {
      exact.type = ElementType::uint64;
      loop = detail::bind_loop<Base, uint64>(power);
    } else if (exponent.type() == ElementType::float64) {
      exact.type = ElementType::float64;
      loop = detail::bind_loop<Base, double>(power);
    } else if (detail::float_types.contains(exponent.type())) {
      exact.type = ElementType::float32;
      loop = detail::bind_loop<Base, float>(power);
    }
    TYKE_ASSIGN(const void* const elements, detail::read_converted(context, exponent, exact.type));
    exact.data = const_cast<void*>(elements);  // NOLINT(cppcoreguidelines-pro-type-const-cast): only read
    broadcasting.run(context, loop, detail::codec_for<T>(base.type()), base, exact, result);
    return {};
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
