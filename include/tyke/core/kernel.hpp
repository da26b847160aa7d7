#pragma once

#include <cstddef>
#include <span>

#include "tyke/core/operator.hpp"

namespace tyke::detail {

/// An `In` or `Out` of a `run` function.
struct Parameter {
  bool is_output = false;
  bool typed = false;
  ElementType type =
      ElementType::undefined;  ///< If typed and `undefined`, it stands for the dispatched type.
};
using Parameters = SmallVector<Parameter, 32>;

/// An operator's code for the element types that share one instantiation.
struct Variant {
  ElementSet types;
  Status (*prepare)(void* instance, const Preparation& node) = nullptr;
  Status (*run)(const void* instance, void* plan, Call& call) = nullptr;
  const Parameters* parameters = nullptr;  ///< Only for an operator that the spec table does not describe.
};

struct PreparedKernel;

/// An operator and its selected types behind plain functions, so that what calls it is no template.
/// An instance is the operator's struct with its prepared state.
struct Kernel {
  std::size_t instance_bytes = 0;
  std::size_t plan_bytes = 0;
  void (*construct)(void* instance, AttributeReader& attributes) = nullptr;
  void (*destroy)(void* instance) = nullptr;
  Status (*plan)(const void* instance, void* plan, Call& call) = nullptr;

  /// Stands in for `plan_and_run` if an argument's type is in `adapted`.
  Status (*adapter)(const PreparedKernel& prepared, Call& call) = nullptr;
  ElementSet adapted;

  DispatchOn dispatch_on;
  std::span<const Variant> variants;

  /// Null if the type is not built.
  const Variant* variant_for(ElementType type) const {
    for (const Variant& variant : variants) {
      if (variant.types.contains(type)) return &variant;
    }
    return nullptr;
  }
};

/// A kernel bound to one node's attributes and types. It does not own the instance.
struct PreparedKernel {
  const Kernel* kernel = nullptr;
  const Variant* variant = nullptr;
  const void* instance = nullptr;
  bool adapted = false;
};

/// Picks the variant for the node's types, and lets it prepare the constructed `instance`.
inline Result<PreparedKernel> prepare_kernel(const Kernel& kernel, void* instance, const Preparation& node) {
  const std::span<const TensorView> side = kernel.dispatch_on.is_output ? node.outputs : node.inputs;
  const ElementType type =
      kernel.dispatch_on.index < side.size() ? side[kernel.dispatch_on.index].type : ElementType::undefined;
  PreparedKernel prepared{.kernel = &kernel, .variant = kernel.variant_for(type), .instance = instance};
  if (prepared.variant == nullptr) return fail(Code::not_built, "no kernel is built for {}", type);
  for (const auto arguments : {node.inputs, node.outputs}) {
    for (const TensorView& view : arguments)
      prepared.adapted = prepared.adapted || kernel.adapted.contains(view.type);
  }
  if (prepared.variant->prepare != nullptr) TYKE_TRY(prepared.variant->prepare(instance, node));
  return prepared;
}

[[gnu::noinline]] inline Status plan_and_run(const PreparedKernel& prepared, Call& call) {
  const Kernel& kernel = *prepared.kernel;
  call.outputs_to_compute = 0;
  for (const TensorView& output : call.outputs) call.outputs_to_compute += output ? 1U : 0U;
  void* plan = nullptr;
  if (kernel.plan_bytes != 0) {
    TYKE_ASSIGN(plan, call.scratch->take(1, kernel.plan_bytes));
  }
  if (kernel.plan != nullptr) TYKE_TRY(kernel.plan(prepared.instance, plan, call));
  if (prepared.variant->run == nullptr || call.outputs_to_compute == 0) return {};
  return prepared.variant->run(prepared.instance, plan, call);
}

/// Computes the call's outputs.
inline Status execute(const PreparedKernel& prepared, Call& call) {
  const Scratch::Scope scope(*call.scratch);
  return prepared.adapted ? prepared.kernel->adapter(prepared, call) : plan_and_run(prepared, call);
}

}  // namespace tyke::detail
