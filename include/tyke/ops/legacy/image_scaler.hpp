#pragma once

#include <cstddef>
#include <span>

#include "tyke/compute/reduce/normalize_row.hpp"
#include "tyke/core/operator.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// scale * x, plus a bias for each channel. An experimental operator that ONNX dropped.
struct ImageScaler {
  static constexpr OpId id{"ImageScaler"};
  static constexpr bool in_place = true;
  std::span<const float> bias{};  ///< Empty for none.
  float scale = 1;

  void attributes(AttributeReader& read) {
    read("bias", bias);
    read("scale", scale);
  }

  Status plan(Planner& planner) const {
    const Shape& x = planner.shape(0);
    if (x.rank() != 4) return invalid("the input must have 4 axes, but has shape {}", x);
    if (!bias.empty() && bias.size() != x.extent(1))
      return invalid("there are {} biases for {} channels", bias.size(), x[1]);
    return planner.output(0, x);
  }

  template <class T>
  void run(Context& context, In<T> x, Out<T> y) const {
    const std::size_t plane = x.shape().count(2);
    context.parallel_for(x.shape().count(0, 2), plane,
                         [&](std::size_t begin, std::size_t end, std::size_t /*worker*/) {
                           for (std::size_t i = begin; i < end; ++i)
                             detail::rescale_row<T>(x.data() + i * plane, y.data() + i * plane, plane, 0,
                                                    scale, bias.empty() ? 0 : bias[i % bias.size()]);
                         });
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
