#pragma once

#include "tyke/compute/convert/operands.hpp"
#include "tyke/compute/convert/quantize.hpp"
#include "tyke/compute/convert/quantize_range.hpp"
#include "tyke/core/operator.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// Quantises to uint8 with the scale and zero point that just cover the data and 0.
struct DynamicQuantizeLinear {
  static constexpr OpId id{"DynamicQuantizeLinear"};
  static constexpr Dispatch dispatch = Dispatch::as_stored;

  static Status plan(Planner& planner) {
    TYKE_TRY(planner.output(0, planner.shape(0)));
    TYKE_TRY(planner.output(1, {}));
    return planner.output(2, {});
  }

  static Status run(Context& context, In<> x, Out<uint8> y, Out<float> scale, Out<uint8> zero_point) {
    TYKE_ASSIGN(const float* const values, detail::read_as<float>(context, x));
    TYKE_ASSIGN(const auto chosen, detail::choose_quantization(context, values, x.size()));
    if (scale) scale[0] = chosen.scale;
    if (zero_point) zero_point[0] = static_cast<uint8>(chosen.zero_point);
    const detail::Quantizer quantize{.scale = &chosen.scale, .zero = &chosen.zero_point};
    if (y) quantize(context, x, y);
    return {};
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
