#pragma once

// Calls one operator on the host's memory, with no session, heap, exceptions or RTTI.

#include <cstddef>
#include <initializer_list>
#include <span>

#include "tyke/registry/bind/checked_call.hpp"

namespace tyke {

/// What a direct call may use besides its arguments.
struct Workspace {
  std::span<std::byte> scratch{};  ///< If it is too own_scratch, the failure says how much was wanted.
  Executor* executor = nullptr;    ///< Without one, the call runs on this thread.
};

/// A view of the host's elements. tyke writes to them only if they are an output.
template <class T>
constexpr TensorView view_of(const T* elements, const Shape& shape) {
  static_assert(element_type_of<T> != ElementType::undefined, "not an ONNX element type");
  return {element_type_of<T>, shape, const_cast<T*>(elements)};
}

inline namespace TYKE_ISA {

/// Runs the newest version of an operator, instantiated only for the data types `Types`. An omitted argument
/// is a `TensorView{}`. An output comes with a shape that says how many elements it has room for, and leaves
/// with its real shape. It must not overlap another argument.
template <class... Types, class Op>
Status call(const Op& op, std::initializer_list<TensorView> inputs, std::span<TensorView> outputs,
            const Workspace& workspace = {}) {
  constexpr ElementSet types = element_set_of(List<Types...>());
  using Checked = detail::CheckedCall<Op, types>;
  // Enough for the plans of most operators, so that a simple call needs no workspace.
  alignas(detail::buffer_alignment) std::byte own_scratch[2048];
  detail::Scratch scratch(
      workspace.scratch.size() > sizeof own_scratch ? detail::aligned_part(workspace.scratch) : own_scratch);
  detail::Call run{
      {inputs.begin(), inputs.size()}, outputs, Checked::version, nullptr, &scratch, workspace.executor};
  Checked checked(op);
  TYKE_TRY(detail::as_callers_mistake(checked.check(run)));
  return detail::as_callers_mistake(
      detail::run_into_buffers(Checked::kernel, checked.instance(), run, detail::copy_for<types>()));
}

/// The same for one output.
template <class... Types, class Op>
Status call(const Op& op, std::initializer_list<TensorView> inputs, TensorView& output,
            const Workspace& workspace = {}) {
  return call<Types...>(op, inputs, std::span<TensorView>(&output, 1), workspace);
}

}  // namespace TYKE_ISA
}  // namespace tyke
