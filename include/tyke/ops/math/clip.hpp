#pragma once

#include <cstddef>
#include <limits>
#include <optional>

#include "tyke/compute/elementwise/elementwise.hpp"

namespace tyke::detail::inline TYKE_ISA {

template <class T>
struct Clamp {
  T low;
  T high;

  template <Lanes V>
  V operator()(V x) const {
    return math::clamp(x, V(low), V(high));
  }
};

template <class T>
Compute<T> first_element(In<T> input) {
  if constexpr (NarrowFloat<T>) {
    float value = 0;
    codec_for<T>(input.type())->widen(input.data(), &value, 1);
    return value;
  } else {
    return input[0];
  }
}

}  // namespace tyke::detail::inline TYKE_ISA

namespace tyke::ops::inline TYKE_ISA {

/// min(max(x, min), max). A NaN in x propagates, and a bound that is not given is the type's finite limit.
struct Clip {
  static constexpr OpId id{"Clip"};
  static constexpr Dispatch dispatch = Dispatch::blockwise;
  static constexpr bool in_place = true;

  /// The bounds before opset 11, which made them inputs.
  std::optional<float> min{};
  std::optional<float> max{};

  void attributes(AttributeReader& read) {
    if (read.version() >= 11) return;
    if (read.version() == 6) {
      min = std::numeric_limits<float>::lowest();
      max = std::numeric_limits<float>::max();
    }
    read("min", min);
    read("max", max);
  }

  static Status plan(Planner& planner) {
    for (const std::size_t bound : {1U, 2U}) {
      if (planner.has_input(bound) && planner.shape(bound).count() != 1)
        return invalid("a bound must be a scalar, not {}", planner.shape(bound));
    }
    return planner.output(0, planner.shape(0));
  }

  template <class T>
  void run(Context& context, In<T> x, In<T> low, In<T> high, Out<T> y) const {
    using Number = detail::Compute<T>;
    detail::Clamp<Number> clamp{std::numeric_limits<Number>::lowest(), std::numeric_limits<Number>::max()};
    if constexpr (detail::NarrowFloat<T>) {
      clamp.high = detail::largest_narrow_float(x.type());
      clamp.low = -clamp.high;
    }
    read_bound(low, min, clamp.low);
    read_bound(high, max, clamp.high);
    detail::map_elements<T>(context, clamp, y, x);
  }

 private:
  template <class T>
  static void read_bound(In<T> input, std::optional<float> attribute, detail::Compute<T>& bound) {
    if (attribute) bound = detail::math::truncate_to<detail::Compute<T>>(*attribute);
    if (input) bound = detail::first_element(input);
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
