#pragma once

#include <cstdint>

#include "tyke/compute/elementwise/elementwise.hpp"
#include "tyke/compute/math/math.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// Drives a formula `op(gate, value)` on two tensors of one shape.
template <class Op>
struct Gated {
  static constexpr Dispatch dispatch = Dispatch::blockwise;
  static constexpr bool in_place = true;
  Op op{};

  static Status plan(Planner& planner) {
    if (planner.shape(0) != planner.shape(1))
      return invalid("the gate has shape {}, but the value has {}", planner.shape(0), planner.shape(1));
    return planner.output(0, planner.shape(0));
  }

  template <class T>
  void run(Context& context, In<T> gate, In<T> value, Out<T> y) const {
    map_elements<T>(context, op, y, gate, value);
  }
};

}  // namespace tyke::detail::inline TYKE_ISA

namespace tyke::ops::inline TYKE_ISA {

/// Swish(a) * b.
struct SwiGLU {
  static constexpr OpId id{"SwiGLU"};
  using Kernel = detail::Gated<SwiGLU>;
  float alpha = 1;

  void attributes(AttributeReader& read) { read("alpha", alpha); }

  template <detail::FloatLanes V>
  V operator()(V a, V b) const {
    return a * detail::math::sigmoid(detail::math::all<V>(alpha) * a) * b;
  }
};

/// Gelu(a) * b.
struct GeGLU {
  static constexpr OpId id{"GeGLU"};
  using Kernel = detail::Gated<GeGLU>;
  enum class Approximate : std::uint8_t { none, tanh };
  Approximate approximate = Approximate::none;

  void attributes(AttributeReader& read) { read("approximate", approximate, "none|tanh"); }

  template <detail::FloatLanes V>
  V operator()(V a, V b) const {
    return (approximate == Approximate::tanh ? detail::math::gelu_tanh(a) : detail::math::gelu(a)) * b;
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
