#include <algorithm>

#include "tracer.hpp"
#include "tyke/compute/convert/convert.hpp"

namespace tyke::cli::compiler {
namespace {

const NodeArg* outermost(const NodeArg* value) {
  while (value != nullptr && value->outer() != nullptr) value = value->outer();
  return value;
}

}  // namespace

Status not_compilable(std::string_view reason) {
  return detail::fail_long(Code::unsupported, "it cannot be compiled: {}", reason);
}

Status check_type(const NodeArg& value) {
  if (value.exists() && value.value_type().container != Container::tensor)
    return not_compilable("sequences, maps and optionals need a heap");
  return value.value_type().element == ElementType::string ? not_compilable("strings need a heap") : Status();
}

const Tensor& Tracer::sample(const NodeArg* value) const {
  static const Tensor omitted;
  value = outermost(value);
  if (const auto found = values_.find(value); found != values_.end()) return found->second.sample;
  return value != nullptr && value->initializer() != nullptr ? value->initializer()->tensor : omitted;
}

Tracer::Traced Tracer::traced(const NodeArg* value) const {
  const auto found = values_.find(outermost(value));
  return found != values_.end() ? found->second : Traced{sample(value)};
}

const Tensor* Tracer::known(const NodeArg* value) const {
  const auto found = values_.find(outermost(value));
  return sample(value).view() && (found == values_.end() || !found->second.place) ? &sample(value) : nullptr;
}

std::vector<float> Tracer::known_floats(const NodeArg* value) const {
  const Tensor* const tensor = known(value);
  std::vector<float> numbers(tensor != nullptr ? tensor->size() : 0);
  if (!numbers.empty())
    detail::convert(tensor->type(), tensor->data(), 0, ElementType::float32, numbers.data(), 0,
                    numbers.size());
  return numbers;
}

std::optional<float> Tracer::known_scalar(const NodeArg* value) const {
  return known(value) != nullptr && known(value)->size() == 1 ? std::optional(known_floats(value).front())
                                                              : std::nullopt;
}

Operand Tracer::operand(const Traced& value) {
  if (value.place) return *value.place;
  note_stored(value.sample);
  return constant(value.sample);
}

Result<Evaluation> Tracer::evaluate(const Node& node) const {
  std::vector<Tensor> inputs;
  for (const NodeArg* input : node.inputs()) inputs.push_back(sample(input));
  return evaluator_->evaluate(node, inputs);
}

Status Tracer::absorb(const Node& node) {
  TYKE_ASSIGN(const Evaluation evaluation, evaluate(node));
  TYKE_TRY(evaluation.outcome);
  set(node.output(), {evaluation.outputs.front()});
  absorbed_.insert(&node);
  return {};
}

/// A large result is computed in each run, since storing it could take far more room than its inputs.
bool Tracer::is_decided(const Node& node, const Evaluation& evaluation) const {
  constexpr std::size_t most_bytes = 65536;
  const auto all_outputs = [&](std::size_t most) {
    return std::ranges::all_of(evaluation.outputs,
                               [=](const Tensor& each) { return !each.view() || each.byte_size() <= most; });
  };
  if (detail::traits_of(node).reads_shape_only || all_outputs(0)) return true;
  return std::ranges::all_of(
             node.inputs(),
             [&](const NodeArg* input) { return !input->exists() || known(input) != nullptr; }) &&
         (all_outputs(most_bytes) || evaluation.shaping_inputs == UINT64_MAX || evaluation.views.front());
}

Status Tracer::translate(const Node& node, const Evaluation& evaluation) {
  const auto is_view = [&](std::size_t i) { return node.output(i) == nullptr || evaluation.views[i]; };
  bool all_views = true;
  for (std::size_t i = 0; i < node.outputs().size(); ++i) all_views = all_views && is_view(i);
  for (std::size_t i = 0; all_views && i < node.outputs().size(); ++i) {
    if (node.output(i) == nullptr) continue;
    Operand view = operand(node.input(evaluation.views[i]->input));
    view.type = type(node.output(i));
    view.shape = shape(node.output(i));
    view.offset += evaluation.views[i]->offset;
    place(node.output(i), view);
  }
  if (all_views) return {};

  const auto is_modest = [&](const NodeArg* value) {
    return !value->exists() || sample(value).byte_size() < (1U << 30);
  };
  if (std::ranges::all_of(node.inputs(), is_modest) && std::ranges::all_of(node.outputs(), is_modest)) {
    for (const auto translator :
         {translate_convolution, translate_product, translate_recurrence, translate_elementwise,
          translate_movement, translate_reduction, translate_trees}) {
      if (translator(*this, node)) return {};
    }
  }
  if (!is_lowered(node)) return translate_in_general(*this, node, evaluation);
  refused_lowering = node.op_type;
  return not_compilable("it has no loop for these operands");
}

Status Tracer::trace(const Node& node) {
  constexpr std::size_t most_steps = 200'000;
  if (plan.steps.size() > most_steps)
    return not_compilable(formatted("the model takes more than {} steps", most_steps));
  for (const auto side : {node.inputs(), node.outputs()}) {
    for (const NodeArg* value : side) TYKE_TRY(check_type(*value));
  }
  start_layer(node.name, node.op_type);
  if (!node.subgraphs().empty()) return translate_control_flow(*this, node);

  TYKE_ASSIGN(const Evaluation evaluation, evaluate(node));
  if (evaluation.is_random) return not_compilable("it draws random numbers");
  for (std::size_t i = 0; i < node.inputs().size(); ++i) {
    const bool shapes = ((evaluation.shaping_inputs >> std::min<std::size_t>(i, 63)) & 1U) != 0;
    if (shapes && node.input(i) != nullptr && known(node.input(i)) == nullptr)
      return not_compilable("the shape of its result depends on the data");
  }
  TYKE_TRY(evaluation.outcome);
  for (std::size_t i = 0; i < node.outputs().size(); ++i) {
    if (node.output(i) != nullptr) set(node.output(i), {evaluation.outputs[i]});
  }
  return is_decided(node, evaluation) ? Status() : translate(node, evaluation);
}

Status Tracer::trace(const Graph& graph) {
  for (const Node* node : graph.nodes()) {
    if (absorbed_.erase(node) != 0) continue;
    if (const Status status = trace(*node); !status.ok()) return detail::within(describe(*node), status);
  }
  return {};
}

}  // namespace tyke::cli::compiler
