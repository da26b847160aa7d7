#pragma once

#include "tyke/compute/elementwise/elementwise.hpp"
#include "tyke/compute/math/math.hpp"
#include "tyke/ops/contrib/refusals.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// The gates of LinearAttention: decay = decay_scale * Softplus(a + dt_bias), and beta = Sigmoid(b).
struct com_microsoft_LinearAttentionGate {
  static constexpr OpId id{"LinearAttentionGate", "com.microsoft"};

  static Status plan(Planner& planner) {
    const Shape& a = planner.shape(0);
    if (a.rank() == 0 || planner.shape(1) != Shape{a.back()} || planner.shape(2) != Shape{a.back()})
      return invalid("dt_bias {} and decay_scale {} must match the last axis of {}", planner.shape(1),
                     planner.shape(2), a);
    if (planner.has_output(1) && (!planner.has_input(3) || planner.shape(3) != a))
      return invalid("beta needs an input b of shape {}", a);
    TYKE_TRY(planner.output(0, a));
    return planner.output(1, a);
  }

  static void run(Context& context, In<float> a, In<float> bias, In<float> scale, In<float> b,
                  Out<float> decay, Out<float> beta) {
    detail::map_elements<float>(context, Decay{}, decay, a, bias, scale);
    if (beta)
      detail::map_elements<float>(
          context, []<detail::FloatLanes V>(V x) { return detail::math::sigmoid(x); }, beta, b);
  }

 private:
  struct Decay {
    template <detail::FloatLanes V>
    V operator()(V a, V bias, V scale) const {
      return scale * detail::math::softplus(a + bias);
    }
  };
};

/// x + y * gate, with one gate for each row.
struct com_microsoft_GatedAdd {
  static constexpr OpId id{"GatedAdd", "com.microsoft"};
  static constexpr Dispatch dispatch = Dispatch::blockwise;

  static Status plan(Planner& planner) {
    TYKE_TRY(detail::refuse_inputs(planner, 3, 4, "projecting the gate"));
    const Shape& x = planner.shape(0);
    Shape by_row = x;
    if (x.rank() != 0) by_row.back() = 1;
    if (x.rank() == 0 || planner.shape(1) != x || planner.shape(2) != by_row)
      return invalid("shapes {}, {} and {} are not two tensors of rows and a gate for each row", x,
                     planner.shape(1), planner.shape(2));
    return planner.output(0, x);
  }

  template <detail::FloatLanes V>
  V operator()(V x, V y, V gate) const {
    return x + y * gate;
  }

  template <class T>
  void run(Context& context, In<T> x, In<T> y, In<T> gate, Out<T> sum) const {
    detail::map_elements<T>(context, *this, sum, x, y, gate);
  }
};

/// z * Sigmoid(z) for z = alpha * x. A second input takes the place of alpha.
struct com_microsoft_ScaledSiLU {
  static constexpr OpId id{"ScaledSiLU", "com.microsoft"};
  float alpha = 1;

  void attributes(AttributeReader& read) { read("alpha", alpha); }

  static Status plan(Planner& planner) {
    if (planner.shape(1).count() != 1)
      return invalid("the scale must be a scalar, but has shape {}", planner.shape(1));
    return planner.output(0, planner.shape(0));
  }

  template <detail::FloatLanes V>
  V operator()(V x) const {
    const V z = detail::math::all<V>(alpha) * x;
    return z * detail::math::sigmoid(z);
  }

  void run(Context& context, In<float> x, In<float> scale, Out<float> y) const {
    detail::map_elements<float>(context, com_microsoft_ScaledSiLU{scale ? scale[0] : alpha}, y, x);
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
