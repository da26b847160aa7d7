#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "tyke/compute/math/row.hpp"
#include "tyke/core/operator.hpp"
#include "tyke/ops/linalg/product.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// Gemm, and then an activation, whose attributes have `activation_` before their names.
struct com_microsoft_FusedGemm {
  static constexpr OpId id{"FusedGemm", "com.microsoft"};
  using State = detail::Matrix;
  enum class Function : std::uint8_t {
    none,
    relu,
    leaky_relu,
    sigmoid,
    tanh,
    hard_sigmoid,
    elu,
    celu,
    selu,
    softplus,
    parametric_softplus,
    softsign,
    scaled_tanh,
    thresholded_relu
  };
  float alpha = 1;
  float beta = 1;
  bool transA = false;
  bool transB = false;
  Function activation = Function::none;
  std::optional<float> activation_alpha{};
  std::optional<float> activation_beta{};
  std::optional<float> activation_gamma{};

  void attributes(AttributeReader& read) {
    read("alpha", alpha);
    read("beta", beta);
    read("transA", transA);
    read("transB", transB);
    read("activation", activation,
         "|Relu|LeakyRelu|Sigmoid|Tanh|HardSigmoid|Elu|Celu|Selu|Softplus|ParametricSoftplus|Softsign|"
         "ScaledTanh|ThresholdedRelu");
    read("activation_alpha", activation_alpha);
    read("activation_beta", activation_beta);
    read("activation_gamma", activation_gamma);
  }

  template <class T>
  Status prepare(Preparer& preparer, State& packed_b) const {
    return preparer.type(1) == element_type_of<T> ? detail::prepare_product<T>(preparer, transB, packed_b)
                                                  : Status();
  }

  Status plan(Planner& planner) const {
    if (planner.shape(0).rank() != 2)
      return invalid("A must be a matrix, but has shape {}", planner.shape(0));
    return detail::plan_gemm(planner, transA, transB);
  }

  template <class T>
  Status run(Context& context, const State& packed_b, In<T> a, In<T> b, In<T> c, Out<T> y) const {
    TYKE_TRY(
        detail::run_product<T>(context, {a, b, y, packed_b, beta != 0 ? c.view() : detail::omitted_tensor,
                                         detail::omitted_tensor, transA, transB, alpha, beta}));
    context.parallel_for(y.size(), 4, [&](std::size_t begin, std::size_t end, std::size_t /*worker*/) {
      detail::transform_row(
          y.data() + begin, end - begin, [this](detail::RowStep<T> x) { return activated(x); },
          y.data() + begin);
    });
    return {};
  }

 private:
  template <detail::FloatLanes V>
  [[gnu::noinline]] V activated(V x) const {
    namespace math = detail::math;
    const auto first = [this](float fallback) { return math::all<V>(activation_alpha.value_or(fallback)); };
    const auto second = [this](float fallback) { return math::all<V>(activation_beta.value_or(fallback)); };
    const V zero = math::all<V>(0);
    const V one = math::all<V>(1);
    switch (activation) {
      case Function::none:
        return x;
      case Function::relu:
        return math::select(x < zero, zero, x);
      case Function::leaky_relu:
        return math::select(x < zero, first(0.01F) * x, x);
      case Function::sigmoid:
        return math::sigmoid(x);
      case Function::tanh:
      case Function::scaled_tanh:
        return first(1) * math::tanh(second(1) * x);
      case Function::hard_sigmoid:
        return math::clamp(first(0.2F) * x + second(0.5F), zero, one);
      case Function::elu:
      case Function::celu:
        return math::select(x < zero, first(1) * math::expm1(activation == Function::celu ? x / first(1) : x),
                            x);
      case Function::selu:
        return math::all<V>(activation_gamma.value_or(1.0507010F)) *
               math::select(x < zero, first(1.6732632F) * math::expm1(x), x);
      case Function::softplus:
      case Function::parametric_softplus:
        return first(1) * math::softplus(second(1) * x);
      case Function::softsign:
        return x / (one + math::abs(x));
      case Function::thresholded_relu:
        break;
    }
    return math::select(x > first(1), x, zero);
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
