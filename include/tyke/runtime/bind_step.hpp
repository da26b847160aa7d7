#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "tyke/runtime/program.hpp"

namespace tyke::detail {

/// A step that has its node's types and attributes, but no slots or kernel yet.
inline Result<Step> make_step(const Node& node) {
  Step step;
  step.node = &node;
  step.version = node.since_version();
  step.attributes = AttributeViews(node);
  for (const auto side : {node.inputs(), node.outputs()}) {
    for (const NodeArg* value : side) {
      if (!value->exists() || value->value_type().known()) continue;
      return fail_long(Code::invalid_model, "the type of '{}' is neither declared nor follows from the graph",
                       value->name());
    }
  }
  for (const NodeArg* output : node.outputs())
    step.output_types.push_back(output->exists() ? output->value_type() : ValueType());
  return step;
}

/// Makes the kernel's instance for the step's node and lets it prepare. Without a keeper nothing is packed.
inline Status bind_kernel(Step& step, const Registration& found, Keeper* keeper, Executor* executor) {
  AttributeReader reader(step.attributes.views(), step.version);
  if (found.factory) {
    TYKE_ASSIGN(step.function, (*found.factory)(reader));
    return step.function ? reader.finish() : fail(Code::bad_argument, "its factory made no kernel");
  }
  const Kernel& kernel = *found.kernel;
  TYKE_ASSIGN(const std::shared_ptr<void> memory, allocate_bytes(kernel.instance_bytes));
  kernel.construct(memory.get(), reader);
  step.kept.emplace_back(memory.get(), [memory, destroy = kernel.destroy](void* instance) {
    if (destroy != nullptr) destroy(instance);
  });
  TYKE_TRY(reader.finish());

  std::vector<TensorView> views;
  for (const NodeArg* input : step.node->inputs()) {
    const Tensor* const constant = input->constant();
    views.push_back(constant != nullptr ? constant->view() : TensorView{input->value_type().element});
  }
  for (const ValueType type : step.output_types) views.push_back({type.element});
  const std::span<const TensorView> all(views);
  const Preparation preparation{all.first(step.node->inputs().size()), all.last(step.output_types.size()),
                                step.version, keeper, executor};
  TYKE_ASSIGN(step.kernel, prepare_kernel(kernel, memory.get(), preparation));
  return {};
}

}  // namespace tyke::detail
