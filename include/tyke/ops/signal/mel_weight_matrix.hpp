#pragma once

#include <cmath>

#include "tyke/compute/convert/convert.hpp"
#include "tyke/core/operator.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// Triangular filters, evenly spaced on the mel scale, whose corners lie on whole spectrogram bins.
struct MelWeightMatrix {
  static constexpr OpId id{"MelWeightMatrix"};
  static constexpr Dispatch dispatch = Dispatch::as_stored;
  static constexpr DispatchOn dispatch_on = DispatchOn::output(0);

  ElementType output_datatype = ElementType::float32;

  void attributes(AttributeReader& read) { read("output_datatype", output_datatype); }

  static Status plan(Planner& planner) {
    TYKE_ASSIGN(const std::int64_t bands, planner.integer(0));
    TYKE_ASSIGN(const std::int64_t dft_length, planner.integer(1));
    if (dft_length < 0) return invalid("dft_length is {}, but must not be negative", dft_length);
    return planner.output(0, {dft_length / 2 + 1, bands});
  }

  static Status run(Context& context, In<> /*num_mel_bins*/, In<> dft_length, In<> sample_rate,
                    In<> lower_edge, In<> upper_edge, Out<> output) {
    TYKE_ASSIGN(const double length, number(dft_length));
    TYKE_ASSIGN(const double rate, number(sample_rate));
    TYKE_ASSIGN(const double lower, number(lower_edge));
    TYKE_ASSIGN(const double upper, number(upper_edge));
    if (rate <= 0) return invalid("sample_rate is {}, but must be positive", rate);
    if (!(lower >= 0 && lower <= upper && std::isfinite(upper))) {
      return invalid("the edges are {} and {} Hz, but must be finite, in order and not negative", lower,
                     upper);
    }

    const std::size_t bands = output.shape().extent(1);
    TYKE_ASSIGN(double* const corners, context.scratch<double>(bands + 2));
    TYKE_ASSIGN(double* const row, context.scratch<double>(bands));
    const double step = (mel(upper) - mel(lower)) / static_cast<double>(bands + 2);
    for (std::size_t i = 0; i < bands + 2; ++i) {
      corners[i] = std::floor((length + 1) * hertz(static_cast<double>(i) * step + mel(lower)) / rate);
    }
    for (std::size_t bin = 0; bin < output.shape().extent(0); ++bin) {
      for (std::size_t band = 0; band < bands; ++band)
        row[band] = triangle(static_cast<double>(bin), corners + band);
      detail::convert(ElementType::float64, row, 0, output.type(), output.data(), bin * bands, bands);
    }
    return {};
  }

 private:
  static double mel(double frequency) { return 2595 * std::log10(1 + frequency / 700); }
  static double hertz(double pitch) { return 700 * (std::pow(10.0, pitch / 2595) - 1); }

  static double triangle(double bin, const double* corners) {
    if (bin == corners[1]) return 1;
    const double foot = bin < corners[1] ? corners[0] : corners[2];
    return bin > corners[0] && bin < corners[2] ? (bin - foot) / (corners[1] - foot) : 0;
  }

  static Result<double> number(const TensorView& scalar) {
    TYKE_TRY(detail::expect_one_element(scalar));
    double value = 0;
    detail::convert(scalar.type, scalar.data, 0, ElementType::float64, &value, 0, 1);
    return value;
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
