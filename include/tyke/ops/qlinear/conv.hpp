#pragma once

#include <cstdint>

#include "tyke/compute/conv/integer_conv.hpp"
#include "tyke/ops/qlinear/layouts.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// The standard's QLinearConv, whose input and output may have their channels last.
struct com_microsoft_QLinearConv {
  static constexpr OpId id{"QLinearConv", "com.microsoft"};
  static constexpr Dispatch dispatch = Dispatch::as_stored;
  using State = detail::Filters<int32>;
  using Plan = detail::ConvShape;
  AutoPad auto_pad = AutoPad::notset;
  bool channels_last = false;
  Dims dilations{};
  std::int64_t group = 1;
  Dims kernel_shape{};
  Dims pads{};
  Dims strides{};

  void attributes(AttributeReader& read) {
    detail::read_window(read, *this);
    read("channels_last", channels_last);
  }

  Status prepare(Preparer& preparer, State& filters) const {
    return detail::prepare_integer_conv(preparer, detail::qlinear_inputs, group, filters);
  }

  Status plan(Planner& planner, Plan& conv) const {
    const Shape x = detail::channels_first_shape(planner.shape(0), channels_last);
    TYKE_TRY(detail::describe_qlinear_conv(planner, detail::window_spec(*this), group, x, conv));
    return planner.output(0, detail::stored_shape(conv.result(), channels_last));
  }

  Status run(Context& context, const State& filters, const Plan& conv, In<> x, Out<> y) const {
    void* y_last = y.data();
    if (!channels_last) {
      TYKE_ASSIGN(y_last, context.scratch<uint8>(y.size()));
    }
    TYKE_ASSIGN(const detail::QLinearWriter writer, detail::qlinear_writer(context, conv, y_last));
    if (channels_last)
      return detail::convolve_codes(context, conv, detail::qlinear_inputs, filters, x, writer.sink());
    return detail::convolve_codes_channels_first<Bits<1>>(context, conv, detail::qlinear_inputs, filters,
                                                          writer.sink(), y_last);
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
