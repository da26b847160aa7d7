#pragma once

// The activation functions of RNN, GRU and LSTM.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "tyke/compute/math/math.hpp"
#include "tyke/compute/math/row.hpp"
#include "tyke/core/operator.hpp"

namespace tyke::detail::inline TYKE_ISA {

struct GateActivation {
  enum class Kind : std::uint8_t {
    relu,
    tanh,
    sigmoid,
    affine,
    leaky_relu,
    thresholded_relu,
    scaled_tanh,
    hard_sigmoid,
    elu,
    softsign,
    softplus
  };

  Kind kind = Kind::tanh;
  float alpha = 0;
  float beta = 0;
};

/// The function of this name, in any case. It takes the numbers that it needs off the fronts of the lists.
[[gnu::noinline]] inline Result<GateActivation> take_gate_activation(std::string_view name,
                                                                     std::span<const float>& alphas,
                                                                     std::span<const float>& betas) {
  struct Form {
    char name[16];
    int numbers;
    float alpha;
    float beta;
  };
  static constexpr Form forms[]{{"relu", 0, 0, 0},          {"tanh", 0, 0, 0},
                                {"sigmoid", 0, 0, 0},       {"affine", 2, 1, 0},
                                {"leakyrelu", 1, 0.01F, 0}, {"thresholdedrelu", 1, 1, 0},
                                {"scaledtanh", 2, 1, 1},    {"hardsigmoid", 2, 0.2F, 0.5F},
                                {"elu", 1, 1, 0},           {"softsign", 0, 0, 0},
                                {"softplus", 0, 0, 0}};
  const auto take = [](std::span<const float>& list, bool needed, float fallback) {
    if (!needed || list.empty()) return fallback;
    const float first = list.front();
    list = list.subspan(1);
    return first;
  };
  for (const Form& form : forms) {
    if (std::ranges::equal(name, std::string_view(form.name),
                           [](char a, char b) { return (a | 0x20) == b; })) {
      return GateActivation{static_cast<GateActivation::Kind>(&form - forms),
                            take(alphas, form.numbers >= 1, form.alpha),
                            take(betas, form.numbers == 2, form.beta)};
    }
  }
  return invalid("'{}' is no activation of a recurrent layer", name);
}

/// y = activation(x clipped to [-clip, clip]). `y` may be `x`.
template <class Real>
[[gnu::noinline]] void activate_gates(const GateActivation& activation, Real clip, const Real* x, Real* y,
                                      std::size_t count) {
  using V = RowStep<Real>;
  using Kind = GateActivation::Kind;
  const V alpha = math::all<V>(activation.alpha);
  const V beta = math::all<V>(activation.beta);
  const V zero = math::all<V>(0);
  const V one = math::all<V>(1);
  const auto formula = [&](V v) {
    switch (activation.kind) {
      case Kind::relu:
        return math::at_least(v, zero);
      case Kind::tanh:
        return math::tanh(v);
      case Kind::sigmoid:
        return math::sigmoid(v);
      case Kind::affine:
        return alpha * v + beta;
      case Kind::leaky_relu:
        return math::select(v < zero, alpha * v, v);
      case Kind::thresholded_relu:
        return math::select(v < alpha, zero, v);
      case Kind::scaled_tanh:
        return alpha * math::tanh(beta * v);
      case Kind::hard_sigmoid:
        return math::clamp(alpha * v + beta, zero, one);
      case Kind::elu:
        return math::select(v < zero, alpha * math::expm1(v), v);
      case Kind::softsign:
        return v / (one + math::abs(v));
      default:
        return math::softplus(v);
    }
  };
  // One copy of the formulas serves the tail too.
  for (std::size_t i = 0; i < count; i += lane_count<V>) {
    const bool whole = count - i >= lane_count<V>;
    const V given = whole ? load<V>(x + i) : load_first<V>(x + i, count - i, Real{0});
    const V result = formula(math::clamp(given, V(-clip), V(clip)));
    whole ? store(result, y + i) : store_first(result, y + i, count - i);
  }
}

}  // namespace tyke::detail::inline TYKE_ISA
