#pragma once

#include "tyke/compute/math/fourier.hpp"
#include "tyke/core/operator.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// The discrete Fourier transform along one axis, or its inverse. The last axis holds real and imaginary
/// parts.
struct DFT {
  static constexpr OpId id{"DFT"};

  std::int64_t axis = -2;  ///< An input from opset 20.
  bool inverse = false;
  bool onesided = false;

  void attributes(AttributeReader& read) {
    if (read.version() < 20) {
      axis = 1;
      read("axis", axis);
    }
    read("inverse", inverse);
    read("onesided", onesided);
  }

  struct Plan {
    std::size_t axis;
    std::size_t length;
  };

  Status plan(Planner& planner, Plan& plan) const {
    Shape shape = planner.shape(0);
    if (shape.rank() < 2 || shape.back() < 1 || shape.back() > 2) {
      return invalid("the input has shape {}, but needs a signal axis and a last axis of 1 or 2", shape);
    }
    if (onesided && (shape.back() == 2) != inverse) {
      return invalid("a one-sided {} transform needs {} input", inverse ? "inverse" : "forward",
                     inverse ? "complex" : "real");
    }
    TYKE_ASSIGN(const std::int64_t given_axis, planner.has_input(2) ? planner.integer(2) : axis);
    TYKE_ASSIGN(plan.axis, detail::normalize_axis(given_axis, shape.rank()));
    if (plan.axis + 1 == shape.rank()) return invalid("axis {} holds the parts of each number", given_axis);

    std::int64_t& extent = shape[plan.axis];
    const bool to_real = onesided && inverse;
    TYKE_ASSIGN(const std::int64_t length,
                planner.has_input(1) ? planner.integer(1) : (to_real ? 2 * (extent - 1) : extent));
    if (length < (onesided ? 1 : 0)) return invalid("a transform cannot have length {}", length);
    plan.length = static_cast<std::size_t>(length);
    extent = onesided && !inverse ? length / 2 + 1 : length;
    shape.back() = to_real ? 1 : 2;
    return planner.output(0, shape);
  }

  /// A transform from or to real numbers is computed in double, which keeps the zeros that its symmetry
  /// gives. One between complex numbers stays in T: onnx's test of the inverse expects float's rounding
  /// error.
  template <class T>
  Status run(Context& context, const Plan& plan, In<T> input, Out<T> output) const {
    const bool complex = input.shape().back() == 2 && output.shape().back() == 2;
    return complex ? transform<T>(context, plan, input, output)
                   : transform<double>(context, plan, input, output);
  }

 private:
  /// The inverse is the conjugate of the conjugate's forward transform.
  template <class Real, class T>
  Status transform(Context& context, const Plan& plan, In<T> input, Out<T> output) const {
    using Phasor = detail::Phasor<Real>;
    const std::size_t last = input.shape().rank() - 1;
    const std::size_t inner = input.shape().count(plan.axis + 1, last);
    const std::size_t length = plan.length;
    const bool mirrored = onesided && inverse;
    const auto offset = [&](const Shape& shape, std::size_t signal) {
      return (signal / inner * shape.extent(plan.axis) * inner + signal % inner) * shape.extent(last);
    };
    const auto load = [&](std::size_t signal, Phasor* samples) {
      const std::size_t parts = input.shape().extent(last);
      const std::size_t first = offset(input.shape(), signal);
      const std::size_t count = std::min(input.shape().extent(plan.axis), mirrored ? length / 2 + 1 : length);
      for (std::size_t i = 0; i < count; ++i) {
        const Phasor sample = detail::load_phasor<Real>(&input[first + i * inner * parts], parts);
        samples[i] = inverse ? sample.conjugate() : sample;
        if (!mirrored) continue;
        if (i == 0 || 2 * i == length) {
          samples[i].imag = 0;
        } else {
          samples[length - i] = sample;
        }
      }
    };
    const auto store = [&](std::size_t signal, const Phasor* bins) {
      const std::size_t parts = output.shape().extent(last);
      T* const first = output.data() + offset(output.shape(), signal);
      const Real scale = 1 / static_cast<Real>(length);
      for (std::size_t i = 0; i < output.shape().extent(plan.axis); ++i) {
        detail::store_phasor(inverse ? bins[i].conjugate() * scale : bins[i], first + i * inner * parts,
                             parts);
      }
    };
    return detail::fourier_transform<Real>(context, input.shape().count(0, plan.axis) * inner, length, load,
                                           store);
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
