#pragma once

#include <cstddef>
#include <span>

#include "tyke/core/executor.hpp"
#include "tyke/core/tensor_view.hpp"

namespace tyke {
namespace detail {

/// Whoever keeps a prepared kernel for many calls.
class Keeper {
 public:
  virtual Result<void*> allocate(std::size_t bytes) = 0;
  virtual void release_constant(std::size_t input) = 0;

 protected:
  ~Keeper() = default;
};

/// What is known of a node before it runs.
struct Preparation {
  std::span<const TensorView> inputs;   ///< Types; shape and data too for constants, whose data is not null.
  std::span<const TensorView> outputs;  ///< Types.
  int version = 0;
  Keeper* keeper = nullptr;  ///< Null in a direct call, where nothing counts as constant.
  Executor* executor = nullptr;
};

}  // namespace detail

/// What a kernel's `prepare` uses to do once what each call would repeat, such as packing weights.
class Preparer {
 public:
  explicit Preparer(const detail::Preparation& node) : node_(node) {}

  /// The opset in which the operator's definition last changed.
  int version() const { return node_.version; }

  std::size_t input_count() const { return node_.inputs.size(); }
  std::size_t output_count() const { return node_.outputs.size(); }

  /// `undefined` for an omitted argument.
  ElementType type(std::size_t input) const {
    return input < input_count() ? node_.inputs[input].type : ElementType::undefined;
  }
  ElementType output_type(std::size_t index) const {
    return index < output_count() ? node_.outputs[index].type : ElementType::undefined;
  }

  /// The input as stored, never widened, if it is the same in every call; else null.
  const TensorView* constant(std::size_t input) const {
    const bool known =
        node_.keeper != nullptr && input < input_count() && node_.inputs[input].data != nullptr;
    return known ? &node_.inputs[input] : nullptr;
  }

  /// Uninitialised memory, aligned to 64 bytes, that lasts as long as the kernel. For data made from
  /// constants.
  Result<void*> allocate(std::size_t bytes) {
    if (node_.keeper == nullptr) return fail(Code::unsupported, "only a session keeps prepared data");
    return node_.keeper->allocate(bytes);
  }

  /// Says that `plan` and `run` need only the type and shape of this constant, so its memory can be freed.
  void release(std::size_t input) {
    if (constant(input) != nullptr) node_.keeper->release_constant(input);
  }

  /// As `Context::parallel_for`.
  void parallel_for(std::size_t count, std::size_t item_cost, detail::RangeTask task) const {
    detail::parallel_for(node_.executor, count, item_cost, task);
  }

 private:
  const detail::Preparation& node_;
};

}  // namespace tyke
