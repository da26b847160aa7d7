#pragma once

#include "tyke/compute/elementwise/unary.hpp"

namespace tyke::detail::inline TYKE_ISA {

inline Status plan_biased_activation(Planner& planner) {
  const Shape& x = planner.shape(0);
  if (planner.has_input(1) && (x.rank() == 0 || planner.shape(1) != Shape{x.back()})) {
    return invalid("a bias of shape {} does not match the last axis of {}", planner.shape(1), x);
  }
  return planner.output(0, x);
}

}  // namespace tyke::detail::inline TYKE_ISA

namespace tyke::ops::inline TYKE_ISA {

/// x times the standard normal distribution function.
struct com_microsoft_Gelu {
  static constexpr OpId id{"Gelu", "com.microsoft"};
  using Kernel = detail::Unary<com_microsoft_Gelu>;

  template <detail::FloatLanes V>
  V operator()(V x) const {
    return detail::math::gelu(x);
  }
};

/// x * sigmoid(alpha * x).
struct com_microsoft_QuickGelu {
  static constexpr OpId id{"QuickGelu", "com.microsoft"};
  using Kernel = detail::Unary<com_microsoft_QuickGelu>;

  float alpha = 1.702F;

  void attributes(AttributeReader& read) { read("alpha", alpha); }

  template <detail::FloatLanes V>
  V operator()(V x) const {
    return x * detail::math::sigmoid(detail::math::all<V>(alpha) * x);
  }
};

/// Gelu of x + bias.
struct com_microsoft_BiasGelu {
  static constexpr OpId id{"BiasGelu", "com.microsoft"};
  static constexpr Dispatch dispatch = Dispatch::blockwise;
  static constexpr bool in_place = true;

  static Status plan(Planner& planner) { return detail::plan_biased_activation(planner); }

  template <detail::FloatLanes V>
  V operator()(V x, V bias) const {
    return detail::math::gelu(x + bias);
  }

  template <class T>
  void run(Context& context, In<T> x, In<T> bias, Out<T> y) const {
    detail::map_elements<T>(context, *this, y, x, bias);
  }
};

/// Gelu's approximation by tanh, of x plus an optional bias.
struct com_microsoft_FastGelu {
  static constexpr OpId id{"FastGelu", "com.microsoft"};
  static constexpr Dispatch dispatch = Dispatch::blockwise;
  static constexpr bool in_place = true;

  static Status plan(Planner& planner) { return detail::plan_biased_activation(planner); }

  template <detail::FloatLanes V>
  V operator()(V x, V bias = detail::math::all<V>(-0.0)) const {
    return detail::math::gelu_tanh(x + bias);
  }

  template <class T>
  void run(Context& context, In<T> x, In<T> bias, Out<T> y) const {
    if (bias) return detail::map_elements<T>(context, *this, y, x, bias);
    detail::map_elements<T>(context, *this, y, x);
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
