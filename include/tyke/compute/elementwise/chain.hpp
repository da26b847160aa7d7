#pragma once

// Runs a chain a block at a time, so that its inner values never leave the first cache.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <new>
#include <span>

#include "tyke/compute/elementwise/chain_steps.hpp"
#include "tyke/core/operator.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// A chain's steps, with the shape of each result.
struct ChainPlan {
  static constexpr std::size_t most_values = most_chain_inputs + ChainSteps::capacity();

  std::size_t inputs;
  const ChainSteps* steps;
  std::array<const Shape*, most_values> shapes;
  union Slot {
    Slot() {}  // NOLINT(modernize-use-equals-default): that would be deleted
    Shape shape;
  };
  std::array<Slot, ChainSteps::capacity()> broadcast;  ///< Those that no operand has.

  /// The chain's inputs are the node's from `first` on.
  [[gnu::noinline]] Status make(Planner& planner, std::size_t first, const ChainSteps& given) {
    static constexpr Shape scalar{};
    inputs = planner.input_count() - first;
    steps = &given;
    for (std::size_t i = 0; i < inputs; ++i) shapes[i] = &planner.shape(first + i);
    for (std::size_t i = 0; i < given.size(); ++i) {
      const auto [a, b] = given[i].operands;
      const Shape*& shape = shapes[inputs + i] = given[i].op == ChainOp::constant ? &scalar : shapes[a];
      if (given[i].op == ChainOp::constant) continue;
      for (const std::size_t operand : {a, b}) {
        const ElementType type = operand < inputs ? planner.type(first + operand) : ElementType::float32;
        if (given[i].op == ChainOp::dequantize
                ? type != ElementType::int8 && type != ElementType::uint8
                : type != ElementType::float32 && !narrow_floats.contains(type))
          return invalid("step {} of the chain cannot take {}", i, type);
      }
      if (*shapes[b] == *shape || shapes[b]->rank() == 0) continue;
      TYKE_ASSIGN(const Shape both, broadcast_shapes(*shape, *shapes[b]));
      TYKE_TRY(checked_count(both).status());
      shape = new (&broadcast[i].shape) Shape(both);
    }
    return planner.output(0, *shapes[inputs + given.size() - 1]);
  }
};

class ChainRunner {
 public:
  ChainRunner(Context& context, const ChainPlan& plan, std::size_t first_input)
      : context_(context), plan_(plan) {
    for (std::size_t i = 0; i < plan.inputs; ++i) stored_[i] = &context.input(first_input + i).view();
  }

  /// Computes the last value into `y`, through `quantization` unless that is null.
  Status run(const TensorView& y, const ChainQuantization* quantization) {
    return compute(plan_.inputs + plan_.steps->size() - 1, y, quantization);
  }

 private:
  static constexpr std::size_t block = 256;
  static constexpr std::size_t read_at_once = block_bytes / sizeof(float);

  /// One pass: the values that it reads and those that it computes, by number.
  struct Pass {
    SmallVector<std::uint8_t, ChainPlan::most_values> read;
    SmallVector<std::uint8_t, ChainPlan::most_values> computed;
    const TensorView& y;
    const ChainQuantization* quantization;
  };

  const ChainStep& step_of(std::size_t value) const { return (*plan_.steps)[value - plan_.inputs]; }

  /// A value that is broadcast on the way gets a pass of its own first, so that no element is computed twice.
  [[gnu::noinline]] Status compute(std::size_t root, const TensorView& y,
                                   const ChainQuantization* quantization) {
    std::uint64_t needed = std::uint64_t{1} << root;
    const std::size_t size = y.size();
    for (std::size_t value = root + 1; value-- > plan_.inputs;) {
      if ((needed >> value & 1) == 0 || stored_[value] != nullptr || step_of(value).op == ChainOp::constant)
        continue;
      if (plan_.shapes[value]->count() < size) {
        TYKE_TRY(store(value));
      } else {
        for (const std::uint8_t operand : step_of(value).operands) needed |= std::uint64_t{1} << operand;
      }
    }
    Pass pass{{}, {}, y, quantization};
    for (std::uint8_t value = 0; value <= static_cast<std::uint8_t>(root); ++value) {
      if ((needed >> value & 1) != 0)
        (stored_[value] != nullptr ? pass.read : pass.computed).push_back(value);
    }
    const std::size_t workers = size > block ? context_.concurrency() : 1;
    const std::size_t floats = (pass.computed.size() + 1) * block;
    TYKE_ASSIGN(ElementReader* const readers, context_.scratch<ElementReader>(workers * pass.read.size()));
    TYKE_ASSIGN(float* const buffers, context_.scratch<float>(workers * floats));
    context_.parallel_for(ceil_div(size, block), block * ceil_div(pass.computed.size(), 4),
                          [&](std::size_t begin, std::size_t end, std::size_t worker) {
                            run_range(pass, begin * block, std::min(end * block, size),
                                      readers + worker * pass.read.size(), buffers + worker * floats);
                          });
    return {};
  }

  Status store(std::size_t value) {
    const Shape& shape = *plan_.shapes[value];
    TYKE_ASSIGN(float* const elements, context_.scratch<float>(shape.count()));
    TYKE_ASSIGN(TensorView* const memory, context_.scratch<TensorView>(1));
    const TensorView* const view = new (memory) TensorView{ElementType::float32, shape, elements};
    TYKE_TRY(compute(value, *view, nullptr));
    stored_[value] = view;
    return {};
  }

  void run_range(const Pass& pass, std::size_t first, std::size_t last, ElementReader* readers,
                 float* buffers) const {
    std::array<Stream, ChainPlan::most_values> streams;
    for (std::size_t i = 0; i < pass.read.size(); ++i) {
      const TensorView& input = *stored_[pass.read[i]];
      const Codec* const narrow = narrow_floats.contains(input.type) ? &codec_of(input.type) : nullptr;
      new (readers + i) ElementReader(input, narrow, pass.y.shape, first, last - first, read_at_once);
    }
    for (std::size_t i = 0; i < pass.computed.size(); ++i) {
      const ChainStep& step = step_of(pass.computed[i]);
      if (step.op == ChainOp::constant) std::fill_n(buffers + i * block, group_size, step.numbers[0]);
      streams[pass.computed[i]] = {reinterpret_cast<std::byte*>(buffers + i * block),
                                   step.op == ChainOp::constant ? 0 : SIZE_MAX};
    }
    const std::size_t element_bytes = pass.quantization != nullptr ? 1 : sizeof(float);
    auto* const spare = reinterpret_cast<std::byte*>(buffers + pass.computed.size() * block);
    while (first < last) {
      std::size_t count = last - first < group_size
                              ? last - first
                              : std::min(block, (last - first) / group_size * group_size);
      for (std::size_t i = 0; i < pass.read.size(); ++i) count = std::min(count, readers[i].reach());
      for (std::size_t i = 0; i < pass.read.size(); ++i) streams[pass.read[i]] = readers[i].read(count);
      std::byte* const target = static_cast<std::byte*>(pass.y.data) + first * element_bytes;
      run_block(pass, streams.data(), buffers, count < group_size ? spare : target,
                std::max(count, group_size));
      if (count < group_size) std::memcpy(target, spare, count * element_bytes);
      first += count;
    }
  }

  void run_block(const Pass& pass, const Stream* streams, float* buffers, std::byte* target,
                 std::size_t count) const {
    for (std::size_t i = 0; i < pass.computed.size(); ++i) {
      const ChainStep& step = step_of(pass.computed[i]);
      if (step.op == ChainOp::constant) continue;
      const bool is_signed =
          step.op == ChainOp::dequantize && stored_[step.operands[0]]->type == ElementType::int8;
      const bool ends = i + 1 == pass.computed.size() && pass.quantization == nullptr;
      run_chain_step(step, streams[step.operands[0]], streams[step.operands[1]], is_signed ? 0x80 : 0,
                     ends ? reinterpret_cast<float*>(target) : buffers + i * block, count);
    }
    if (pass.quantization != nullptr) (*pass.quantization)(streams[pass.computed.back()], target, count);
  }

  Context& context_;
  const ChainPlan& plan_;
  std::array<const TensorView*, ChainPlan::most_values>
      stored_{};  ///< Null for a value that is yet to be computed.
};

/// The attributes of a chain.
struct ChainSettings {
  std::span<const std::int64_t> steps{};
  std::span<const float> numbers{};

  void attributes(AttributeReader& read) {
    read("steps", steps);
    read("numbers", numbers);
  }

  Status parse(const Preparer& preparer, std::size_t first_input, ChainSteps& parsed) const {
    TYKE_ASSIGN(parsed, parse_chain(preparer.input_count() - first_input, steps, numbers));
    return {};
  }
};

}  // namespace tyke::detail::inline TYKE_ISA
