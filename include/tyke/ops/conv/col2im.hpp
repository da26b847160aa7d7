#pragma once

#include <algorithm>
#include <cstddef>
#include <type_traits>

#include "tyke/compute/conv/conv_columns.hpp"
#include "tyke/core/operator.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// Puts blocks back where a window found them. Where they overlap, numbers add, bools or, and strings join.
struct Col2Im {
  static constexpr OpId id{"Col2Im"};
  using Plan = detail::Window;

  Dims dilations{};
  Dims pads{};
  Dims strides{};

  void attributes(AttributeReader& read) { detail::read_window(read, *this); }

  Status plan(Planner& planner, Plan& window) const {
    const Shape& x = planner.shape(0);
    if (x.rank() != 3) return invalid("the input must have rank 3, but has shape {}", x);
    TYKE_ASSIGN(const Dims image, planner.integers(1));
    TYKE_ASSIGN(const Dims block, planner.integers(2));
    TYKE_TRY(detail::checked_count(Shape(image)).status());
    TYKE_TRY(detail::checked_count(Shape(block)).status());
    detail::WindowSpec spec = detail::window_spec(*this);
    spec.kernel_shape = block;
    TYKE_TRY(detail::slide_window(spec, image, window));
    TYKE_ASSIGN(const std::size_t positions, detail::checked_count(window.shape(1, 1)));
    if (x.extent(1) % window.taps() != 0 || x.extent(2) != positions) {
      return invalid("shape {} does not hold blocks of shape {} at {} positions", x, block, positions);
    }
    return planner.output(
        0, window.shape(x[0], x[1] / static_cast<int64>(window.taps()), &detail::WindowAxis::input));
  }

  template <class T>
  static void run(Context& context, const Plan& window, In<T> x, In<int64> /*image_shape*/,
                  In<int64> /*block_shape*/, Out<T> y) {
    if constexpr (std::is_integral_v<T> && std::is_signed_v<T>) {
      using Wrapping = std::make_unsigned_t<T>;
      add_blocks(context, window, In<Wrapping>(x.view()), Out<Wrapping>(y.view()));
    } else {
      add_blocks(context, window, x, y);
    }
  }

 private:
  template <class T>
  [[gnu::noinline]] static void add_blocks(Context& context, const Plan& window, In<T> x, Out<T> y) {
    std::fill_n(y.data(), y.size(), T{});
    if (x.size() == 0) return;
    const std::size_t taps = window.taps();
    const std::size_t positions = window.outputs();
    const auto add = [](T& sum, const T& term) {
      if constexpr (std::is_arithmetic_v<T>) {
        sum = static_cast<T>(sum + term);
      } else {
        sum += term;
      }
    };
    context.parallel_for(
        y.shape().count(0, 2), taps * positions, [&](std::size_t begin, std::size_t end, std::size_t) {
          const T* const rows = x.data() + begin * taps * positions;
          detail::scatter_columns<T>(window, {{begin * taps, end * taps}, {0, positions}, rows, positions},
                                     y.data(), add);
        });
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
