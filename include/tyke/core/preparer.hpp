#pragma once

#include <cstddef>
#include <initializer_list>
#include <new>
#include <span>
#include <type_traits>

#include "tyke/core/executor.hpp"
#include "tyke/core/tensor_view.hpp"

namespace tyke {
namespace detail {

/// All that decides the result of packing some constants.
struct PackingKey {
  const void* packer;  ///< An address that stands for the code which packs.
  std::span<const TensorView* const> constants;
  std::span<const std::size_t> settings;
};

/// Whoever keeps a prepared kernel for many calls.
class Keeper {
 public:
  virtual Result<void*> allocate(std::size_t bytes) = 0;
  virtual void release_constant(std::size_t input) = 0;

  /// What was last given to `remember` with an equal key, or null.
  virtual const void* recall(const PackingKey& /*key*/) { return nullptr; }
  virtual void remember(const PackingKey& /*key*/, const void* /*packed*/) {}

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

  /// Returns `pack()`, unless another node has already called this same `pack` with the same constants and
  /// settings: then it returns that node's result, so a weight that many nodes read is packed once.
  /// `pack` gives a `Result` of a plain struct that points into memory from `allocate`. It must depend on
  /// nothing but `constants`, which come from `constant`, and `settings`.
  template <class Pack>
  std::invoke_result_t<Pack> pack_once(std::initializer_list<const TensorView*> constants,
                                       std::initializer_list<std::size_t> settings, const Pack& pack) {
    using Packed = typename std::invoke_result_t<Pack>::value_type;
    static_assert(std::is_trivially_copyable_v<Packed>, "the packed form is shared, and never destroyed");
    if (node_.keeper == nullptr) return fail(Code::unsupported, "only a session keeps prepared data");
    static char packer = 0;  // each instantiation has its own
    const detail::PackingKey key{&packer, constants, settings};
    if (const void* const earlier = node_.keeper->recall(key)) return *static_cast<const Packed*>(earlier);
    TYKE_ASSIGN(const Packed packed, pack());
    TYKE_ASSIGN(void* const memory, allocate(sizeof packed));
    node_.keeper->remember(key, new (memory) Packed(packed));
    return packed;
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

namespace detail {

/// For code that packs either ahead, with a `Preparer`, or in each call, with a `Context`.
template <class Phase, class Pack>
auto pack_once(Phase& phase, [[maybe_unused]] std::initializer_list<const TensorView*> constants,
               [[maybe_unused]] std::initializer_list<std::size_t> settings, const Pack& pack) {
  if constexpr (std::is_same_v<Phase, Preparer>) {
    return phase.pack_once(constants, settings, pack);
  } else {
    return pack();
  }
}

}  // namespace detail
}  // namespace tyke
