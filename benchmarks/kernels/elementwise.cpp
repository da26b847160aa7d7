// Elementwise operators, reductions, softmax and normalisation on one thread, by element type. Each iteration
// plans and runs the operator as a session would, and counts the bytes of its inputs and output.

#include <benchmark/benchmark.h>

#include <algorithm>
#include <cstddef>
#include <random>
#include <string>
#include <vector>

#include "machine.hpp"
#include "tyke/compute/convert/convert.hpp"
#include "tyke/ops/activation/gelu.hpp"
#include "tyke/ops/activation/relu.hpp"
#include "tyke/ops/activation/sigmoid.hpp"
#include "tyke/ops/activation/softmax.hpp"
#include "tyke/ops/math/arithmetic.hpp"
#include "tyke/ops/math/hyperbolic.hpp"
#include "tyke/ops/normalization/batch.hpp"
#include "tyke/ops/normalization/layer.hpp"
#include "tyke/ops/reduce/extremes.hpp"
#include "tyke/ops/reduce/mean.hpp"
#include "tyke/ops/reduce/sums.hpp"
#include "tyke/registry/bind/invoke.hpp"

namespace tyke::benchmarks {
namespace {

constexpr int opset = 23;

/// Random inputs in [1, 4], and memory for an output as large as the first.
class Operands final : detail::Host {
 public:
  Operands(ElementType type, const std::vector<Shape>& shapes)
      : result_(detail::byte_size(type, shapes[0].count())), output_{type} {
    std::minstd_rand random;
    for (const Shape& shape : shapes) {
      std::vector<float> values(shape.count());
      std::ranges::generate(values, [&] { return std::uniform_real_distribution<float>(1, 4)(random); });
      void* const data = memory_.emplace_back(detail::byte_size(type, values.size())).data();
      detail::convert(ElementType::float32, values.data(), 0, type, data, 0, values.size());
      inputs_.push_back({type, shape, data});
    }
  }

  detail::Call call(detail::Scratch& scratch) {
    return {.inputs = inputs_, .outputs = {&output_, 1}, .version = opset, .host = this, .scratch = &scratch};
  }

  double bytes() const {
    std::size_t count = output_.size();
    for (const TensorView& input : inputs_) count += input.size();
    return static_cast<double>(detail::byte_size(output_.type, count));
  }

 private:
  Status allocate(detail::Call& call, std::size_t output) override {
    call.outputs[output].data = result_.data();
    return {};
  }
  Status alias(detail::Call& /*call*/, std::size_t /*output*/, std::size_t /*input*/,
               std::size_t /*offset*/) override {
    return fail(Code::unsupported, "a view takes no time");
  }

  std::vector<Buffer> memory_;
  std::vector<TensorView> inputs_;
  Buffer result_;
  TensorView output_;
};

template <class T, class Op>
void measure(benchmark::State& state, const Op& op, const std::vector<Shape>& shapes) {
  using Instance = detail::Instance<Op>;
  constexpr std::size_t scratch_bytes = std::size_t{1} << 20;
  const Instance instance{typename Instance::Driver{op}};
  const Buffer memory(scratch_bytes);
  Operands operands(element_type_of<T>, shapes);
  for ([[maybe_unused]] const auto iteration : state) {
    detail::Scratch scratch({memory.data(), scratch_bytes});
    detail::Call call = operands.call(scratch);
    typename Instance::Plan plan;
    if (!Instance::plan(&instance, &plan, call).ok() ||
        !Instance::template run<T>(&instance, &plan, call).ok()) {
      return state.SkipWithError("the operator failed");
    }
    benchmark::ClobberMemory();
  }
  count_bytes(state, operands.bytes());
}

/// Registers one case for float, a narrow float of each kind, and any further types.
template <class... More, class Op>
void add_case(const std::string& label, const Op& op, const std::vector<Shape>& shapes) {
  [&]<class... Types>(List<Types...>) {
    const std::string prefix = std::string(Op::id.name) + "/" + label + "/";
    (benchmark::RegisterBenchmark(prefix + std::string(name_of(element_type_of<Types>)), measure<Types, Op>,
                                  op, shapes),
     ...);
  }(List<float, float16, bfloat16, float8e4m3fn, More...>{});
}

[[maybe_unused]] const bool registered = [] {
  const Shape tokens{128, 768};
  const Shape image{1, 64, 56, 56};
  const Shape small_planes{1, 1024, 7, 7};
  add_case<double, int32, int8>("same", ops::Add{}, {tokens, tokens});
  add_case("row", ops::Add{}, {tokens, {768}});
  add_case("channel", ops::Add{}, {image, {64, 1, 1}});
  add_case("short_row", ops::Add{}, {{32768, 3}, {3}});
  add_case("small_planes", ops::Mul{}, {small_planes, {1024, 1, 1}});
  add_case("tiny", ops::Add{}, {{10}, {10}});
  add_case("tokens", ops::Relu{}, {tokens});
  add_case("tokens", ops::Sigmoid{}, {tokens});
  add_case("tokens", ops::Tanh{}, {tokens});
  add_case<double>("tokens", ops::Gelu{}, {tokens});

  add_case<double, int32>("rows", ops::ReduceSum{.axes = {1}}, {tokens});
  add_case<double, int32>("columns", ops::ReduceSum{.axes = {0}}, {tokens});
  add_case("small_planes", ops::ReduceMean{.axes = {2, 3}}, {small_planes});
  add_case("rows", ops::ReduceMax{.axes = {1}}, {tokens});

  add_case<double>("scores", ops::Softmax{}, {{12, 128, 128}});
  add_case("short_rows", ops::Softmax{}, {{12, 16, 16}});
  add_case("channels", ops::Softmax{.axis = 1}, {image});
  add_case("tokens", ops::LayerNormalization{}, {tokens, {768}, {768}});
  add_case("image", ops::BatchNormalization{}, {image, {64}, {64}, {64}, {64}});
  add_case("small_planes", ops::BatchNormalization{}, {small_planes, {1024}, {1024}, {1024}, {1024}});
  return true;
}();

}  // namespace
}  // namespace tyke::benchmarks
