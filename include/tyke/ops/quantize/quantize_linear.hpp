#pragma once

#include <cstdint>

#include "tyke/compute/convert/operands.hpp"
#include "tyke/compute/convert/quantize.hpp"
#include "tyke/core/operator.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// y = saturate(round(x / scale) + zero_point), with one scale for the tensor, each slice or each block.
struct QuantizeLinear {
  static constexpr OpId id{"QuantizeLinear"};
  static constexpr Dispatch dispatch = Dispatch::as_stored;
  using Plan = detail::QuantizeLayout;

  std::int64_t axis = 1;
  std::int64_t block_size = 0;
  ElementType output_dtype = ElementType::undefined;
  ElementType precision = ElementType::undefined;  ///< Of the division.
  bool saturate = true;                            ///< For the 8-bit floats.

  void attributes(AttributeReader& read) {
    read("axis", axis);
    read("block_size", block_size);
    read("output_dtype", output_dtype);
    read("precision", precision);
    read("saturate", saturate);
  }

  Status plan(Planner& planner, Plan& layout) const {
    constexpr ElementSet precisions =
        detail::narrow_floats | ElementSet{ElementType::float32, ElementType::float64};
    if (precision != ElementType::undefined && !precisions.contains(precision)) {
      return invalid("precision is {}, but must be one of {}", precision, precisions);
    }
    if (output_dtype != ElementType::undefined && planner.has_input(2) && output_dtype != planner.type(2)) {
      return invalid("output_dtype is {}, but the zero point is {}", output_dtype, planner.type(2));
    }
    TYKE_ASSIGN(layout, detail::quantize_layout(planner, axis, block_size, planner.version() >= 13));
    return planner.output(0, planner.shape(0));
  }

  Status run(Context& context, const Plan& layout, In<> x, In<> scale, In<> zero_point, Out<> y) const {
    detail::Quantizer quantize{.layout = layout, .saturate = saturate};
    const ElementType division = division_type(context.version(), x.type(), scale.type());
    if (division == ElementType::float64) {
      TYKE_ASSIGN(quantize.exact_scale, detail::read_as<double>(context, scale));
    } else {
      TYKE_ASSIGN(quantize.scale, detail::read_as<float>(context, scale));
      if (division != ElementType::float32) quantize.precision = &detail::codec_of(division);
    }
    TYKE_ASSIGN(quantize.zero, detail::read_as<float>(context, zero_point));
    quantize(context, x, y);
    return {};
  }

 private:
  /// Since opset 23 a 16-bit scale sets the precision. Otherwise it is a type that holds both operands.
  ElementType division_type(int version, ElementType x, ElementType scale) const {
    if (precision != ElementType::undefined) return precision;
    if (version >= 23 && bits_of(scale) == 16) return scale;
    return x == ElementType::int32 || scale == ElementType::int32 ? ElementType::float64
                                                                  : ElementType::float32;
  }
};

/// The same, which ONNX Runtime's tools write for 4 and 16 bits before opset 21.
struct com_microsoft_QuantizeLinear {
  static constexpr OpId id{"QuantizeLinear", "com.microsoft"};
  static constexpr Dispatch dispatch = Dispatch::as_stored;
  using Plan = detail::QuantizeLayout;
  std::int64_t axis = 1;

  void attributes(AttributeReader& read) { read("axis", axis); }

  Status plan(Planner& planner, Plan& layout) const {
    TYKE_ASSIGN(layout, detail::quantize_layout(planner, axis, 0, true));
    return planner.output(0, planner.shape(0));
  }

  static Status run(Context& context, const Plan& layout, In<> x, In<> scale, In<> zero_point, Out<> y) {
    return QuantizeLinear{}.run(context, layout, x, scale, zero_point, y);
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
