#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>

#include "tyke/compute/conv/channels_last/dense.hpp"
#include "tyke/compute/conv/channels_last/depthwise.hpp"
#include "tyke/core/function_ref.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// A convolution's weights, laid out for the algorithm that suits them.
template <class Word>
struct Filters {
  PanelWeights<Word> weights{};
  Status (*algorithm)(Context&, const ConvShape&, const PixelSource<Word>&, const PanelWeights<Word>&,
                      SumSink<Word>) = nullptr;
  bool finite_depthwise = false;  ///< The weights are depthwise and finite, so padding adds nothing.
  /// Integer weights that meet codes with their zero points still on have a sum for each channel, laid out as
  /// `PixelSource::starts`. With no `algorithm`, they are for `CodeRows`.
  const Word* weight_sums = nullptr;

  Status convolve(Context& context, const ConvShape& conv, const PixelSource<Word>& source,
                  SumSink<Word> sink) const {
    return algorithm(context, conv, source, weights, sink);
  }
};

/// The sizes of weights [output channels, input channels / groups, taps...].
struct FilterShape {
  std::size_t groups;
  std::size_t outputs;  ///< In one group.
  std::size_t inputs;
  std::size_t taps;
  std::size_t width = 1;  ///< The taps along the last axis.
  bool planar = false;    ///< There are two spatial axes.

  static Result<FilterShape> of(const Shape& w, std::int64_t group) {
    if (w.rank() < 3 || group < 1 || w[0] % group != 0)
      return invalid("weights of shape {} do not suit group {}", w, group);
    const auto count = static_cast<std::size_t>(group);
    return FilterShape{count,      w.extent(0) / count,    w.extent(1),
                       w.count(2), w.extent(w.rank() - 1), w.rank() == 4};
  }

  bool is_depthwise() const { return inputs == 1 && outputs == 1; }
  std::size_t channels() const { return groups * outputs; }
  std::size_t index(std::size_t channel, std::size_t input, std::size_t tap) const {
    return (channel * inputs + input) * taps + tap;
  }
};

/// Memory for packed weights: a kernel's own, through a `Preparer`, or else scratch, through a `Context`.
template <class T, class Phase>
Result<T*> filter_memory(Phase& phase, std::size_t count) {
  if constexpr (requires { phase.allocate(count); }) {
    TYKE_ASSIGN(void* const memory, phase.allocate(count * sizeof(T)));
    return static_cast<T*>(memory);
  } else {
    return phase.template scratch<T>(count);
  }
}

/// Packs each `weight(channel, tap)`.
template <class Word, class Phase, class Weight>
Result<Filters<Word>> depthwise_filters(Phase& phase, const FilterShape& shape, Weight weight) {
  TYKE_ASSIGN(Word* const packed, filter_memory<Word>(phase, depthwise_words(shape.groups, shape.taps)));
  pack_depthwise(shape.groups, shape.taps, weight, packed);
  const bool finite = std::all_of(packed, packed + depthwise_words(shape.groups, shape.taps),
                                  [](Word each) { return std::isfinite(each); });
  return Filters<Word>{{packed}, &convolve_depthwise<Word>, finite};
}

/// Packs each `weight(channel, word, tap)` for `depth` words, in the type that it returns.
template <class Word, class Phase, class Weight>
Result<Filters<Word>> dense_filters(Phase& phase, const FilterShape& shape, std::size_t depth, Weight weight,
                                    void (*widen)(const void*, Word*, std::size_t)) {
  using Stored = decltype(weight(0, 0, 0));
  TYKE_ASSIGN(Stored* const packed,
              filter_memory<Stored>(phase, packed_words(shape.groups, shape.outputs, depth * shape.taps)));
  phase.parallel_for(shape.groups * Panels(shape.outputs).count(), depth * shape.taps * panel_columns,
                     [&](std::size_t begin, std::size_t end, std::size_t) {
                       for (std::size_t panel = begin; panel < end; ++panel)
                         pack_panel(panel, shape.outputs, depth, shape.taps, weight, packed);
                     });
  return Filters<Word>{{packed, sizeof(Stored), widen}, &convolve_dense<Word>};
}

}  // namespace tyke::detail::inline TYKE_ISA
