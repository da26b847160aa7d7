#pragma once

#include <cstddef>
#include <cstdint>

#include "tyke/compute/conv/causal.hpp"
#include "tyke/ops/contrib/refusals.hpp"
#include "tyke/ops/generative/ragged.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// The standard's CausalConvWithState, whose input and states may have their channels last.
struct com_microsoft_CausalConvWithState {
  static constexpr OpId id{"CausalConvWithState", "com.microsoft"};
  enum class Activation : std::uint8_t { none, silu, swish };
  Activation activation = Activation::none;
  std::int64_t dilation = 1;
  bool channels_last = false;

  void attributes(AttributeReader& read) {
    read("activation", activation, "none|silu|swish");
    read("dilation", dilation);
    read("channels_last", channels_last);
    detail::read_only_default(read, "ndim", std::int64_t{1});
    detail::read_only_default(read, "state_channels_last", std::int64_t{-1});
    for (const char* name :
         {"input_channel_offset", "input_channels", "state_length", "state_update_capacity", "state_window"})
      detail::read_only_default(read, name, std::int64_t{0});
  }

  Status plan(Planner& planner) const {
    if (planner.has_output(2)) return fail(Code::unsupported, "the output state_update is not handled");
    return detail::plan_causal_conv(planner, dilation, channels_last);
  }

  Status run(Context& context, In<float> x, In<float> w, In<float> bias, In<float> past, Out<float> y,
             Out<float> present) const {
    return detail::CausalConv{x,
                              w,
                              bias,
                              past,
                              y,
                              present,
                              static_cast<std::size_t>(dilation),
                              activation != Activation::none,
                              channels_last,
                              channels_last}
        .run(context);
  }
};

/// The same for a ragged batch: the input is [tokens, channels], and a state [sequences, channels, length].
struct com_microsoft_VarlenCausalConvWithState {
  static constexpr OpId id{"VarlenCausalConvWithState", "com.microsoft"};
  enum class Activation : std::uint8_t { none, silu, swish };
  Activation activation = Activation::none;
  std::int64_t dilation = 1;

  void attributes(AttributeReader& read) {
    read("activation", activation, "none|silu|swish");
    read("dilation", dilation);
    detail::read_only_default(read, "group_size", std::int64_t{1});
    for (const char* name : {"delta_offset", "state_update_capacity"})
      detail::read_only_default(read, name, std::int64_t{0});
  }

  Status plan(Planner& planner) const {
    TYKE_TRY(detail::refuse_inputs(planner, 5, 8, "capturing updates or changing the weights"));
    const Shape& x = planner.shape(0);
    if (x.rank() != 2) return invalid("the input must be [tokens, channels], but has shape {}", x);
    TYKE_ASSIGN(const std::int64_t sequences, detail::count_sequences(planner.shape(2)));
    TYKE_ASSIGN(const std::int64_t length, detail::causal_state_length(planner, 3, x[1], dilation));
    const Shape state{sequences, x[1], length};
    if (planner.shape(4) != state)
      return invalid("initial_state must have shape {}, not {}", state, planner.shape(4));
    TYKE_TRY(planner.output(0, x));
    TYKE_TRY(planner.output(1, state));
    return planner.output(2, {sequences, 0, x[1]});
  }

  Status run(Context& context, In<float> x, In<float> w, In<int32> offsets, In<float> bias, In<float> past,
             Out<float> y, Out<float> present) const {
    TYKE_ASSIGN(const std::size_t longest, detail::longest_sequence(offsets, x.shape().extent(0)));
    const detail::CausalConv conv{
        x,   w, bias, past, y, present, static_cast<std::size_t>(dilation), activation != Activation::none,
        true};
    return conv.run(context, offsets.size() - 1, longest, [&](std::size_t i) {
      return detail::CausalConv::Sequence{static_cast<std::size_t>(offsets[i]),
                                          static_cast<std::size_t>(offsets[i + 1] - offsets[i])};
    });
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
