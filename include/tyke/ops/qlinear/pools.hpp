#pragma once

#include <algorithm>
#include <cstddef>

#include "tyke/compute/conv/pool.hpp"
#include "tyke/ops/qlinear/byte_scale.hpp"
#include "tyke/ops/qlinear/layouts.hpp"

namespace tyke::detail::inline TYKE_ISA {

inline Status plan_byte_pool(Planner& planner, const WindowSpec& spec, bool channels_last, Window& window) {
  const Shape x = channels_first_shape(planner.shape(0), channels_last);
  TYKE_TRY(slide_window(spec, x.axes(2), window));
  return planner.output(0, stored_shape(window.shape(x[0], x[1]), channels_last));
}

/// Runs a float pooling between the scales at inputs 1 and 3.
inline Status pool_dequantized(Context& context, bool channels_last,
                               FunctionRef<Status(In<float>, Out<float>)> pool_floats) {
  return with_channels_first(context, channels_last, [&](const TensorView& x, const TensorView& y) -> Status {
    TYKE_ASSIGN(const TensorView values, ByteScale(context, 1, x.type).dequantize(context, x));
    TensorView means{ElementType::float32, y.shape};
    TYKE_ASSIGN(means.data, context.scratch<float>(y.size()));
    TYKE_TRY(pool_floats(In<float>(values), Out<float>(means)));
    ByteScale(context, 3, y.type).quantize(context, means, y);
    return {};
  });
}

}  // namespace tyke::detail::inline TYKE_ISA

namespace tyke::ops::inline TYKE_ISA {

/// The mean of each window.
struct com_microsoft_QLinearAveragePool {
  static constexpr OpId id{"QLinearAveragePool", "com.microsoft"};
  static constexpr Dispatch dispatch = Dispatch::as_stored;
  using Plan = detail::Window;
  AutoPad auto_pad = AutoPad::notset;
  bool ceil_mode = false;
  Dims kernel_shape{};
  Dims pads{};
  Dims strides{};
  bool channels_last = false;
  bool count_include_pad = false;

  void attributes(AttributeReader& read) {
    detail::read_window(read, *this);
    read("channels_last", channels_last);
    read("count_include_pad", count_include_pad);
  }

  Status plan(Planner& planner, Plan& window) const {
    TYKE_TRY(detail::check_byte_scales(planner, {1, 3}));
    return detail::plan_byte_pool(planner, detail::window_spec(*this), channels_last, window);
  }

  Status run(Context& context, const Plan& window) const {
    return detail::pool_dequantized(context, channels_last, [&](In<float> x, Out<float> y) {
      return detail::average_pool<float>(context, window, x.data(), y, count_include_pad);
    });
  }
};

/// The mean of each channel.
struct com_microsoft_QLinearGlobalAveragePool {
  static constexpr OpId id{"QLinearGlobalAveragePool", "com.microsoft"};
  static constexpr Dispatch dispatch = Dispatch::as_stored;
  bool channels_last = false;

  void attributes(AttributeReader& read) { read("channels_last", channels_last); }

  Status plan(Planner& planner) const {
    TYKE_TRY(detail::check_byte_scales(planner, {1, 3}));
    Shape shape = detail::channels_first_shape(planner.shape(0), channels_last);
    if (shape.rank() < 3) return invalid("the input needs a spatial axis, but has shape {}", shape);
    std::fill(shape.begin() + 2, shape.end(), 1);
    return planner.output(0, detail::stored_shape(shape, channels_last));
  }

  Status run(Context& context) const {
    return detail::pool_dequantized(context, channels_last, [&](In<float> x, Out<float> y) {
      detail::pool_planes(context, x, y, [](const float* plane, std::size_t count) {
        return count == 0 ? 0 : detail::fold_all<detail::SumFold>(plane, count) / static_cast<double>(count);
      });
      return Status();
    });
  }
};

/// MaxPool of codes that have their channels last.
struct com_microsoft_NhwcMaxPool {
  static constexpr OpId id{"NhwcMaxPool", "com.microsoft"};
  static constexpr Dispatch dispatch = Dispatch::as_stored;
  using Plan = detail::Window;
  AutoPad auto_pad = AutoPad::notset;
  bool ceil_mode = false;
  Dims kernel_shape{};
  Dims pads{};
  Dims strides{};
  Dims dilations{};

  void attributes(AttributeReader& read) { detail::read_window(read, *this); }

  Status plan(Planner& planner, Plan& window) const {
    return detail::plan_byte_pool(planner, detail::window_spec(*this), true, window);
  }

  template <class T>
  static Status run(Context& context, const Plan& window) {
    return detail::with_channels_first(context, true, [&](const TensorView& x, const TensorView& y) {
      return detail::pool<detail::MaxFold>(context, window, In<T>(x).data(), Out<T>(y),
                                           [](std::size_t /*row*/) {});
    });
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
