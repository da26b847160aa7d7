#pragma once

#include <cstddef>
#include <cstdint>

#include "tyke/compute/elementwise/elementwise.hpp"
#include "tyke/compute/math/math.hpp"
#include "tyke/ops/qlinear/byte_scale.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// Drives a formula `op(x)` of one float, as a table.
template <class Op>
struct QLinearUnary {
  static constexpr Dispatch dispatch = Dispatch::as_stored;
  static constexpr bool in_place = true;
  Op op{};

  static Status plan(Planner& planner) {
    TYKE_TRY(check_byte_scales(planner, {1, 3}));
    return planner.output(0, planner.shape(0));
  }

  void run(Context& context, In<> x, Out<> y) const {
    const CodeTable table({context, 1, x.type()}, {context, 3, y.type()}, op);
    context.parallel_for(x.size(), 1, [&](std::size_t begin, std::size_t end, std::size_t /*worker*/) {
      table.apply(static_cast<const std::uint8_t*>(x.data()) + begin,
                  static_cast<std::uint8_t*>(y.data()) + begin, end - begin);
    });
  }
};

/// Drives a formula `op(a, b)` of two floats, which broadcast.
template <class Op>
struct QLinearBinary {
  static constexpr Dispatch dispatch = Dispatch::as_stored;
  Op op{};

  static Status plan(Planner& planner) {
    TYKE_TRY(check_byte_scales(planner, {1, 4, 6}));
    TYKE_ASSIGN(const Shape shape, broadcast_shapes(planner.shape(0), planner.shape(3)));
    return planner.output(0, shape);
  }

  void run(Context& context, Out<> y) const {
    const auto on_codes = [formula = op, a = ByteScale(context, 1, y.type()),
                           b = ByteScale(context, 4, y.type()),
                           result = ByteScale(context, 6, y.type())](std::uint8_t left, std::uint8_t right) {
      return result.code(formula(a.real(left), b.real(right)));
    };
    map_elements<std::uint8_t>(context, on_codes, y, context.input(0), context.input(3));
  }
};

}  // namespace tyke::detail::inline TYKE_ISA

namespace tyke::ops::inline TYKE_ISA {

/// a + b.
struct com_microsoft_QLinearAdd {
  static constexpr OpId id{"QLinearAdd", "com.microsoft"};
  using Kernel = detail::QLinearBinary<com_microsoft_QLinearAdd>;

  float operator()(float a, float b) const { return a + b; }
};

/// a * b.
struct com_microsoft_QLinearMul {
  static constexpr OpId id{"QLinearMul", "com.microsoft"};
  using Kernel = detail::QLinearBinary<com_microsoft_QLinearMul>;

  float operator()(float a, float b) const { return a * b; }
};

/// 1 / (1 + e^-x).
struct com_microsoft_QLinearSigmoid {
  static constexpr OpId id{"QLinearSigmoid", "com.microsoft"};
  using Kernel = detail::QLinearUnary<com_microsoft_QLinearSigmoid>;

  float operator()(float x) const { return detail::math::sigmoid(x); }
};

/// x, or alpha * x below zero.
struct com_microsoft_QLinearLeakyRelu {
  static constexpr OpId id{"QLinearLeakyRelu", "com.microsoft"};
  using Kernel = detail::QLinearUnary<com_microsoft_QLinearLeakyRelu>;
  float alpha = 0.01F;

  void attributes(AttributeReader& read) { read("alpha", alpha); }

  float operator()(float x) const { return x < 0 ? alpha * x : x; }
};

/// x where the condition holds and y elsewhere, with broadcasting.
struct com_microsoft_QLinearWhere {
  static constexpr OpId id{"QLinearWhere", "com.microsoft"};
  static constexpr Dispatch dispatch = Dispatch::as_stored;

  static Status plan(Planner& planner) {
    TYKE_TRY(detail::check_byte_scales(planner, {2, 5, 7}));
    TYKE_ASSIGN(const Shape values, detail::broadcast_shapes(planner.shape(1), planner.shape(4)));
    TYKE_ASSIGN(const Shape shape, detail::broadcast_shapes(planner.shape(0), values));
    return planner.output(0, shape);
  }

  static void run(Context& context, Out<> z) {
    const detail::ByteScale result(context, 7, z.type());
    const detail::CodeTable if_true({context, 2, z.type()}, result);
    const detail::CodeTable if_false({context, 5, z.type()}, result);
    const auto choose = [&](uint8 condition, uint8 x, uint8 y) {
      return condition != 0 ? if_true.results[x] : if_false.results[y];
    };
    detail::map_elements<uint8>(context, choose, z, context.input(0), context.input(1), context.input(4));
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
