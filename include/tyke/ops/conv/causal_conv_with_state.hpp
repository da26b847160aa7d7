#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "tyke/compute/math/activation.hpp"
#include "tyke/compute/math/row.hpp"
#include "tyke/core/operator.hpp"
#include "tyke/core/stop_meter.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// Convolves each channel with its own kernel, over the past state and then the input, whose last
/// positions become the present state.
struct CausalConvWithState {
  static constexpr OpId id{"CausalConvWithState"};

  enum class Activation : std::uint8_t { none, silu, swish };

  Activation activation = Activation::none;

  void attributes(AttributeReader& read) { read("activation", activation, "none|silu|swish"); }

  static Status plan(Planner& planner) {
    const Shape& x = planner.shape(0);
    const Shape& w = planner.shape(1);
    if (x.rank() != 3 || w.rank() != 3 || w[0] != x[1] || w[1] != 1 || w[2] < 1) {
      return invalid(
          "the input and the weight must be [batch, channels, length] and [channels, 1, k], not {} and {}", x,
          w);
    }
    if (planner.has_input(2) && planner.shape(2) != Shape{x[1]}) {
      return invalid("the bias has shape {}, but there are {} channels", planner.shape(2), x[1]);
    }
    const Shape state{x[0], x[1], w[2] - 1};
    if (planner.has_input(3) && planner.shape(3) != state) {
      return invalid("past_state must have shape {}, not {}", state, planner.shape(3));
    }
    TYKE_TRY(planner.output(0, x));
    return planner.output(1, state);
  }

  Status run(Context& context, In<float> x, In<float> w, In<float> bias, In<float> past, Out<float> y,
             Out<float> present) const {
    using Floats = detail::Batch<float>;
    const std::size_t length = x.shape().extent(2);
    const std::size_t taps = w.shape().extent(2);
    const std::size_t kept = taps - 1;
    const std::size_t room = detail::round_up(kept + length + Floats::size, detail::buffer_alignment);
    TYKE_ASSIGN(float* const memory, context.scratch<float>(room * context.concurrency()));
    context.parallel_for(x.shape().count(0, 2), length + 16,
                         [&](std::size_t begin, std::size_t end, std::size_t worker) {
                           float* const joined = memory + worker * room;
                           std::fill_n(joined, room, 0.0F);
                           detail::StopMeter meter(context);
                           for (std::size_t row = begin; row < end; ++row) {
                             const std::size_t channel = row % x.shape().extent(1);
                             if (past) std::copy_n(past.data() + row * kept, kept, joined);
                             std::copy_n(x.data() + row * length, length, joined + kept);
                             if (present) std::copy_n(joined + length, kept, present.data() + row * kept);
                             for (std::size_t i = 0; i < length; i += Floats::size) {
                               if (meter.stops(taps)) return;
                               Floats sum(bias ? bias[channel] : 0.0F);
                               for (std::size_t tap = 0; tap < taps; ++tap) {
                                 sum = xsimd::fma(Floats::load_unaligned(joined + i + tap),
                                                  Floats(w[channel * taps + tap]), sum);
                               }
                               if (length - i < Floats::size) {
                                 detail::store_first(sum, y.data() + row * length + i, length - i);
                               } else {
                                 sum.store_unaligned(y.data() + row * length + i);
                               }
                             }
                           }
                           if (activation != Activation::none) {
                             detail::activate({detail::Activation::Kind::swish, 1}, y.data() + begin * length,
                                              (end - begin) * length);
                           }
                         });
    return {};
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
