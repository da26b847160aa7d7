// Layers of ResNet-50, MobileNetV2 and DenseNet-121 in each layout. The arguments are the image's side, the
// input and output channels, the kernel's side, the stride and the groups. Operations are counted as a direct
// convolution does them, so Winograd's method can pass 100% of the peak.

#include "tyke/compute/conv/conv.hpp"

#include <benchmark/benchmark.h>

#include <cstddef>
#include <cstdint>
#include <vector>

#include "machine.hpp"
#include "tyke/compute/conv/channels_last/float_filters.hpp"
#include "tyke/compute/conv/integer_conv.hpp"

namespace tyke::benchmarks {
namespace {

using namespace detail;

class Layer final : Keeper {
 public:
  explicit Layer(benchmark::State& state) : state_(state) {
    const std::int64_t group = state.range(5);
    const std::int64_t pad = state.range(3) / 2;
    const Dims strides{state.range(4), state.range(4)};
    const Dims pads{pad, pad, pad, pad};
    const WindowSpec spec{.strides = strides, .pads = pads};
    weights = {state.range(2), state.range(1) / group, state.range(3), state.range(3)};
    if (!describe_conv(spec, group, {1, state.range(1), state.range(0), state.range(0)}, weights, conv)
             .ok()) {
      state.SkipWithError("no such layer");
    }
    filters = {conv.groups, conv.outputs, conv.inputs, conv.window.taps()};
    block = winograd_block(spec, weights, group, static_cast<std::int64_t>(conv.window.outputs()));
  }

  template <class Convolve>
  void time(Convolve convolve) {
    Harness harness;
    for ([[maybe_unused]] const auto iteration : state_) {
      const auto scope = harness.context().scratch_scope();
      if (!convolve(harness.context()).ok()) state_.SkipWithError("failed");
      benchmark::ClobberMemory();
    }
    count_operations(state_, 2.0 * static_cast<double>(weights.count() * conv.window.outputs()));
  }

 private:
  static constexpr std::size_t largest_tensor = std::size_t{10} << 20;

  Result<void*> allocate(std::size_t bytes) override { return kept_.emplace_back(bytes).data<void>(); }
  void release_constant(std::size_t /*input*/) override {}

  benchmark::State& state_;
  std::vector<Buffer> kept_;
  Preparation preparation_{.inputs = {}, .outputs = {}, .keeper = this};

 public:
  Shape weights;
  ConvShape conv;
  FilterShape filters{};
  std::size_t block = 0;
  Preparer preparer{preparation_};
  Buffer x{largest_tensor};
  Buffer w{largest_tensor};
  Buffer y{largest_tensor};
};

void conv_channels_first(benchmark::State& state) {
  Layer layer(state);
  const ConvOperands<float> operands{layer.x.data<float>(), layer.w.data<float>(), layer.w.data<float>(),
                                     layer.y.data<float>()};
  layer.time([&](Context& context) { return convolve(context, layer.conv, operands); });
}

template <class T>
void conv_channels_last(benchmark::State& state) {
  Layer layer(state);
  const auto filters = float_filters(layer.preparer, layer.filters,
                                     {layer.w.data(), codec_for<T>(element_type_of<T>)}, layer.block, false);
  const ChannelSegment x[] = {{layer.x.data<float>(), layer.conv.groups * layer.conv.inputs}};
  const FloatWriter writer{layer.y.data<float>(), layer.filters.channels(), layer.w.data<float>()};
  layer.time([&](Context& context) { return convolve_floats(context, layer.conv, *filters, {x}, writer); });
}

void conv_int8(benchmark::State& state) {
  Layer layer(state);
  const auto filters =
      integer_filters(layer.preparer, layer.filters, {ElementType::int8, layer.weights, layer.w.data()}, {},
                      layer.block != 0);
  const CodeReader reader{ByteCodes({ElementType::uint8, {}, layer.x.data()}), 3, layer.filters};
  const CodeWriter writer{layer.y.data<std::uint8_t>(), layer.filters.channels(),
                          layer.w.data<std::int32_t>(), layer.w.data<float>(),
                          layer.w.data<float>(),        {.high = 255}};
  layer.time([&](Context& context) {
    return filters->convolve(context, layer.conv, reader.source(), writer.sink());
  });
}

void layers(benchmark::Benchmark* family) {
  family->Args({224, 3, 64, 7, 2, 1})->Args({56, 64, 64, 3, 1, 1})->Args({56, 64, 256, 1, 1, 1});
  family->Args({28, 256, 256, 3, 2, 1})->Args({14, 256, 256, 3, 1, 1})->Args({7, 2048, 512, 1, 1, 1});
  family->Args({112, 96, 96, 3, 2, 96})->Args({14, 384, 384, 3, 1, 384})->Args({56, 24, 144, 1, 1, 1});
  family->Args({28, 128, 32, 3, 1, 1})->Unit(benchmark::kMicrosecond);
}

BENCHMARK(conv_channels_first)->Apply(layers);
BENCHMARK(conv_channels_last<float>)->Apply(layers);
BENCHMARK(conv_channels_last<float16>)->Apply(layers);
BENCHMARK(conv_channels_last<bfloat16>)->Apply(layers);
BENCHMARK(conv_int8)->Apply(layers);

}  // namespace
}  // namespace tyke::benchmarks
