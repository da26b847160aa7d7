#pragma once

#include <cstddef>
#include <cstring>

#include "tyke/compute/elementwise/broadcast_index.hpp"
#include "tyke/compute/reduce/layer_norm.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// Drives a normalisation that stands for spelled-out nodes, whose last Mul and Add may widen an axis of 1.
/// Repeating X along that axis first gives the same, since that changes neither its mean nor its variance.
template <class Op>
struct NormalizeBroadcastLayer : NormalizeLayer<Op> {
  Status plan(Planner& planner) const {
    TYKE_TRY(normalize_axis(this->op.axis, planner.shape(0).rank()).status());
    TYKE_ASSIGN(const Shape scaled, broadcast_shapes(planner.shape(0), planner.shape(1)));
    TYKE_ASSIGN(const Shape shape, broadcast_shapes(scaled, planner.shape(2)));
    if (shape.rank() != planner.shape(0).rank())
      return invalid("the scale or bias has more axes than the input's shape {}", planner.shape(0));
    return planner.output(0, shape);
  }

  template <class T>
  Status run(Context& context, Out<T> y) const {
    TensorView x = context.input(0);
    if (x.shape != y.shape()) {
      const std::size_t bytes = bits_of(x.type) / 8;
      const auto* const source = static_cast<const std::byte*>(x.data);
      TYKE_ASSIGN(std::byte* const repeated, context.scratch<std::byte>(y.size() * bytes));
      for (std::size_t i = 0; i < y.size(); ++i)
        std::memcpy(repeated + i * bytes, source + broadcast_source(i, x.shape, y.shape()) * bytes, bytes);
      x.shape = y.shape();
      x.data = repeated;
    }
    const LayerNorm norm{this->op.axis, this->op.epsilon, Op::centre};
    return norm.template run<Compute<T>>(context, codec_for<T>(y.type()), x);
  }
};

}  // namespace tyke::detail::inline TYKE_ISA
