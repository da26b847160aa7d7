#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "tyke/compute/elementwise/elementwise.hpp"
#include "tyke/core/text_meter.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// x where the condition holds and y elsewhere, bit for bit. All three broadcast.
struct Where {
  static constexpr OpId id{"Where"};
  static constexpr Dispatch dispatch = Dispatch::by_size;
  static constexpr DispatchOn dispatch_on = DispatchOn::input(1);
  static constexpr bool in_place = true;

  static Status plan(Planner& planner) {
    TYKE_ASSIGN(const Shape branches, detail::broadcast_shapes(planner.shape(1), planner.shape(2)));
    TYKE_ASSIGN(const Shape shape, detail::broadcast_shapes(planner.shape(0), branches));
    return planner.output(0, shape);
  }

  template <class T>
  static void run(Context& context, In<bool> condition, In<T> x, In<T> y, Out<T> output) {
    if constexpr (sizeof(T) > sizeof(std::uint64_t)) {
      const auto visit = [&](std::size_t index, std::size_t c, std::size_t i, std::size_t j) {
        detail::copy_element(condition[c] ? x[i] : y[j], output[index]);
      };
      detail::for_each_broadcast(output.shape(), visit, condition.shape(), x.shape(), y.shape());
    } else {
      using Word = std::conditional_t<sizeof(T) == sizeof(std::uint64_t), std::uint64_t, typename T::Word>;
      const auto choose = [](bool first, Word a, Word b) { return first ? a : b; };
      const detail::BoundLoop loop = detail::bind_loop<bool, Word, Word>(choose);
      detail::ElementMap{loop, nullptr, &output.view(), {&condition.view(), &x.view(), &y.view()}}.run(
          context);
    }
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
