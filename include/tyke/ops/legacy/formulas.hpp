#pragma once

// Experimental operators that ONNX dropped, and that old files still hold.

#include "tyke/compute/elementwise/unary.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// alpha * x + beta.
struct Affine {
  static constexpr OpId id{"Affine"};
  using Kernel = detail::Unary<Affine>;
  float alpha = 1;
  float beta = 0;

  void attributes(AttributeReader& read) {
    read("alpha", alpha);
    read("beta", beta);
  }

  template <detail::FloatLanes V>
  V operator()(V x) const {
    using detail::math::all;
    return detail::math::multiply_add(x, all<V>(alpha), all<V>(beta));
  }
};

/// scale * x.
struct Scale {
  static constexpr OpId id{"Scale"};
  using Kernel = detail::Unary<Scale>;
  float scale = 1;

  void attributes(AttributeReader& read) { read("scale", scale); }

  template <detail::FloatLanes V>
  V operator()(V x) const {
    using detail::math::all;
    return all<V>(scale) * x;
  }
};

/// alpha * tanh(beta * x).
struct ScaledTanh {
  static constexpr OpId id{"ScaledTanh"};
  using Kernel = detail::Unary<ScaledTanh>;
  float alpha = 1;
  float beta = 1;

  void attributes(AttributeReader& read) {
    read("alpha", alpha);
    read("beta", beta);
  }

  template <detail::FloatLanes V>
  V operator()(V x) const {
    using detail::math::all;
    return all<V>(alpha) * detail::math::tanh(all<V>(beta) * x);
  }
};

/// alpha * log(1 + e^(beta * x)).
struct ParametricSoftplus {
  static constexpr OpId id{"ParametricSoftplus"};
  using Kernel = detail::Unary<ParametricSoftplus>;
  float alpha = 1;
  float beta = 1;

  void attributes(AttributeReader& read) {
    read("alpha", alpha);
    read("beta", beta);
  }

  template <detail::FloatLanes V>
  V operator()(V x) const {
    using detail::math::all;
    return all<V>(alpha) * detail::math::softplus(all<V>(beta) * x);
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
