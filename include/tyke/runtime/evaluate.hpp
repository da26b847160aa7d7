#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include "tyke/runtime/bind_step.hpp"
#include "tyke/runtime/kernel_lookup.hpp"
#include "tyke/runtime/step_host.hpp"

namespace tyke::detail {

/// Runs one resolved node whose inputs are constants, for constant folding.
inline Result<std::vector<Tensor>> evaluate(const KernelRegistry& kernels, const Node& node,
                                            const Limits& limits, const Watchdog& watchdog) {
  const Registration* const kernel = find_kernel(kernels, node);
  if (kernel == nullptr) return fail(Code::not_built, "its kernel is not built");
  if (!kernel->def.deterministic() || !node.subgraphs().empty())
    return fail(Code::unsupported, "it is not constant");
  TYKE_ASSIGN(Step step, make_step(node));
  Program program;
  program.initial.emplace_back();
  const auto add_slot = [&](const NodeArg& value, const Tensor* constant) {
    if (!value.exists()) return omitted_slot;
    program.initial.push_back(constant != nullptr ? Value(*constant) : Value());
    return static_cast<Slot>(program.initial.size() - 1);
  };
  for (const NodeArg* input : node.inputs()) {
    if (input->exists() && input->constant() == nullptr) return fail(Code::unsupported, "it is not constant");
    step.inputs.push_back(add_slot(*input, input->constant()));
  }
  for (const NodeArg* output : node.outputs()) step.outputs.push_back(add_slot(*output, nullptr));
  program.view_count = step.inputs.size() + step.outputs.size();
  TYKE_TRY(bind_kernel(step, *kernel, nullptr, nullptr));

  RunState state(program, limits, nullptr, false);
  state.watchdog = watchdog;
  TYKE_TRY(StepHost(state, step).run(state.views.data()));
  std::vector<Tensor> results(step.outputs.size());
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (step.outputs[i] == omitted_slot) continue;
    if (step.output_types[i].container != Container::tensor)
      return fail(Code::unsupported, "it gives no tensor");
    results[i] = state.values[step.outputs[i]].tensor();
    if (results[i].owner() != nullptr) continue;
    TYKE_ASSIGN(results[i], results[i].clone());  // it may view an attribute of the node
  }
  return results;
}

}  // namespace tyke::detail
