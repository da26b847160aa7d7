#include <algorithm>
#include <set>

#include "layout.hpp"
#include "loops.hpp"
#include "make_plan.hpp"
#include "tracer.hpp"
#include "tyke/registry/builtin.hpp"
#include "tyke/runtime/pipeline.hpp"

namespace tyke::cli::compiler {
namespace {

/// scikit-learn's classifiers end in a map for each row, which would need a heap.
void give_tensors_for_maps(Graph& graph, std::vector<std::string>& notes) {
  std::vector<NodeArg*> outputs(graph.outputs().begin(), graph.outputs().end());
  for (NodeArg*& output : outputs) {
    Node* const node = output->producer();
    if (node == nullptr || node->op_type != "ZipMap" || node->input(0) == nullptr ||
        !output->consumers().empty())
      continue;
    notes.push_back(formatted("output '{}' is the tensor '{}' in place of maps, with a column for each class",
                              output->name(), node->input(0)->name()));
    output = node->input(0);
    graph.remove_node(*node);
  }
  graph.set_outputs(outputs);
}

/// Notes each narrow weight that the model widens as it runs, and that the plan stores as wide.
void note_widened(const Model& given, Tracer& tracer) {
  Model model = given;
  if (!optimize(model, {.passes = {Pass::inline_functions}}).ok()) return;
  for (const Graph* graph : graphs_in(model.graph)) {
    for (const Node* node : graph->nodes()) {
      const Tensor* const weight =
          is_op(*node, {OpName::DequantizeLinear, OpName::Cast}) ? node->input(0)->constant() : nullptr;
      if (weight == nullptr || weight->shape().rank() < 2) continue;
      const ElementType wide = node->output()->value_type().element;
      const auto is_stored_as = [&](ElementType type) {
        return tracer.stored_weights.contains({weight->size(), bits_of(type)});
      };
      if (bits_of(wide) > bits_of(weight->type()) && is_stored_as(wide) && !is_stored_as(weight->type()))
        tracer.plan.notes.push_back(
            formatted("weight '{}' is widened from {} to {}", node->input(0)->name(), weight->type(), wide));
    }
  }
}

Status add_input(Tracer& tracer, const NodeArg& input) {
  if (const Status status = check_type(input); !status.ok())
    return detail::within(formatted("input '{}'", input.name()), status);
  if (input.shape() == nullptr || !std::ranges::all_of(*input.shape(), &Dimension::is_number)) {
    return detail::fail_long(Code::bad_argument,
                             "input '{}' is {}, so its shape is not fixed: pin it with --shape {}=D,D,...",
                             input.name(), to_string(input.type()), input.name());
  }
  Shape shape;
  for (const Dimension& dimension : *input.shape()) shape.push_back(dimension.extent());
  TYKE_ASSIGN(const Tensor zeros, tracer.evaluator().zeros(input.value_type().element, shape));
  const Operand operand =
      tracer.add_buffer(Buffer::Home::input, tracer.plan.inputs.size(), zeros.type(), shape);
  tracer.set(&input, {zeros, operand});
  tracer.plan.inputs.push_back({input.name(), operand});
  return {};
}

/// A result that fills a buffer of the arena is computed straight into the output.
Status add_output(Tracer& tracer, const NodeArg& output) {
  if (const Status status = check_type(output); !status.ok())
    return detail::within(formatted("output '{}'", output.name()), status);
  tracer.start_layer(output.name(), "output");
  const std::size_t position = tracer.plan.outputs.size();
  const Operand result = tracer.operand(&output);
  if (Buffer& buffer = tracer.plan.buffers[result.buffer];
      buffer.home == Buffer::Home::arena && buffer.bytes == result.bytes()) {
    buffer.home = Buffer::Home::output;
    buffer.place = position;
  } else {
    emit_copy(tracer, tracer.add_buffer(Buffer::Home::output, position, result.type, result.shape), result);
  }
  tracer.plan.outputs.push_back({output.name(), result});
  return {};
}

Status trace_model(Model model, const PassContext& context, const SessionOptions& options, Tracer& tracer) {
  detail::Partition partition(tracer.evaluator().kernels);
  TYKE_TRY(detail::prepare_model(model, context, options, partition));
  TYKE_TRY(partition.check_complete(model.graph));
  for (const NodeArg* input : model.graph.inputs()) {
    if (input->initializer() == nullptr) TYKE_TRY(add_input(tracer, *input));
  }
  TYKE_TRY(tracer.trace(model.graph));
  for (const NodeArg* output : model.graph.outputs()) TYKE_TRY(add_output(tracer, *output));
  return {};
}

}  // namespace

Result<Plan> make_plan(Model model, const SessionOptions& options) {
  // A general kernel's scratch is stated for one instruction set, and in a build that dispatches only this
  // one has every kernel.
  TYKE_ASSIGN(const KernelRegistry* const kernels, builtin_kernels_for(isa_name));
  const Evaluator evaluator{*kernels, options.limits, detail::Watchdog(options.limits, options.cancel)};
  std::vector<std::string> notes;
  give_tensors_for_maps(model.graph, notes);

  // Lowering is told that the operators without a loop are not built. One whose loop cannot take some node
  // joins them.
  std::set<std::string, std::less<>> left_out{"ChannelsLastConvInteger", "ChannelsLastNorm",
                                              "ChannelsLastUnfold", "QLinearSoftmax"};
  PassContext context = pass_context(*kernels, options);
  context.has_kernel = [&left_out, is_built = context.has_kernel](std::string_view domain,
                                                                  std::string_view op, ElementType type) {
    return !left_out.contains(op) && is_built(domain, op, type);
  };
  for (;;) {
    Tracer tracer(evaluator);
    tracer.plan.notes = notes;
    const Status status = trace_model(model, context, options, tracer);
    if (!status.ok() && !tracer.refused_lowering.empty() && left_out.insert(tracer.refused_lowering).second) {
      notes.push_back(formatted("{} is not used, because of {}", tracer.refused_lowering, status.message()));
      continue;
    }
    TYKE_TRY(status);
    note_widened(model, tracer);
    lay_out_arena(tracer.plan);
    return std::move(tracer.plan);
  }
}

}  // namespace tyke::cli::compiler
