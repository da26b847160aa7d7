#pragma once

#include <concepts>
#include <cstddef>

#include "tyke/compute/convert/operands.hpp"
#include "tyke/compute/reduce/normalize_row.hpp"
#include "tyke/core/operator.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// The inputs are x, skip, gamma, then beta (unless the centre is zero) and a bias, both optional. The
/// outputs are the result, then optionally the mean, the inverse deviation and the sum that was normalised.
struct SkipNorm {
  float epsilon;
  Centre centre;

  static Status plan(Planner& planner) {
    const Shape& x = planner.shape(0);
    const Shape& skip = planner.shape(1);
    if (x.rank() != 2 && x.rank() != 3)
      return invalid("the input must have 2 or 3 axes, but has shape {}", x);
    if (skip.rank() < 2 || !broadcasts_to(skip, x) ||
        Shape(skip.axes(skip.rank() - 2)) != Shape(x.axes(x.rank() - 2))) {
      return invalid("a skip of shape {} does not match an input of shape {}", skip, x);
    }
    for (std::size_t input = 2; input < planner.input_count(); ++input) {
      if (planner.has_input(input) && planner.shape(input) != Shape{x.back()}) {
        return invalid("input {} must have shape [{}], not {}", input, x.back(), planner.shape(input));
      }
    }
    Shape statistics = x;
    statistics.back() = 1;
    TYKE_TRY(planner.output(1, statistics));
    TYKE_TRY(planner.output(2, statistics));
    TYKE_TRY(planner.output(3, x));
    return planner.output(0, x);
  }

  template <std::floating_point T>
  Status run(Context& context) const {
    const In<T> x = context.input<T>(0);
    const In<T> skip = context.input<T>(1);
    const T* const gamma = context.input<T>(2).data();
    const T* const beta = centre == Centre::mean ? context.input<T>(3).data() : nullptr;
    const T* const bias = context.input<T>(centre == Centre::mean ? 4 : 3).data();
    T* const y = context.output<T>(0).data();
    T* const sums = context.output(3) ? context.output<T>(3).data() : y;
    TYKE_ASSIGN(T* const means, write_as<T>(context, context.output(1)));
    TYKE_ASSIGN(T* const inverse_deviations, write_as<T>(context, context.output(2)));

    const auto length = static_cast<std::size_t>(x.shape().back());
    const std::size_t skip_rows = skip.shape().count(0, skip.shape().rank() - 1);
    const auto add = [](RowStep<T> a, RowStep<T> b) { return a + b; };
    context.parallel_for(x.shape().count(0, x.shape().rank() - 1), 3 * length,
                         [&](std::size_t begin, std::size_t end, std::size_t /*worker*/) {
                           for (std::size_t row = begin; row < end; ++row) {
                             T* const sum = sums + row * length;
                             transform_row(sum, length, add, x.data() + row * length,
                                           skip.data() + row % skip_rows * length);
                             if (bias != nullptr) transform_row(sum, length, add, sum, bias);
                             const RowStatistics<T> found =
                                 normalize_row(sum, y + row * length, length, gamma, beta, epsilon, centre);
                             if (means != nullptr) means[row] = found.mean;
                             if (inverse_deviations != nullptr)
                               inverse_deviations[row] = found.inverse_deviation;
                           }
                         });
    write_back(means, context.output(1));
    write_back(inverse_deviations, context.output(2));
    return {};
  }
};

/// Drives an operator with the field `epsilon`, and a `centre`.
template <class Op>
struct NormalizeSkip {
  Op op{};

  void attributes(AttributeReader& read) { read("epsilon", op.epsilon); }

  static Status plan(Planner& planner) { return SkipNorm::plan(planner); }

  template <class T>
  Status run(Context& context) const {
    return SkipNorm{op.epsilon, Op::centre}.template run<T>(context);
  }
};

}  // namespace tyke::detail::inline TYKE_ISA

namespace tyke::ops::inline TYKE_ISA {

/// LayerNormalization of input + skip + bias along the last axis.
struct com_microsoft_SkipLayerNormalization {
  static constexpr OpId id{"SkipLayerNormalization", "com.microsoft"};
  using Kernel = detail::NormalizeSkip<com_microsoft_SkipLayerNormalization>;
  static constexpr detail::Centre centre = detail::Centre::mean;

  float epsilon = 1e-12F;
};

/// RMSNormalization of input + skip + bias along the last axis.
struct com_microsoft_SkipSimplifiedLayerNormalization {
  static constexpr OpId id{"SkipSimplifiedLayerNormalization", "com.microsoft"};
  using Kernel = detail::NormalizeSkip<com_microsoft_SkipSimplifiedLayerNormalization>;
  static constexpr detail::Centre centre = detail::Centre::zero;

  float epsilon = 1e-12F;
};

}  // namespace tyke::ops::inline TYKE_ISA
