#pragma once

// What Resize, Upsample and GridSample share: the filters, and the real type in which each element type is
// mixed.

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "tyke/compute/convert/operands.hpp"
#include "tyke/compute/move/mover.hpp"

namespace tyke::ops::inline TYKE_ISA {

enum class Interpolation : std::uint8_t { nearest, linear, cubic };

}  // namespace tyke::ops::inline TYKE_ISA

namespace tyke::detail::inline TYKE_ISA {

/// The weight of a sample at this distance, for linear or cubic interpolation. `a` shapes the cubic.
inline double filter_weight(ops::Interpolation mode, double distance, double a) {
  const double d = std::abs(distance);
  if (mode == ops::Interpolation::linear) return std::max(1 - d, 0.0);
  if (d < 1) return ((a + 2) * d - (a + 3)) * d * d + 1;
  return d < 2 ? a * (d - 1) * (d - 2) * (d - 2) : 0;
}

/// The distance from which those weights are zero.
constexpr int filter_radius(ops::Interpolation mode) { return mode == ops::Interpolation::cubic ? 2 : 1; }

/// How elements of T, dispatched `blockwise`, are weighted and summed.
template <class T>
struct Mixing {
  static constexpr bool is_complex = std::is_same_v<T, complex64> || std::is_same_v<T, complex128>;
  static constexpr bool is_single = std::is_same_v<Compute<T>, float> || std::is_same_v<T, complex64>;
  static constexpr bool is_long = std::is_same_v<T, int64> || std::is_same_v<T, uint64>;

  /// Holds every element exactly, or each half of a complex one.
  using Real = std::conditional_t<is_single, float, std::conditional_t<is_long, long double, double>>;
  static constexpr std::size_t reals_per_element = is_complex ? 2 : 1;

  /// Computes an output from an input, both as reals.
  using Task = FunctionRef<Status(const Real* input, Real* output)>;

  /// Gives output 0 what `task` makes of input 0. Integers are rounded to nearest even, and saturate.
  static Status run(Context& context, Task task) {
    const In<T> x = context.input<T>(0);
    const Out<T> y = context.output<T>(0);
    if constexpr (std::is_same_v<T, string>) {
      return invalid("strings can only be sampled in mode nearest");
    } else if constexpr (NarrowFloat<T>) {
      TYKE_ASSIGN(const float* const input, read_as<float>(context, x));
      TYKE_ASSIGN(float* const output, write_as<float>(context, y));
      TYKE_TRY(task(input, output));
      write_back(output, y);
      return {};
    } else if constexpr (std::is_integral_v<T>) {
      const std::size_t inputs = x.size();
      const std::size_t outputs = y.size();
      TYKE_ASSIGN(Real* const reals, context.scratch<Real>(inputs + outputs));
      std::transform(x.data(), x.data() + inputs, reals, [](T value) { return static_cast<Real>(value); });
      TYKE_TRY(task(reals, reals + inputs));
      std::transform(reals + inputs, reals + inputs + outputs, y.data(), nearest_integer);
      return {};
    } else {
      return task(reinterpret_cast<const Real*>(x.data()), reinterpret_cast<Real*>(y.data()));
    }
  }

  /// Writes `value` as one element of `type`, over a zero. A string stays empty.
  static void store_element(float value, [[maybe_unused]] ElementType type, void* element) {
    if constexpr (NarrowFloat<T>) {
      convert(ElementType::float32, &value, 0, type, element, 0, 1);
    } else if constexpr (std::is_integral_v<T>) {
      *static_cast<T*>(element) = nearest_integer(value);
    } else if constexpr (!std::is_same_v<T, string>) {
      *static_cast<T*>(element) = value;
    }
  }

  /// Has room for one element.
  using Element = std::conditional_t<NarrowFloat<T>, Bits<2>, T>;

 private:
  static Element nearest_integer(Real value) {
    using Limits = std::numeric_limits<T>;
    if (std::isnan(value)) return 0;
    if (value >= static_cast<Real>(Limits::max())) return Limits::max();
    return static_cast<T>(std::rint(std::max(value, static_cast<Real>(Limits::min()))));
  }
};

}  // namespace tyke::detail::inline TYKE_ISA
