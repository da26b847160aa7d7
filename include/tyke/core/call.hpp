#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "tyke/core/executor.hpp"
#include "tyke/core/scratch.hpp"
#include "tyke/core/tensor_view.hpp"

namespace tyke {

class ValueHost;

namespace detail {

struct Call;

/// Whoever calls a kernel, as the source of its outputs' memory: a session, a direct call, an adapter.
class Host {
 public:
  /// Points `call.outputs[output].data`, whose shape is set, at writable memory. Never null on success.
  virtual Status allocate(Call& call, std::size_t output) = 0;

  /// Makes that output hold the elements of an input from element `offset` on, by sharing or copying.
  virtual Status alias(Call& call, std::size_t output, std::size_t input, std::size_t offset) = 0;

  /// As `allocate`, for a key-value cache that follows the one in input `past`. The host may give it spare
  /// rows. If the kernel `only_appends` to the past, the host may also give it the past's own memory.
  virtual Status extend(Call& call, std::size_t output, std::size_t /*past*/, bool /*only_appends*/) {
    return allocate(call, output);
  }
  /// The rows that each head of a cache has in memory; 0 for a dense argument.
  virtual std::size_t room_of(const Call& /*call*/, const TensorView& /*argument*/) const { return 0; }
  /// Null where there are only tensors.
  virtual ValueHost* values() { return nullptr; }

 protected:
  ~Host() = default;
};

/// Tells a kernel, on any thread, that its run is cancelled or out of time. Once raised it stays so.
class StopSignal {
 public:
  virtual bool raised() = 0;

 protected:
  ~StopSignal() = default;
};

/// One execution of a kernel.
struct Call {
  std::span<const TensorView> inputs;
  std::span<TensorView> outputs;  ///< Their types are given; the kernel sets their shapes.
  int version = 0;
  Host* host = nullptr;
  Scratch* scratch = nullptr;
  Executor* executor = nullptr;
  StopSignal* stop = nullptr;  ///< Null if nothing can stop the call.

  std::size_t outputs_to_compute = 0;     ///< Those that are wanted, and not known to be empty or an alias.
  std::uint64_t inputs_read_to_plan = 0;  ///< A bit for each input whose values decided a shape.
  bool shaped_while_running = false;

  const TensorView& input(std::size_t index) const {
    return index < inputs.size() && inputs[index] ? inputs[index] : omitted_tensor;
  }
  const TensorView& output(std::size_t index) const {
    return index < outputs.size() ? outputs[index] : omitted_tensor;
  }

  /// Gives an output its shape and memory. An omitted output is left alone.
  [[gnu::noinline]] Status allocate(std::size_t index, const Shape& shape) {
    if (!output(index)) return {};
    TYKE_ASSIGN(const std::size_t count, checked_count(shape));
    outputs[index].shape = shape;
    if (count == 0) --outputs_to_compute;
    return host->allocate(*this, index);
  }

  /// The same through `Host::extend`.
  [[gnu::noinline]] Status extend(std::size_t index, std::size_t past, const Shape& shape,
                                  bool only_appends) {
    if (!output(index)) return {};
    TYKE_ASSIGN(const std::size_t count, checked_count(shape));
    outputs[index].shape = shape;
    if (count == 0) --outputs_to_compute;
    return host->extend(*this, index, past, only_appends);
  }

  [[gnu::noinline]] Status alias(std::size_t index, std::size_t source, const Shape& shape,
                                 std::size_t offset) {
    if (!output(index)) return {};
    TYKE_ASSIGN(const std::size_t count, checked_count(shape));
    if (output(index).type != input(source).type || offset + count > input(source).size()) {
      return invalid("a {} tensor of shape {} cannot be viewed as {} of shape {}", input(source).type,
                     input(source).shape, output(index).type, shape);
    }
    outputs[index].shape = shape;
    --outputs_to_compute;
    return host->alias(*this, index, source, offset);
  }
};

}  // namespace detail
}  // namespace tyke
