#pragma once

// The activation that a fused operator applies to its result, chosen at run time.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>

#include "tyke/compute/math/math.hpp"
#include "tyke/core/attributes.hpp"

namespace tyke::detail::inline TYKE_ISA {

struct Activation {
  enum class Kind : std::uint8_t {
    none,
    relu,
    clip,        ///< To [alpha, beta].
    leaky_relu,  ///< The slope is alpha.
    sigmoid,
    tanh,
    hard_sigmoid,  ///< alpha * x + beta, clamped to [0, 1].
    hard_swish,
    gelu,
    gelu_tanh,
    swish,  ///< x * sigmoid(alpha * x).
  };

  Kind kind = Kind::none;
  float alpha = 0;
  float beta = 0;

  /// `activate_vectors`, for any kind but none. A program that makes no activation holds no formula.
  void (*on_vectors)(const Activation& activation, float* values, std::size_t count) = nullptr;

  Activation() = default;
  inline Activation(Kind chosen, float first = 0, float second = 0);

  /// Whether `math::clamp(x, low(), high())` is all of it. For any other kind that clamp changes nothing.
  bool only_clamps() const { return kind <= Kind::clip; }
  float low() const { return kind == Kind::clip ? alpha : kind == Kind::relu ? 0 : math::bottom<float>; }
  float high() const { return kind == Kind::clip ? beta : math::top<float>; }
};

/// Reads the attributes `activation`, an operator's name, and `activation_params`: the bounds of Clip, or the
/// operator's alpha and beta. Numbers that are left out take the operator's defaults.
[[gnu::noinline]] inline void read_activation(AttributeReader& read, Activation& activation) {
  using Kind = Activation::Kind;
  std::span<const float> given;
  read("activation", activation.kind,
       "|Relu|Clip|LeakyRelu|Sigmoid|Tanh|HardSigmoid|HardSwish|Gelu|GeluTanh|Swish");
  read("activation_params", given);
  std::size_t taken = 0;
  const auto take = [&](float fallback) { return taken++ < given.size() ? given[taken - 1] : fallback; };
  const Kind kind = activation.kind;
  activation = {kind};
  if (kind == Kind::leaky_relu || kind == Kind::swish)
    activation.alpha = take(kind == Kind::swish ? 1 : 0.01F);
  if (kind == Kind::clip || kind == Kind::hard_sigmoid) {
    activation.alpha = take(kind == Kind::clip ? math::bottom<float> : 0.2F);
    activation.beta = take(kind == Kind::clip ? math::top<float> : 0.5F);
  }
  if (given.size() > taken)
    read.reject(invalid("the activation takes {} numbers, not {}", taken, given.size()));
}

template <FloatLanes V>
[[gnu::always_inline]] inline V hard_swish(V x) {
  return x * (math::clamp(x + V(3), V(0), V(6)) * V(Lane<V>{1} / 6));
}

/// Calls `apply` with the activation's formula, a function of V.
template <FloatLanes V, class Apply>
[[gnu::always_inline]] inline void with_formula(const Activation& activation, Apply apply) {
  using Kind = Activation::Kind;
  const V alpha(activation.alpha);
  const V beta(activation.beta);
  const V low(activation.low());
  const V high(activation.high());
  switch (activation.kind) {
    case Kind::none:
      return;
    case Kind::relu:
    case Kind::clip:
      return apply([&](V x) { return math::clamp(x, low, high); });
    case Kind::leaky_relu:
      return apply([&](V x) { return math::select(x < V(0), alpha * x, x); });
    case Kind::sigmoid:
      return apply([](V x) { return math::sigmoid(x); });
    case Kind::tanh:
      return apply([](V x) { return math::tanh(x); });
    case Kind::hard_sigmoid:
      return apply([&](V x) { return math::clamp(math::multiply_add(x, alpha, beta), V(0), V(1)); });
    case Kind::hard_swish:
      return apply([&](V x) { return hard_swish(x); });
    case Kind::gelu:
      return apply([](V x) { return math::gelu(x); });
    case Kind::gelu_tanh:
      return apply([](V x) { return math::gelu_tanh(x); });
    case Kind::swish:
      return apply([&](V x) { return x * math::sigmoid(alpha * x); });
  }
}

/// `with_formula`'s results in little code: kinds that are built on one function share one copy of it.
inline Batch<float> activate_compactly(const Activation& activation, Batch<float> x) {
  using Kind = Activation::Kind;
  using V = Batch<float>;
  const Kind kind = activation.kind;
  const V alpha(activation.alpha);
  if (activation.only_clamps()) return math::clamp(x, V(activation.low()), V(activation.high()));
  if (kind == Kind::leaky_relu) return math::select(x < V(0), alpha * x, x);
  if (kind == Kind::tanh) return math::tanh(x);
  if (kind == Kind::gelu) return math::gelu(x);
  if (kind == Kind::hard_swish) return hard_swish(x);
  if (kind == Kind::hard_sigmoid)
    return math::clamp(math::multiply_add(x, alpha, V(activation.beta)), V(0), V(1));
  const V gate = math::sigmoid(kind == Kind::gelu_tanh ? math::gelu_tanh_logit(x)
                               : kind == Kind::swish   ? alpha * x
                                                       : x);
  return kind == Kind::sigmoid ? gate : x * gate;
}

/// Applies the activation in place to whole vectors.
[[gnu::noinline, gnu::flatten]] inline void activate_vectors(const Activation& activation, float* values,
                                                             std::size_t count) {
  const auto apply = [=](auto formula) {
    for (std::size_t i = 0; i < count; i += lanes<float>) {
      formula(Batch<float>::load_unaligned(values + i)).store_unaligned(values + i);
    }
  };
  if constexpr (optimize_for_size) {
    apply([&](Batch<float> x) { return activate_compactly(activation, x); });
  } else {
    with_formula<Batch<float>>(activation, apply);
  }
}

inline Activation::Activation(Kind chosen, float first, float second)
    : kind(chosen), alpha(first), beta(second), on_vectors(&activate_vectors) {}

/// Applies the activation in place.
inline void activate(const Activation& activation, float* values, std::size_t count) {
  if (activation.kind == Activation::Kind::none) return;
  const std::size_t whole = count - count % lanes<float>;
  activation.on_vectors(activation, values, whole);
  if (whole == count) return;
  float tail[lanes<float>]{};
  std::copy(values + whole, values + count, tail);
  activation.on_vectors(activation, tail, lanes<float>);
  std::copy_n(tail, count - whole, values + whole);
}

[[gnu::noinline]] inline void activate(const Activation& activation, double* values, std::size_t count) {
  with_formula<double>(activation,
                       [=](auto formula) { std::transform(values, values + count, values, formula); });
}

}  // namespace tyke::detail::inline TYKE_ISA
