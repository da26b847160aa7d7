#include "model_needs.hpp"

#include "fingerprint.hpp"
#include "tyke/registry/builtin.hpp"
#include "tyke/runtime/pipeline.hpp"

namespace tyke::cli {
namespace {

OpName op_name_of(std::string_view domain, std::string_view name) {
  return static_cast<OpName>(detail::spec::versions_of(domain, name).front().op);
}

Selection with_node(const Selection& selection, const Node& node) {
  return selection.with(op_name_of(node.domain, node.op_type), detail::data_types_of(node));
}

/// Visits the nodes that tyke has kernels for, and refuses or skips the others.
Status each_known_node(Model& model, std::vector<std::string>* skipped,
                       FunctionRef<void(const Node&)> visit) {
  detail::MissingKernels unknown;
  for (const Graph* graph : graphs_in(model.graph)) {
    for (const Node* node : graph->nodes()) {
      if (node->schema && detail::is_implemented(node->op_type)) {
        visit(*node);
      } else {
        detail::explain_missing({}, *node, unknown);
      }
    }
  }
  const Status status = unknown.status({});
  if (status.ok() || skipped == nullptr) return status;
  if (std::ranges::find(*skipped, status.message()) == skipped->end())
    skipped->emplace_back(status.message());
  return {};
}

/// Few types with which an operator has this cell. Its own type is not enough if another argument cannot have
/// that one: DequantizeLinear of int8 is built only together with a type for its scale.
ElementSet types_that_build(const Cell& cell) {
  ElementSet types = ElementSet::all();
  const auto drop_if_spare = [&](ElementType type) {
    if (support(Selection(types - ElementSet{type}), cell).built) types = types - ElementSet{type};
  };
  constexpr ElementSet usual{ElementType::float32, ElementType::int8};
  for (const ElementSet group : {types - usual, usual}) {
    for (const ElementType type : group) drop_if_spare(type);
  }
  return types;
}

/// What the sessions' pipelines touched, and what they made.
struct Usage {
  Selection ran;                        ///< While folding, or left in the graph.
  Selection asked;                      ///< Kernels that a pass asked for, whether or not its rewrite lasted.
  std::vector<std::size_t> programs{};  ///< The fingerprint of each model's final graph.
};

/// Follows the pipeline as a build of `built` would run it.
Status trace_usage(const NamedModel& named, const NeedsOptions& options, const Selection& built,
                   Usage& usage) {
  PassContext context = pass_context(builtin_kernels(), options.session);
  context.evaluate = [&, evaluate = context.evaluate](const Node& node,
                                                      std::size_t max_bytes) -> Result<std::vector<Tensor>> {
    if (!node.schema || with_node(built, node) != built)
      return fail(Code::not_built, "its kernel is not selected");
    Result<std::vector<Tensor>> results = evaluate(node, max_bytes);
    if (results.ok()) usage.ran = with_node(usage.ran, node);
    return results;
  };
  context.has_kernel = [&](std::string_view domain, std::string_view op, ElementType type) {
    const auto schema = detail::spec::find_schema(domain, op, detail::spec::newest_opset(domain));
    if (!schema) return false;
    const std::string_view variable = schema->variable(schema->leading_variable()).name();
    const Cell cell{domain, op, schema->since(), variable, type};
    const bool has = support(built, cell).built;
    if (has && !support(usage.asked, cell).built)
      usage.asked = usage.asked.with(op_name_of(domain, op), types_that_build(cell));
    return has;
  };
  context.keep = [&](const Node& node) {
    return !node.schema && !detail::spec::versions_of(node.domain, node.op_type).empty() &&
           built.has(op_name_of(node.domain, node.op_type));
  };
  Model model = named.model;
  detail::Partition partition(builtin_kernels());
  Status status = detail::prepare_model(model, context, options.session, partition);
  if (status.ok())
    status = each_known_node(model, options.skipped,
                             [&](const Node& node) { usage.ran = with_node(usage.ran, node); });
  usage.programs.push_back(fingerprint_of(model.graph));
  return status.ok() ? status : detail::within(named.path, status);
}

Result<Usage> usage_of(std::span<const NamedModel> models, const NeedsOptions& options,
                       const Selection& built, Usage usage) {
  for (const NamedModel& model : models) TYKE_TRY(trace_usage(model, options, built, usage));
  return usage;
}

Selection united(Selection sum, const Selection& added) {
  for (std::size_t i = 0; i < Selection::operator_count; ++i) {
    if (const auto op = static_cast<OpName>(i); added.has(op)) sum = sum.with(op, added.types_of(op));
  }
  return sum;
}

/// The data types that a requirement names, and all those of each data variable about which it says nothing.
ElementSet required_types(detail::spec::Schema schema, const Requirement& requirement) {
  std::vector<std::optional<ElementSet>> named(schema.variable_count());
  const auto name = [&](const detail::spec::ArgumentRow* formal, ElementSet types) {
    if (formal != nullptr) named[formal->variable] = named[formal->variable].value_or(ElementSet()) | types;
  };
  for (const auto& [position, types] : requirement.inputs) name(schema.input(position), types);
  for (const auto& [position, types] : requirement.outputs) name(schema.output(position), types);
  ElementSet all;
  for (std::size_t i = 0; i < named.size(); ++i) {
    if (schema.variable(i).role() != detail::spec::Role::data) continue;
    all = all | (named[i] && !requirement.all_types ? *named[i] : schema.variable(i).supported_anywhere());
  }
  return all;
}

}  // namespace

Status add_spelt_operators(const NamedModel& named, const NeedsOptions& options, Requirements& requirements) {
  const auto add_types = [](std::span<NodeArg* const> values, std::map<std::size_t, ElementSet>& types) {
    for (std::size_t i = 0; i < values.size(); ++i) {
      const ValueType type = values[i]->value_type();
      if (values[i]->exists() && type.known()) types[i] = types[i] | ElementSet{type.element};
    }
  };
  Model model = named.model;
  Status status = optimize(model, {.passes = {Pass::inline_functions}}).status();
  if (status.ok()) {
    status = each_known_node(model, options.skipped, [&](const Node& node) {
      Requirement& requirement = requirements[{node.domain, node.op_type}];
      requirement.opsets.insert(node.opset);
      add_types(node.inputs(), requirement.inputs);
      add_types(node.outputs(), requirement.outputs);
    });
  }
  return status.ok() ? status : detail::within(named.path, status);
}

Result<Selection> select_for_sessions(std::span<const NamedModel> models, const NeedsOptions& options,
                                      Selection base) {
  TYKE_ASSIGN(const Usage in_full, usage_of(models, options, Selection(tyke::Profile::full), {base, {}}));
  const auto suffices = [&](const Selection& selection) {
    const Result<Usage> usage = usage_of(models, options, selection, {selection, {}});
    return usage.ok() && usage->programs == in_full.programs;
  };
  if (suffices(in_full.ran)) return in_full.ran;
  // Some rewrite on the way depends on a kernel that is not in the end result. With all that the passes asked
  // for, they decide as in the full build. Each of those that turns out to make no difference is dropped
  // again.
  Selection selection = united(in_full.ran, in_full.asked);
  for (std::size_t i = 0; i < Selection::operator_count; ++i) {
    const auto op = static_cast<OpName>(i);
    for (const ElementType type : in_full.asked.types_of(op) - in_full.ran.types_of(op)) {
      Selection smaller = selection.without(op, {type});
      if (smaller.types_of(op).empty() && !in_full.ran.has(op)) smaller = smaller.without(op);
      if (suffices(smaller)) selection = smaller;
    }
  }
  return selection;
}

Selection selection_of(const Requirements& requirements) {
  Selection selection;
  for (const auto& [op, requirement] : requirements) {
    for (const int opset : requirement.opsets) {
      if (const auto schema = detail::spec::find_schema(op.first, op.second, opset)) {
        selection = selection.with(op_name_of(op.first, op.second), required_types(*schema, requirement));
      }
    }
  }
  return selection;
}

}  // namespace tyke::cli
