#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "tyke/compute/math/math.hpp"
#include "tyke/compute/math/row.hpp"
#include "tyke/core/operator.hpp"
#include "tyke/core/stop_meter.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// The length of the state of a causal convolution, after checking its weights, its optional bias and
/// dilation.
[[gnu::noinline]] inline Result<std::int64_t> causal_state_length(const Planner& planner,
                                                                  std::size_t bias_input,
                                                                  std::int64_t channels,
                                                                  std::int64_t dilation) {
  const Shape& w = planner.shape(1);
  if (w.rank() != 3 || w[0] != channels || w[1] != 1 || w[2] < 1)
    return invalid("the weight must have shape [{}, 1, k], not {}", channels, w);
  if (planner.has_input(bias_input) && planner.shape(bias_input) != Shape{channels})
    return invalid("the bias has shape {}, but there are {} channels", planner.shape(bias_input), channels);
  std::int64_t length = 0;
  if (dilation < 1 || __builtin_mul_overflow(w[2] - 1, dilation, &length))
    return invalid("dilation {} is out of range", dilation);
  return length;
}

/// Gives outputs 0 and 1 for inputs X, W, bias and state. With `channels_last`, X is [batch, length, channel
/// axes...], and otherwise [batch, channels, length].
inline Status plan_causal_conv(Planner& planner, std::int64_t dilation, bool channels_last) {
  const Shape& x = planner.shape(0);
  if (channels_last ? x.rank() < 3 : x.rank() != 3)
    return invalid("the input needs 3 axes, but has shape {}", x);
  Shape state = x;
  const std::int64_t channels = channels_last ? static_cast<std::int64_t>(x.count(2)) : x[1];
  TYKE_ASSIGN(state[channels_last ? 1 : 2], causal_state_length(planner, 2, channels, dilation));
  if (planner.has_input(3) && planner.shape(3) != state)
    return invalid("past_state must have shape {}, not {}", state, planner.shape(3));
  TYKE_TRY(planner.output(0, x));
  return planner.output(1, state);
}

/// Convolves each channel with its own kernel, over a past state and then the input, whose last positions
/// become the present state.
struct CausalConv {
  /// Positions [first, first + length) of all that the input has.
  struct Sequence {
    std::size_t first;
    std::size_t length;
  };

  In<float> x;
  In<float> weights;
  In<float> bias;  ///< These two may be omitted.
  In<float> past;
  Out<float> y;
  Out<float> present;
  std::size_t dilation;
  bool silu;
  bool channels_last = false;  ///< In x and y.
  bool state_channels_last = false;

  /// For `count` sequences, of which none is longer than `longest`.
  [[gnu::noinline]] Status run(Context& context, std::size_t count, std::size_t longest,
                               FunctionRef<Sequence(std::size_t)> sequence_at) const {
    const std::size_t joined_room = round_up(kept() + longest + lanes<float>, buffer_alignment);
    const std::size_t room = joined_room + round_up(longest, buffer_alignment);
    TYKE_ASSIGN(float* const memory, context.scratch<float>(room * context.concurrency()));
    context.parallel_for(count * channels(), longest + 16,
                         [&](std::size_t begin, std::size_t end, std::size_t worker) {
                           float* const joined = memory + worker * room;
                           std::fill_n(joined, joined_room, 0.0F);
                           StopMeter meter(context);
                           for (std::size_t row = begin; row < end; ++row) {
                             const std::size_t index = row / channels();
                             if (!run_channel(index, sequence_at(index), row % channels(), joined,
                                              joined + joined_room, meter))
                               return;
                           }
                         });
    return {};
  }

  /// For a batch of sequences of one length.
  Status run(Context& context) const {
    const std::size_t length = x.shape().extent(channels_last ? 1 : 2);
    return run(context, x.shape().extent(0), length,
               [length](std::size_t index) { return Sequence{index * length, length}; });
  }

  std::size_t channels() const { return weights.shape().extent(0); }
  std::size_t taps() const { return weights.shape().extent(2); }
  std::size_t kept() const { return (taps() - 1) * dilation; }

  /// False if the run has stopped.
  bool run_channel(std::size_t index, Sequence sequence, std::size_t channel, float* joined, float* sums,
                   StopMeter& meter) const {
    const auto [first, length] = sequence;
    const std::size_t step = channels_last ? channels() : 1;
    const std::size_t start = first * channels() + channel * (channels_last ? 1 : length);
    const std::size_t state_step = state_channels_last ? channels() : 1;
    const std::size_t state_start =
        index * channels() * kept() + channel * (state_channels_last ? 1 : kept());
    for (std::size_t i = 0; past && i < kept(); ++i) joined[i] = past[state_start + i * state_step];
    for (std::size_t i = 0; i < length; ++i) joined[kept() + i] = x[start + i * step];
    for (std::size_t i = 0; present && i < kept(); ++i)
      present[state_start + i * state_step] = joined[length + i];
    for (std::size_t i = 0; i < length; i += lanes<float>) {
      if (meter.stops(taps())) return false;
      Batch<float> sum(bias ? bias[channel] : 0.0F);
      for (std::size_t tap = 0; tap < taps(); ++tap) {
        sum = xsimd::fma(Batch<float>::load_unaligned(joined + i + tap * dilation),
                         Batch<float>(weights[channel * taps() + tap]), sum);
      }
      (silu ? sum * math::sigmoid(sum) : sum).store_unaligned(sums + i);
    }
    for (std::size_t i = 0; i < length; ++i) y[start + i * step] = sums[i];
    return true;
  }
};

}  // namespace tyke::detail::inline TYKE_ISA
