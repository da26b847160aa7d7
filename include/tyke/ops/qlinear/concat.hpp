#pragma once

#include <cstddef>
#include <cstdint>

#include "tyke/core/joined_shape.hpp"
#include "tyke/ops/qlinear/byte_scale.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// Joins tensors along `axis`. The inputs are the result's scale and zero point, and then each part with its
/// own.
struct com_microsoft_QLinearConcat {
  static constexpr OpId id{"QLinearConcat", "com.microsoft"};
  static constexpr Dispatch dispatch = Dispatch::as_stored;
  using Plan = detail::JoinedShape;
  std::int64_t axis = 0;

  void attributes(AttributeReader& read) { read("axis", axis); }

  Status plan(Planner& planner, Plan& joined) const {
    const std::size_t count = planner.input_count();
    if (count < 5 || count % 3 != 2)
      return invalid("each part needs a scale and a zero point, but there are {} inputs", count);
    TYKE_TRY(detail::check_byte_scales(planner, {0}));
    for (std::size_t part = 2; part < count; part += 3) {
      TYKE_TRY(detail::check_byte_scales(planner, {part + 1}));
      if (planner.type(part) != planner.type(1) || planner.type(part + 2) != planner.type(1) ||
          !detail::float_types.contains(planner.type(part + 1)))
        return invalid("inputs {} to {} must be {} codes, a float scale and a zero point", part, part + 2,
                       planner.type(1));
    }
    const auto shape_of = [&](std::size_t i) -> const Shape& { return planner.shape(2 + 3 * i); };
    TYKE_TRY(detail::join_shapes(count / 3, shape_of, axis, joined));
    return planner.output(0, joined.shape);
  }

  static void run(Context& context, const Plan& joined, Out<> y) {
    const detail::ByteScale result(context, 0, y.type());
    const std::size_t pitch = y.shape().count(joined.axis);
    auto* target = static_cast<uint8*>(y.data());
    for (std::size_t input = 2; input < context.input_count(); input += 3) {
      const In<uint8> part = context.input<uint8>(input);
      if (part.size() == 0) continue;
      const detail::CodeTable table({context, input + 1, y.type()}, result);
      const std::size_t length = part.shape().count(joined.axis);
      for (std::size_t row = 0; row < part.size() / length; ++row)
        table.apply(part.data() + row * length, target + row * pitch, length);
      target += length;
    }
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
