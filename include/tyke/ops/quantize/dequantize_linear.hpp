#pragma once

#include <cstdint>

#include "tyke/compute/convert/operands.hpp"
#include "tyke/compute/convert/quantize.hpp"
#include "tyke/core/operator.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// y = (x - zero_point) * scale, with one scale for the tensor, each slice or each block.
struct DequantizeLinear {
  static constexpr OpId id{"DequantizeLinear"};
  static constexpr Dispatch dispatch = Dispatch::as_stored;
  using Plan = detail::QuantizeLayout;

  std::int64_t axis = 1;
  std::int64_t block_size = 0;
  ElementType output_dtype = ElementType::undefined;

  void attributes(AttributeReader& read) {
    read("axis", axis);
    read("block_size", block_size);
    read("output_dtype", output_dtype);
  }

  Status plan(Planner& planner, Plan& layout) const {
    TYKE_ASSIGN(layout, detail::quantize_layout(planner, axis, block_size, planner.version() >= 13));
    return planner.output(0, planner.shape(0));
  }

  static Status run(Context& context, const Plan& layout, In<> x, In<> scale, In<> zero_point, Out<> y) {
    detail::Dequantizer dequantize{.layout = layout};
    TYKE_ASSIGN(dequantize.scale, detail::read_as<float>(context, scale));
    if (x.type() == ElementType::int32) {
      TYKE_ASSIGN(dequantize.exact_zero, detail::read_as<int32>(context, zero_point));
    } else {
      TYKE_ASSIGN(dequantize.zero, detail::read_as<float>(context, zero_point));
    }
    dequantize(context, x, y);
    return {};
  }
};

/// The same, which ONNX Runtime's tools write for 4 and 16 bits before opset 21.
struct com_microsoft_DequantizeLinear {
  static constexpr OpId id{"DequantizeLinear", "com.microsoft"};
  static constexpr Dispatch dispatch = Dispatch::as_stored;
  using Plan = detail::QuantizeLayout;
  std::int64_t axis = 1;

  void attributes(AttributeReader& read) { read("axis", axis); }

  Status plan(Planner& planner, Plan& layout) const {
    TYKE_ASSIGN(layout, detail::quantize_layout(planner, axis, 0, true));
    return planner.output(0, planner.shape(0));
  }

  static Status run(Context& context, const Plan& layout, In<> x, In<> scale, In<> zero_point, Out<> y) {
    return DequantizeLinear::run(context, layout, x, scale, zero_point, y);
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
