#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "tyke/compute/conv/conv_columns.hpp"
#include "tyke/compute/conv/conv_shape.hpp"
#include "tyke/compute/gemm/compact.hpp"
#include "tyke/compute/gemm/gemm.hpp"
#include "tyke/compute/gemm/generic.hpp"
#include "tyke/compute/math/row.hpp"
#include "tyke/core/operator.hpp"
#include "tyke/core/stop_meter.hpp"

namespace tyke::detail::inline TYKE_ISA {

// Convolution of float and double tensors in ONNX's layout, with weights as they are stored. It needs no
// preparation, and its scratch does not grow with the image. Sessions use channels_last/ where they can.

template <class T>
struct ConvOperands {
  const T* x;
  const T* w;
  const T* bias;  ///< May be null.
  T* y;
};

/// Checks inputs 0 to 2 as X, W and the bias, and gives output 0 its shape.
inline Status plan_conv(Planner& planner, const WindowSpec& spec, std::int64_t group, ConvShape& conv,
                        std::size_t bias_input = 2) {
  TYKE_TRY(describe_conv(spec, group, planner.shape(0), planner.shape(1), conv));
  TYKE_TRY(check_bias(planner.has_input(bias_input), planner.shape(bias_input), conv));
  return planner.output(0, conv.result());
}

/// Fills a block, which starts as zeros, of the column matrix of one group, counted over the whole batch.
template <class T>
using ColumnSource = FunctionRef<void(std::size_t group, const ColumnBlock<T>& block)>;

/// y = w columns + bias for each group of each image. Without `columns`, x itself is the matrix.
inline Status multiply_columns(Context& context, const ConvShape& conv, const ConvOperands<float>& operands,
                               const ColumnSource<float>* columns) {
  const std::size_t pixels = conv.window.outputs();
  const std::size_t depth = conv.inputs * conv.window.taps();
  const auto unused = [](std::size_t, std::size_t, std::size_t, std::size_t, float*) {};
  const PanelSource any_panels(unused);
  const MatrixProduct first{.rows = conv.outputs,
                            .columns = pixels,
                            .depth = depth,
                            .a = {operands.w, depth},
                            .b = {operands.x, pixels},
                            .computed_b = columns != nullptr ? &any_panels : nullptr};
  const std::size_t room = gemm_workspace(first);
  TYKE_ASSIGN(float* const workspace, context.scratch<float>(room * context.concurrency()));
  const ProductGrid grid{
      conv.batch * conv.groups, conv.outputs, pixels, depth, block_rows, tile_rows, panel_columns};
  split_product(context, grid, [&](const ProductPart& part, std::size_t worker) {
    const std::size_t channel = part.index % conv.groups * conv.outputs;
    const auto fill = [&](std::size_t row, std::size_t rows, std::size_t column, std::size_t count,
                          float* target) {
      std::fill_n(target, rows * panel_columns, 0.0F);
      (*columns)(part.index, {{row, row + rows}, {column, column + count}, target, panel_columns});
    };
    const PanelSource panels(fill);
    MatrixProduct product = first;
    product.a.data = operands.w + channel * depth;
    product.y = {operands.y + part.index * conv.outputs * pixels, pixels};
    if (operands.bias != nullptr) product.epilogue.bias = {operands.bias + channel, 1, 0};
    if (columns != nullptr) {
      product.computed_b = &panels;
    } else {
      product.b.data = operands.x + part.index * depth * pixels;
    }
    BlockMultiplier(product, workspace + worker * room)
        .multiply(part.first_row, part.last_row, part.first_column, part.last_column);
  });
  return {};
}

inline Status multiply_columns(Context& context, const ConvShape& conv, const ConvOperands<double>& operands,
                               const ColumnSource<double>* columns) {
  constexpr std::size_t width = 2 * generic_panel_columns;
  const std::size_t pixels = conv.window.outputs();
  const std::size_t depth = conv.inputs * conv.window.taps();
  const std::size_t blocks = ceil_div(pixels, width);
  TYKE_ASSIGN(double* const copies, context.scratch<double>(depth * width * context.concurrency()));
  const auto multiply_block = [&](std::size_t group, std::size_t first, double* copy) {
    const std::size_t count = std::min(width, pixels - first);
    const std::size_t channel = group % conv.groups * conv.outputs;
    StridedMatrix<double> matrix{copy, width};
    if (columns != nullptr) {
      std::fill_n(copy, depth * width, 0.0);
      (*columns)(group, {{0, depth}, {first, first + count}, copy, width});
    } else {
      matrix = {operands.x + group * depth * pixels + first, pixels};
    }
    double* const y = operands.y + group * conv.outputs * pixels + first;
    gemm_generic_serial<double>(
        {conv.outputs, count, depth, {operands.w + channel * depth, depth}, matrix, y, pixels});
    for (std::size_t row = 0; operands.bias != nullptr && row < conv.outputs; ++row) {
      for (std::size_t i = 0; i < count; ++i) y[row * pixels + i] += operands.bias[channel + row];
    }
  };
  context.parallel_for_until_stopped(conv.batch * conv.groups * blocks, depth * width * conv.outputs,
                                     [&](std::size_t begin, std::size_t end, std::size_t worker) {
                                       for (std::size_t i = begin; i < end; ++i)
                                         multiply_block(i / blocks, i % blocks * width,
                                                        copies + worker * depth * width);
                                     });
  return {};
}

/// Where each output channel has one input channel, adds a tap at a time to a few planes.
template <class T>
void convolve_planes(Context& context, const ConvShape& conv, const ConvOperands<T>& operands) {
  const std::size_t pixels = conv.window.outputs();
  const std::size_t taps = conv.window.taps();
  const std::size_t plane_size = conv.window.inputs();
  const std::size_t at_once = 4096 / pixels + 1;  // shares the work of finding runs, within the nearest cache
  const auto step = static_cast<std::size_t>(conv.window.back().stride);
  context.parallel_for_until_stopped(
      conv.batch * conv.groups, pixels * taps, [&](std::size_t begin, std::size_t end, std::size_t) {
        StopMeter meter(context);
        for (std::size_t first = begin; first < end; first += at_once) {
          const std::size_t last = std::min(first + at_once, end);
          for (std::size_t plane = first; plane < last; ++plane) {
            std::fill_n(operands.y + plane * pixels, pixels,
                        operands.bias != nullptr ? operands.bias[plane % conv.groups] : 0);
          }
          for (std::size_t tap = 0; tap < taps && !meter.stops(pixels); ++tap) {
            for_each_column_run(conv.window, tap, {0, pixels}, [&](const ColumnRun& run) {
              for (std::size_t plane = first, channel = first % conv.groups; plane < last; ++plane) {
                const T weight = operands.w[channel * taps + tap];
                const T* const x = operands.x + plane * plane_size + run.element;
                T* const y = operands.y + plane * pixels + run.column;
                if (step == 1) {
                  transform_row(
                      y, run.count, [weight](auto sum, auto value) { return sum + value * weight; }, y, x);
                } else {
                  for (std::size_t i = 0; i < run.count; ++i) y[i] += x[i * step] * weight;
                }
                if (++channel == conv.groups) channel = 0;
              }
            });
          }
        }
      });
}

/// `convolve` in little code.
inline void convolve_compactly(const Context& context, const ConvShape& conv,
                               const ConvOperands<float>& operands) {
  const std::size_t pixels = conv.window.outputs();
  const std::size_t depth = conv.inputs * conv.window.taps();
  for (std::size_t group = 0; group < conv.batch * conv.groups; ++group) {
    const std::size_t channel = group % conv.groups * conv.outputs;
    const float* const image = operands.x + group * conv.inputs * conv.window.inputs();
    const CompactProduct product{conv.outputs,
                                 pixels,
                                 depth,
                                 {operands.w + channel * depth, depth},
                                 operands.y + group * conv.outputs * pixels,
                                 {operands.bias != nullptr ? operands.bias + channel : nullptr, 1, 0}};
    gemm_compact(context, product, [&](const CompactPanel& b) {
      gather_columns<float>(
          conv.window, image,
          {{b.row, b.row + b.rows}, {b.column, b.column + b.columns}, b.data, CompactPanel::width});
    });
  }
}

/// y = w * x + bias. y must have an element.
template <class T>
[[gnu::noinline]] Status convolve(Context& context, const ConvShape& conv, const ConvOperands<T>& operands) {
  if constexpr (multiplies_compactly<T>) {
    convolve_compactly(context, conv, operands);
    return {};
  }
  // `convolve_planes` skips the padding, whose zeros matter only to a weight that is not finite.
  if (conv.inputs == 1 && conv.outputs == 1 &&
      std::all_of(operands.w, operands.w + conv.groups * conv.window.taps(),
                  [](T w) { return std::isfinite(w); })) {
    convolve_planes(context, conv, operands);
    return {};
  }
  const auto gather = [&](std::size_t group, const ColumnBlock<T>& block) {
    gather_columns(conv.window, operands.x + group * conv.inputs * conv.window.inputs(), block);
  };
  const ColumnSource<T> columns(gather);
  return multiply_columns(context, conv, operands, conv.window.is_identity() ? nullptr : &columns);
}

}  // namespace tyke::detail::inline TYKE_ISA
