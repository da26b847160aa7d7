#pragma once

#include <array>
#include <cstddef>

#include "tyke/ops/generative/experts.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// A mixture of experts with float weights.
struct com_microsoft_MoE {
  static constexpr OpId id{"MoE", "com.microsoft"};
  static constexpr Dispatch dispatch = Dispatch::blockwise;
  using Plan = detail::ExpertsPlan;
  ExpertLayer layer{};

  void attributes(AttributeReader& read) { layer.attributes(read); }

  Status plan(Planner& planner, Plan& plan) const {
    return detail::plan_experts(planner, layer, inputs, plan);
  }

  template <class T>
  Status run(Context& context, const Plan& plan, In<T> x) const {
    return mix(context, plan, detail::matrix_format_for<T>(x.type()));
  }

 private:
  static constexpr std::array<detail::LayerInputs, 3> inputs{{{2, 3}, {4, 5}, {6, 7}}};

  [[gnu::noinline]] Status mix(Context& context, const Plan& plan, const detail::MatrixFormat* format) const {
    const auto multiply = [&](std::size_t index, std::size_t expert, detail::MatrixProduct product) {
      product.b = {context.input(inputs[index].weights).data(), 1, product.depth, format};
      product.b.data = product.b.element(expert * product.depth * product.columns);
      return detail::gemm(context, product);
    };
    return detail::ExpertsDriver(context, layer, plan, inputs, format, multiply)
        .run(detail::omitted_tensor, layer.normalize_routing_weights);
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
