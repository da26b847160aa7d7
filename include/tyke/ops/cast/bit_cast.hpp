#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "tyke/core/operator.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// The same bits as another type of the same width. A byte other than 0 becomes the bool `true`.
struct BitCast {
  static constexpr OpId id{"BitCast"};
  static constexpr Dispatch dispatch = Dispatch::as_stored;

  ElementType to = ElementType::undefined;

  void attributes(AttributeReader& read) { read("to", to); }

  static Status plan(Planner& planner) {
    const ElementType source = planner.type(0);
    const ElementType target = planner.output_type(0);
    if (bits_of(source) != bits_of(target)) {
      return invalid("{} has {} bits, but {} has {}", source, bits_of(source), target, bits_of(target));
    }
    return source == target ? planner.alias(0, 0, planner.shape(0)) : planner.output(0, planner.shape(0));
  }

  static void run(Context& /*context*/, In<> x, Out<> y) {
    const auto* source = static_cast<const std::uint8_t*>(x.data());
    const std::size_t bytes = detail::byte_size(x.type(), x.size());
    if (y.type() == ElementType::boolean) {
      std::transform(source, source + bytes, static_cast<bool*>(y.data()),
                     [](auto byte) { return byte != 0; });
    } else {
      std::copy_n(source, bytes, static_cast<std::uint8_t*>(y.data()));
    }
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
