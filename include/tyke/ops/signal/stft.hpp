#pragma once

#include "tyke/compute/math/fourier.hpp"
#include "tyke/core/operator.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// The Fourier transforms of a signal's windowed frames. A signal of rank 2, as PyTorch exports it, is real.
struct STFT {
  static constexpr OpId id{"STFT"};

  bool onesided = true;

  void attributes(AttributeReader& read) { read("onesided", onesided); }

  struct Plan {
    std::size_t step;
    std::size_t length;
  };

  Status plan(Planner& planner, Plan& plan) const {
    const Shape& signal = planner.shape(0);
    if (signal.rank() != 2 && (signal.rank() != 3 || signal[2] < 1 || signal[2] > 2)) {
      return invalid("the signal has shape {}, but must be [batch, length, 1 or 2]", signal);
    }
    TYKE_ASSIGN(const std::int64_t step, planner.integer(1));
    if (step < 1) return invalid("frame_step is {}, but must be positive", step);
    const bool windowed = planner.has_input(2);
    const std::int64_t implied = windowed ? static_cast<std::int64_t>(planner.shape(2).count()) : signal[1];
    TYKE_ASSIGN(const std::int64_t length, planner.has_input(3) ? planner.integer(3) : implied);
    if (windowed && planner.shape(2) != Shape{length}) {
      return invalid("the window has shape {}, but frames have length {}", planner.shape(2), length);
    }
    if (length < 1 || length > signal[1]) {
      return invalid("a signal of length {} has no frame of length {}", signal[1], length);
    }
    plan = {static_cast<std::size_t>(step), static_cast<std::size_t>(length)};
    return planner.output(
        0, {signal[0], (signal[1] - length) / step + 1, onesided ? length / 2 + 1 : length, 2});
  }

  template <class T>
  Status run(Context& context, const Plan& plan, In<T> signal, In<> /*frame_step*/, In<T> window,
             Out<T> output) const {
    const std::size_t parts = signal.shape().count(2);
    const std::size_t frames = output.shape().extent(1);
    const std::size_t bins = output.shape().extent(2);
    const auto load = [&](std::size_t frame, detail::Phasor<double>* samples) {
      const std::size_t first = frame / frames * signal.shape().extent(1) + frame % frames * plan.step;
      for (std::size_t i = 0; i < plan.length; ++i) {
        const double weight = window ? static_cast<double>(window[i]) : 1.0;
        samples[i] = detail::load_phasor<double>(&signal[(first + i) * parts], parts) * weight;
      }
    };
    const auto store = [&](std::size_t frame, const detail::Phasor<double>* spectrum) {
      for (std::size_t i = 0; i < bins; ++i) {
        detail::Phasor<double> bin = spectrum[i];
        // These bins of a real signal are real. Rounding noise there would decide between the phases pi and
        // -pi.
        if (parts == 1 && (i == 0 || 2 * i == plan.length)) bin = {bin.real, 0};
        detail::store_phasor(bin, &output[2 * (frame * bins + i)], 2);
      }
    };
    return detail::fourier_transform<double>(context, output.shape().count(0, 2), plan.length, load, store);
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
