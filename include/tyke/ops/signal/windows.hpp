#pragma once

#include <array>
#include <cmath>
#include <numbers>

#include "tyke/compute/convert/convert.hpp"
#include "tyke/core/operator.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// A cosine-sum window as a polynomial in s = sin(pi n / N)^2, a form that does not cancel near the ends.
struct WindowPolynomial {
  double constant;
  double linear;
  double quadratic;
};

[[gnu::noinline]] inline void fill_window(const WindowPolynomial& window, bool periodic,
                                          const TensorView& output) {
  const std::size_t size = output.size();
  const std::size_t period = periodic ? size : size - 1;
  std::array<double, 256> block;
  for (std::size_t first = 0; first < size; first += block.size()) {
    const std::size_t count = std::min(block.size(), size - first);
    for (std::size_t i = 0; i < count; ++i) {
      const auto from_end = static_cast<double>(std::min(first + i, period - (first + i)));
      const double sine = std::sin(std::numbers::pi * (from_end / static_cast<double>(period)));
      block[i] = window.constant + sine * sine * (window.linear + window.quadratic * sine * sine);
    }
    convert(ElementType::float64, block.data(), 0, output.type, output.data, first, count);
  }
}

/// The kernel of an operator with a `polynomial()`.
template <class Op>
struct CosineWindow {
  static constexpr Dispatch dispatch = Dispatch::as_stored;
  static constexpr DispatchOn dispatch_on = DispatchOn::output(0);

  Op op;

  void attributes(AttributeReader& read) {
    if constexpr (requires { op.attributes(read); }) op.attributes(read);
    read("periodic", op.periodic);
    read("output_datatype", op.output_datatype);
  }

  static Status plan(Planner& planner) {
    TYKE_ASSIGN(const std::int64_t size, planner.integer(0));
    return planner.output(0, {size});
  }

  void run(Context& /*context*/, Out<> output) const { fill_window(op.polynomial(), op.periodic, output); }
};

}  // namespace tyke::detail::inline TYKE_ISA

namespace tyke::ops::inline TYKE_ISA {

/// 0.5 - 0.5 cos(2 pi n / N).
struct HannWindow {
  static constexpr OpId id{"HannWindow"};
  using Kernel = detail::CosineWindow<HannWindow>;

  bool periodic = true;
  ElementType output_datatype = ElementType::float32;

  static detail::WindowPolynomial polynomial() { return {0, 1, 0}; }
};

/// alpha - beta cos(2 pi n / N). The defaults are those before opset 29, which has 0.54 and 0.46.
struct HammingWindow {
  static constexpr OpId id{"HammingWindow"};
  using Kernel = detail::CosineWindow<HammingWindow>;

  bool periodic = true;
  ElementType output_datatype = ElementType::float32;
  double alpha = 25.0 / 46;
  double beta = 21.0 / 46;

  void attributes(AttributeReader& read) {
    if (read.version() < 29) return;
    std::array coefficients{0.54F, 0.46F};
    read("alpha", coefficients[0]);
    read("beta", coefficients[1]);
    alpha = coefficients[0];
    beta = coefficients[1];
  }

  detail::WindowPolynomial polynomial() const { return {alpha - beta, 2 * beta, 0}; }
};

/// 0.42 - 0.5 cos(2 pi n / N) + 0.08 cos(4 pi n / N).
struct BlackmanWindow {
  static constexpr OpId id{"BlackmanWindow"};
  using Kernel = detail::CosineWindow<BlackmanWindow>;

  bool periodic = true;
  ElementType output_datatype = ElementType::float32;

  static detail::WindowPolynomial polynomial() { return {0, 0.36, 0.64}; }
};

}  // namespace tyke::ops::inline TYKE_ISA
