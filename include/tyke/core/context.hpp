#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>

#include "tyke/core/call.hpp"
#include "tyke/types/elements.hpp"

namespace tyke {
namespace detail {

// g++ takes a reference from a temporary operand for one into it, but it refers to the caller's view.
#if defined(__GNUC__) && __GNUC__ >= 13
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdangling-reference"
#endif

/// An input or output as a kernel's `run` sees it. `Element` is void where the type is not known statically.
template <class Element>
class Operand {
 public:
  explicit Operand(const TensorView& view) : view_(&view) {}

  /// False for an omitted optional argument.
  explicit operator bool() const { return static_cast<bool>(*view_); }
  operator const TensorView&() const { return *view_; }

  const TensorView& view() const { return *view_; }
  ElementType type() const { return view_->type; }
  const Shape& shape() const { return view_->shape; }
  std::size_t size() const { return view_->size(); }
  Element* data() const { return static_cast<Element*>(view_->data); }
  std::add_lvalue_reference_t<Element> operator[](std::size_t index) const { return data()[index]; }

 private:
  const TensorView* view_;
};

#if defined(__GNUC__) && __GNUC__ >= 13
#pragma GCC diagnostic pop
#endif

template <class T>
using StaticElement = std::conditional_t<std::is_same_v<T, AnyNarrow>, void, T>;

}  // namespace detail

/// The next input, as a parameter of `run`. `In<>` takes any element type.
template <class T = void>
struct In : detail::Operand<const detail::StaticElement<T>> {
  using detail::Operand<const detail::StaticElement<T>>::Operand;
};

/// The next output, as a parameter of `run`. Its elements start uninitialised.
template <class T = void>
struct Out : detail::Operand<detail::StaticElement<T>> {
  using detail::Operand<detail::StaticElement<T>>::Operand;
};

/// What a kernel's `run` gets from its caller.
class Context {
 public:
  explicit Context(detail::Call& call) : call_(call) {}

  /// The opset in which the operator's definition last changed.
  int version() const { return call_.version; }

  /// For variadic arguments. One that is omitted or past the end converts to false.
  std::size_t input_count() const { return call_.inputs.size(); }
  std::size_t output_count() const { return call_.outputs.size(); }
  template <class T = void>
  In<T> input(std::size_t index) const {
    return In<T>(call_.input(index));
  }
  template <class T = void>
  Out<T> output(std::size_t index) const {
    return Out<T>(call_.output(index));
  }

  /// Shapes an output that `plan` could not. Never call it inside a `scratch_scope`.
  Status allocate_output(std::size_t index, const Shape& shape) {
    call_.shaped_while_running = true;
    return call_.allocate(index, shape);
  }

  /// Uninitialised memory, aligned to 64 bytes, that lasts until `run` returns.
  template <class T>
  Result<T*> scratch(std::size_t count) {
    static_assert(std::is_trivially_destructible_v<T>);
    TYKE_ASSIGN(void* const memory, call_.scratch->take(count, sizeof(T)));
    return static_cast<T*>(memory);
  }

  /// While the returned object lives, scratch is taken only until it ends. For helpers called in a loop.
  [[nodiscard]] detail::Scratch::Scope scratch_scope() { return detail::Scratch::Scope(*call_.scratch); }

  /// The number of workers, for sizing scratch of which each needs its own.
  std::size_t concurrency() const { return call_.executor != nullptr ? call_.executor->concurrency() : 1; }

  /// Calls `task(begin, end, worker)` on ranges that cover [0, count). `item_cost` is roughly the elements
  /// that one item touches. No result may depend on where ranges end, and tasks must not use the context.
  void parallel_for(std::size_t count, std::size_t item_cost, detail::RangeTask task) const {
    detail::parallel_for(call_.executor, count, item_cost, task);
  }

  /// Whether the run is cancelled or out of time; tasks may ask too. Once it is, it stays so, the call fails
  /// whatever `run` returns, and nobody reads the outputs. For work that grows faster than its tensors.
  bool stopped() const { return call_.stop != nullptr && call_.stop->raised(); }

  /// `parallel_for`, but it leaves ranges out once the run has `stopped`.
  [[gnu::noinline]] void parallel_for_until_stopped(std::size_t count, std::size_t item_cost,
                                                    detail::RangeTask task) const {
    constexpr std::size_t cost_between_questions = std::size_t{1} << 24;
    const std::size_t stretch =
        call_.stop != nullptr ? cost_between_questions / std::max<std::size_t>(item_cost, 1) + 1 : count;
    parallel_for(count, item_cost, [&](std::size_t begin, std::size_t end, std::size_t worker) {
      for (; begin < end && !stopped(); begin += stretch) task(begin, std::min(begin + stretch, end), worker);
    });
  }

  /// Not for hosts: as `detail::Host::room_of`.
  std::size_t room_of(const TensorView& argument) const { return call_.host->room_of(call_, argument); }

  /// Sequences, maps, optionals and subgraphs, which only a session provides.
  Result<ValueHost*> values() {
    call_.shaped_while_running = true;
    if (ValueHost* const host = call_.host->values()) return host;
    return fail(Code::unsupported, "this operator runs only in a session");
  }

 private:
  detail::Call& call_;
};

}  // namespace tyke
