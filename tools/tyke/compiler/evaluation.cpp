#include <algorithm>
#include <memory>

#include "../values/elements.hpp"
#include "evaluation.hpp"
#include "tyke/graph/fused_functions.hpp"
#include "tyke/runtime/bind_step.hpp"
#include "tyke/runtime/kernel_lookup.hpp"
#include "tyke/runtime/step_host.hpp"

namespace tyke::cli::compiler {
namespace {

class PackedWeights final : public detail::Keeper {
 public:
  Result<void*> allocate(std::size_t bytes) override {
    TYKE_ASSIGN(blocks_.emplace_back(), detail::allocate_bytes(bytes));
    return blocks_.back().get();
  }
  void release_constant(std::size_t /*input*/) override {}

 private:
  std::vector<std::shared_ptr<void>> blocks_;
};

std::optional<Evaluation::View> view_among(const Tensor& output, std::span<const Tensor> inputs) {
  const auto address = [](const Tensor& tensor) { return reinterpret_cast<std::uintptr_t>(tensor.data()); };
  for (std::size_t i = 0; i < inputs.size() && !output.owner(); ++i) {
    const std::size_t offset = address(output) - address(inputs[i]);
    if (inputs[i].view() && offset < inputs[i].byte_size()) return Evaluation::View{i, offset};
  }
  return std::nullopt;
}

}  // namespace

bool is_lowered(const Node& node) { return node.domain == "tyke" && !detail::is_portable_fusion(node); }

Result<Tensor> Evaluator::zeros(ElementType type, const Shape& shape) const {
  TYKE_ASSIGN(const std::size_t count, detail::checked_count(shape));
  if (detail::byte_size(type, count) > limits.memory)
    return fail(Code::run_failed, "{}{} passes the memory limit of {} bytes", type, shape, limits.memory);
  return blank_tensor(type, shape);
}

Result<Evaluation> Evaluator::evaluate(const Node& node, std::span<const Tensor> inputs) const {
  TYKE_TRY(watchdog.check());
  const detail::Registration* const kernel = detail::find_kernel(kernels, node);
  if (kernel == nullptr) return fail(Code::not_built, "its kernel is not built");
  TYKE_ASSIGN(detail::Step step, detail::make_step(node));
  detail::Program program;
  program.initial.emplace_back();
  const auto add_slot = [&](const NodeArg* value, const Value& held) {
    if (!value->exists()) return detail::omitted_slot;
    program.initial.push_back(held);
    return static_cast<detail::Slot>(program.initial.size() - 1);
  };
  // Inputs are borrowed, so that even a small slice of one stays a view.
  for (std::size_t i = 0; i < inputs.size(); ++i)
    step.inputs.push_back(add_slot(node.inputs()[i], Tensor(inputs[i].view())));
  for (const NodeArg* output : node.outputs()) step.outputs.push_back(add_slot(output, {}));
  program.view_count = step.inputs.size() + step.outputs.size();
  PackedWeights packed;
  TYKE_TRY(detail::bind_kernel(step, *kernel, is_lowered(node) ? &packed : nullptr, nullptr));

  Evaluation result;
  result.is_random = !kernel->def.deterministic();
  result.needs_heap = step.kernel.kernel->destroy != nullptr;
  detail::RunState state(program, limits, nullptr, false);
  state.watchdog = watchdog;
  state.observer = [&](const detail::Step& /*step*/, const detail::Call& call, const Status& /*outcome*/) {
    result.shaping_inputs = call.shaped_while_running ? UINT64_MAX : call.inputs_read_to_plan;
    result.scratch_bytes = call.scratch->peak();
    return Status();
  };
  const detail::FloatModeScope mode(detail::FloatMode::exact());
  result.outcome = detail::StepHost(state, step).run(state.views.data());
  for (const detail::Slot slot : step.outputs) {
    const Tensor output = slot != detail::omitted_slot ? state.values[slot].tensor() : Tensor();
    const auto& view = result.views.emplace_back(view_among(output, inputs));
    result.outputs.push_back(view ? Tensor(output.view(), inputs[view->input].owner()) : output);
  }
  return result;
}

}  // namespace tyke::cli::compiler
