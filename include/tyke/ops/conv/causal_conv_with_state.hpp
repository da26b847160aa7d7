#pragma once

#include <cstddef>
#include <cstdint>

#include "tyke/compute/conv/causal.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// Convolves each channel with its own kernel, over the past state and then the input, whose last
/// positions become the present state.
struct CausalConvWithState {
  static constexpr OpId id{"CausalConvWithState"};
  enum class Activation : std::uint8_t { none, silu, swish };
  Activation activation = Activation::none;
  std::int64_t dilation = 1;

  void attributes(AttributeReader& read) {
    read("activation", activation, "none|silu|swish");
    read("dilation", dilation);
  }

  Status plan(Planner& planner) const { return detail::plan_causal_conv(planner, dilation, false); }

  Status run(Context& context, In<float> x, In<float> w, In<float> bias, In<float> past, Out<float> y,
             Out<float> present) const {
    return detail::CausalConv{
        x, w, bias, past, y, present, static_cast<std::size_t>(dilation), activation != Activation::none}
        .run(context);
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
