#pragma once

// The walker behind every elementwise operator. Broadcasting, narrow floats, tails and threads are handled
// once, in code that is no template; a formula adds one small loop for each type that it computes in.

#include <algorithm>
#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <new>
#include <type_traits>
#include <utility>

#include "tyke/compute/elementwise/reader.hpp"
#include "tyke/compute/math/basic.hpp"
#include "tyke/core/operator.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// A formula with its inner loop for one choice of types.
struct BoundLoop {
  /// Computes `count` elements, a whole number of groups. The output may be one of the inputs.
  void (*run)(const void* formula, const Stream* inputs, std::byte* output, std::size_t count);
  const void* formula;
};

/// One application of a formula to up to three tensors, which broadcast to the output's shape.
struct ElementMap {
  static constexpr std::size_t most_inputs = 3;

  BoundLoop loop;
  const Codec* codec;  ///< For every narrow float among the tensors; null to pass their bits.
  const TensorView* output;
  std::array<const TensorView*, most_inputs> inputs;

  /// Computes the whole output, on as many threads as it repays.
  [[gnu::noinline]] void run(const Context& context) const {
    const std::size_t size = output->size();
    if (size <= block_bytes) return run_range(0, size);
    context.parallel_for(ceil_div(size, group_size), group_size,
                         [&](std::size_t begin, std::size_t end, std::size_t /*worker*/) {
                           run_range(begin * group_size, std::min(end * group_size, size));
                         });
  }

 private:
  void run_range(std::size_t first, std::size_t last) const {
    const Storage result(output->type, codec);
    std::size_t arity = 0;
    std::size_t widest = result.loop_bytes;
    for (; arity < most_inputs && inputs[arity] != nullptr; ++arity) {
      widest = std::max(widest, Storage(inputs[arity]->type, codec).loop_bytes);
    }
    const std::size_t block = block_bytes >> std::countr_zero(widest);

    // A union, because an optional would clear the reader's buffer.
    union Slot {
      Slot() {}  // NOLINT(modernize-use-equals-default): that would be deleted
      ElementReader reader;
    };
    std::array<Slot, most_inputs> slots;
    for (std::size_t i = 0; i < arity; ++i) {
      new (&slots[i].reader) ElementReader(*inputs[i], codec, output->shape, first, last - first, block);
    }

    alignas(buffer_alignment) std::array<std::byte, block_bytes> buffer;
    while (first < last) {
      std::size_t count = last - first < group_size ? last - first : (last - first) / group_size * group_size;
      if (result.codec != nullptr) count = std::min(count, block);
      for (std::size_t i = 0; i < arity; ++i) count = std::min(count, slots[i].reader.reach());
      std::array<Stream, most_inputs> streams;
      for (std::size_t i = 0; i < arity; ++i) streams[i] = slots[i].reader.read(count);

      std::byte* const target = static_cast<std::byte*>(output->data) + first * result.stored_bytes;
      const bool buffered = result.codec != nullptr || count < group_size;
      loop.run(loop.formula, streams.data(), buffered ? buffer.data() : target, std::max(count, group_size));
      if (result.codec != nullptr) {
        result.codec->narrow(reinterpret_cast<const float*>(buffer.data()), target, count);
      } else if (buffered) {
        std::memcpy(target, buffer.data(), count * result.stored_bytes);
      }
      first += count;
    }
  }
};

/// The inner loop of a formula on these types.
template <class Formula, class Positions, class... Arguments>
struct LoopOf;

template <class Formula, std::size_t... position, class... Arguments>
struct LoopOf<Formula, std::index_sequence<position...>, Arguments...> {
  /// A bool is held as a byte, so that any value but 0 is true.
  template <class T>
  using Held = std::conditional_t<std::is_same_v<T, bool>, std::uint8_t, T>;

  template <class T>
  static constexpr bool takes_batches = requires(const Formula formula, Batch<T> x) {
    { formula((void(position), x)...) } -> std::same_as<Batch<T>>;
  };

  template <class T>
  [[gnu::always_inline]] static T fetch(const std::byte* data, std::size_t index) {
    Held<T> value;
    std::memcpy(&value, data + index * sizeof value, sizeof value);
    return static_cast<T>(value);
  }

  /// Float formulas written for `Lanes` run on batches. For the rest, a fixed count and a local result let
  /// the compiler vectorise what it can, with no check for overlap.
  [[gnu::flatten]] static void run(const void* erased, const Stream* streams, std::byte* output,
                                   std::size_t count) {
    const Formula formula = *static_cast<const Formula*>(erased);
    const Stream inputs[] = {streams[position]...};
    if constexpr ((std::is_same_v<Arguments, float> && ...) && takes_batches<float>) {
      for (std::size_t i = 0; i < count; i += lanes<float>) {
        formula(Batch<float>::load_unaligned(reinterpret_cast<const float*>(inputs[position].data) +
                                             (i & inputs[position].mask))...)
            .store_unaligned(reinterpret_cast<float*>(output) + i);
      }
    } else {
      using Element = Held<std::invoke_result_t<const Formula&, Arguments...>>;
      for (std::size_t i = 0; i < count; i += group_size) {
        const std::byte* const groups[] = {inputs[position].data +
                                           (i & inputs[position].mask) * sizeof(Arguments)...};
        Element results[group_size];
        for (std::size_t k = 0; k < group_size; ++k)
          results[k] = formula(fetch<Arguments>(groups[position], k)...);
        std::memcpy(output + i * sizeof(Element), results, sizeof results);
      }
    }
  }
};

/// The formula must outlive the result.
template <class... Arguments, class Formula>
BoundLoop bind_loop(const Formula& formula) {
  return {&LoopOf<Formula, std::index_sequence_for<Arguments...>, Arguments...>::run, &formula};
}

/// The type in which a formula sees elements of T. One that declares `ignores_sign` gives the same bits for
/// signed and unsigned integers, which then share a loop.
template <class Formula, class T>
using ArgumentOf =
    std::conditional_t<requires { Formula::ignores_sign; }, math::Signless<Compute<T>>, Compute<T>>;

/// output = formula(inputs...), with broadcasting. The inputs are tensors of T.
template <class T, class Formula, class... Inputs>
void map_elements(const Context& context, const Formula& formula, const TensorView& output,
                  const TensorView& first, const Inputs&... others) {
  using Argument = ArgumentOf<Formula, T>;
  const BoundLoop loop = bind_loop<Argument, std::conditional_t<true, Argument, Inputs>...>(formula);
  ElementMap{loop, codec_for<T>(first.type), &output, {&first, &static_cast<const TensorView&>(others)...}}
      .run(context);
}

/// Calls `visit(index, offsets...)` for each element of a tensor of this shape, with the offset that
/// broadcasts to it in each input. For strings and other elements that are too large for `ElementMap`.
template <class Visit, class... Shapes>
void for_each_broadcast(const Shape& shape, Visit visit, const Shapes&... inputs) {
  [&](auto... cursors) {
    for (std::size_t index = 0, size = shape.count(); index < size; ++index) {
      visit(index, cursors.offset()...);
      (cursors.advance(1), ...);
    }
  }(Cursor::broadcasting(inputs, shape)...);
}

}  // namespace tyke::detail::inline TYKE_ISA
