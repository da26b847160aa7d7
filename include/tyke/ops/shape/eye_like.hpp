#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "tyke/compute/convert/convert.hpp"
#include "tyke/core/operator.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// A matrix shaped like the input, with ones on the `k`-th diagonal above the main one and zeros elsewhere.
struct EyeLike {
  static constexpr OpId id{"EyeLike"};
  static constexpr Dispatch dispatch = Dispatch::as_stored;

  std::int64_t k = 0;

  void attributes(AttributeReader& read) {
    read("k", k);
    read.ignore("dtype");  // is the output's type
  }

  static Status plan(Planner& planner) {
    const Shape& shape = planner.shape(0);
    if (shape.rank() != 2) return invalid("the input must be a matrix, but has shape {}", shape);
    return planner.output(0, shape);
  }

  void run(Context& /*context*/, In<> /*input*/, Out<> output) const {
    const std::size_t bytes = detail::byte_size(output.type(), 1);
    const std::int32_t number = 1;
    std::uint64_t one = 0;
    detail::convert(ElementType::int32, &number, 0, output.type(), &one, 0, 1);
    auto* const elements = static_cast<std::byte*>(output.data());
    std::memset(elements, 0, output.size() * bytes);
    const std::int64_t rows = output.shape()[0];
    const std::int64_t columns = output.shape()[1];
    const std::int64_t shift = std::clamp(k, -rows, columns);
    for (std::int64_t row = std::max<std::int64_t>(-shift, 0); row < std::min(rows, columns - shift); ++row) {
      std::memcpy(elements + static_cast<std::size_t>(row * columns + row + shift) * bytes, &one, bytes);
    }
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
