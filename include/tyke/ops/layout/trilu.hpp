#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "tyke/compute/move/mover.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// Zeroes what lies below the `k`-th diagonal of each matrix, or above it if not `upper`.
struct Trilu {
  static constexpr OpId id{"Trilu"};
  static constexpr Dispatch dispatch = Dispatch::by_size;

  bool upper = true;

  void attributes(AttributeReader& read) { read("upper", upper); }

  static Status plan(Planner& planner) {
    const Shape& shape = planner.shape(0);
    if (shape.rank() < 2) return invalid("the input must have at least 2 axes, but has shape {}", shape);
    if (planner.has_input(1) && planner.shape(1).count() != 1)
      return invalid("k must be a scalar, but has shape {}", planner.shape(1));
    return planner.output(0, shape);
  }

  template <class T>
  void run(Context& context, In<T> input, In<int64> k, Out<T> output) const {
    const T zero{};
    keep_triangle(context, detail::mover_of<T>, input, k ? k[0] : 0, &zero, output.data());
  }

 private:
  [[gnu::noinline]] void keep_triangle(Context& context, const detail::Mover& mover, const TensorView& input,
                                       std::int64_t k, const void* zero, void* output) const {
    const std::size_t last = input.shape.rank() - 1;
    const std::size_t rows = input.shape.extent(last - 1);
    const std::size_t width = input.shape.extent(last);
    const std::int64_t shift = std::clamp(k, -input.shape[last - 1], input.shape[last]) + (upper ? 0 : 1);
    context.parallel_for(
        input.shape.count(0, last), width / 4, [&](std::size_t begin, std::size_t end, std::size_t) {
          for (std::size_t row = begin; row < end; ++row) {
            const std::int64_t diagonal = static_cast<std::int64_t>(row % rows) + shift;
            const auto left =
                static_cast<std::size_t>(std::clamp<std::int64_t>(diagonal, 0, input.shape[last]));
            const std::size_t kept = upper ? width - left : left;
            const std::size_t first_kept = row * width + (upper ? left : 0);
            mover.copy_run(mover.at(input.data, first_kept), mover.at(output, first_kept), kept);
            mover.fill_run(zero, mover.at(output, row * width + (upper ? 0 : left)), width - kept);
          }
        });
  }
};

/// From before the standard had it.
struct com_microsoft_Trilu {
  static constexpr OpId id{"Trilu", "com.microsoft"};
  using Kernel = Trilu;
};

}  // namespace tyke::ops::inline TYKE_ISA
