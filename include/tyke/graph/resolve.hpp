#pragma once

#include <cstddef>
#include <span>

#include "tyke/graph/model.hpp"
#include "tyke/graph/resolve/exporter_habits.hpp"
#include "tyke/graph/resolve/link.hpp"
#include "tyke/graph/resolve/type_rules.hpp"
#include "tyke/graph/resolve/validate.hpp"
#include "tyke/graph/resolve_options.hpp"

namespace tyke {
namespace detail {

/// Finds each node's schema, checks the node against it and gives its outputs their types.
class TypeResolver {
 public:
  TypeResolver(const Model& model, const ResolveOptions& options) : model_(model), options_(options) {}

  /// The graph must be linked.
  Status resolve(Graph& graph) const {
    for (NodeArg* captured : graph.captures())
      TYKE_TRY(captured->infer_type(captured->outer()->value_type()));
    for (NodeArg* input : graph.inputs()) {
      if (const StoredTensor* stored = input->initializer())
        TYKE_TRY(input->infer_type({stored->tensor.type()}));
    }
    for (Node* node : graph.nodes()) {
      if (const Status status = resolve(*node); !status.ok()) return within(describe(*node), status);
    }
    return {};
  }

  /// The node's inputs must have their types.
  Status resolve(Node& node) const {
    TYKE_TRY(find_schema(node));
    if (!node.schema) {
      for (Graph* subgraph : node.subgraphs()) TYKE_TRY(resolve(*subgraph));
      const auto& infer = node.meta_def ? node.meta_def->infer : options_.infer_custom;
      return infer ? infer(node) : Status();
    }
    const spec::Schema schema = *node.schema;
    TYKE_TRY(check_arguments(schema, node.inputs(), false));
    TYKE_TRY(check_arguments(schema, node.outputs(), true));
    TYKE_TRY(check_attributes(schema, node));
    TYKE_TRY(drop_empty_auto_pad(node, options_));
    if (is_op(node, OpName::Concat)) TYKE_TRY(report_misshapen_empty_parts(node, options_));
    TypeBindings bindings(node, schema, options_);
    for (std::size_t i = 0; i < node.inputs().size(); ++i)
      TYKE_TRY(bindings.bind(*schema.input(i), *node.inputs()[i]));
    TYKE_TRY(check_related_types(node));

    const bool has_body = node.attribute("body") != nullptr || is_op(node, OpName::If);
    TYKE_TRY(has_body ? infer_from_bodies(node) : infer_outputs(node, schema, bindings));
    for (std::size_t i = 0; i < node.outputs().size(); ++i) {
      TYKE_TRY(bindings.bind(*schema.output(i), *node.outputs()[i]));
    }
    return {};
  }

 private:
  Status find_schema(Node& node) const {
    if (node.domain == "ai.onnx") node.domain.clear();
    if (!node.opset_is_pinned) node.opset = model_.opset(node.domain);
    node.schema.reset();
    if (node.op_type.empty()) return invalid("it names no operator");
    if (node.meta_def) return {};
    const std::span<const spec::SchemaRow> versions = spec::versions_of(node.domain, node.op_type);
    const bool standard_domain = node.domain.empty() || node.domain.starts_with("ai.onnx.");
    const int newest = spec::newest_opset(node.domain);
    if (newest != 0 && node.opset > newest && (standard_domain || !versions.empty())) {
      if (!options_.allow_newer_opset) {
        return fail_long(Code::unsupported,
                         "opset {} is newer than {}, the newest that tyke knows. To run it as {}, set "
                         "allow_newer_opset (--allow-newer-opset)",
                         node.opset, newest, newest);
      }
      node.opset = newest;
    }
    if (versions.empty()) return {};
    if (node.opset <= 0) return invalid("the model imports no opset of its domain");
    node.schema = spec::find_schema(node.domain, node.op_type, node.opset);
    if (!node.schema) return invalid("the operator exists only since opset {}", versions.front().since);
    if (node.schema->standard() || !standard_domain) return {};
    return beyond_the_spec(node, invalid("the standard has no such operator at this opset"), options_);
  }

  Status infer_outputs(Node& node, spec::Schema schema, const TypeBindings& bindings) const {
    for (Graph* subgraph : node.subgraphs()) TYKE_TRY(resolve(*subgraph));
    for (std::size_t i = 0; i < node.outputs().size(); ++i) {
      const spec::ArgumentRow& formal = *schema.output(i);
      ValueType type = bindings.type(formal);
      if (!bindings.mentioned(formal)) {
        const bool named =
            type_attribute(node) != nullptr && schema.variable(formal.variable).role() != spec::Role::fixed;
        type = named ? ValueType{} : bindings.only_type(formal);
        if (!type.known()) {
          TYKE_ASSIGN(type, free_output_type(node, i));
        }
      }
      TYKE_TRY(node.outputs()[i]->infer_type(narrowed_as_declared(node, *node.outputs()[i], type)));
    }
    return {};
  }

  /// An optional and its content may stand for each other where a value enters or leaves a subgraph.
  static bool interchangeable(ValueType a, ValueType b) {
    const auto content = [](Container container) {
      if (container == Container::optional_tensor) return Container::tensor;
      return container == Container::optional_sequence ? Container::sequence : container;
    };
    return !a.known() || !b.known() ||
           (a.element == b.element && content(a.container) == content(b.container));
  }

  static Status expect_count(const char* side, std::size_t actual, std::size_t expected) {
    if (actual == expected) return {};
    return invalid("its subgraph has {} {}, but must have {}", actual, side, expected);
  }

  static Status expect_type(const NodeArg& value, ValueType expected) {
    if (interchangeable(value.value_type(), expected)) return {};
    return fail_long(Code::invalid_model, "its subgraph's output '{}' is {}, but must be {}", value.name(),
                     value.value_type(), expected);
  }

  Status infer_from_branches(Node& node) const {
    const std::vector<Graph*> branches = node.subgraphs();
    for (Graph* branch : branches) {
      TYKE_TRY(unlist_constants(model_, node, *branch, 0, options_));
      TYKE_TRY(expect_count("inputs", branch->inputs().size(), 0));
      TYKE_TRY(expect_count("outputs", branch->outputs().size(), node.outputs().size()));
      TYKE_TRY(resolve(*branch));
    }
    for (std::size_t i = 0; i < node.outputs().size(); ++i) {
      const ValueType first = branches[0]->outputs()[i]->value_type();
      const ValueType second = branches[1]->outputs()[i]->value_type();
      TYKE_TRY(expect_type(*branches[1]->outputs()[i], first));
      TYKE_TRY(
          pass_on(first.known() && first.container >= second.container ? first : second, *node.outputs()[i]));
    }
    return {};
  }

  static Status pass_on(ValueType type, NodeArg& value) {
    return value.value_type().known() && interchangeable(value.value_type(), type) ? Status()
                                                                                   : value.infer_type(type);
  }

  /// If, Loop, Scan and SequenceMap.
  Status infer_from_bodies(Node& node) const {
    if (is_op(node, OpName::If)) return infer_from_branches(node);
    Graph& body = *node.attribute("body")->graphs.front();
    const bool loop = is_op(node, OpName::Loop);
    const bool map = is_op(node, OpName::SequenceMap);
    const std::size_t skipped =
        is_op(node, OpName::Scan) && node.since_version() < 9 ? 1 : 0;  // sequence_lens
    const std::size_t inputs = std::max<std::size_t>(node.inputs().size() - skipped, loop ? 2 : 0);
    const std::size_t first_output = loop ? 1 : 0;  // after the condition
    const std::size_t first_state = loop ? 2 : 0;
    std::size_t states = loop ? inputs - 2 : 0;
    if (!loop && !map) {
      const std::int64_t scanned = node.integer("num_scan_inputs", 0);
      if (scanned < 1 || static_cast<std::uint64_t>(scanned) > inputs) {
        return invalid("attribute 'num_scan_inputs' is {}, but there are {} inputs", scanned, inputs);
      }
      states = inputs - static_cast<std::size_t>(scanned);
    }
    if (node.outputs().size() < states) return invalid("it carries {} values, but has fewer outputs", states);
    TYKE_TRY(unlist_constants(model_, node, body, inputs, options_));
    TYKE_TRY(expect_count("inputs", body.inputs().size(), inputs));
    if (loop) TYKE_TRY(report_loop_lists(node, body, options_));
    TYKE_TRY(expect_count("outputs", body.outputs().size(), first_output + node.outputs().size()));

    for (std::size_t i = 0; i < inputs; ++i) {
      ValueType type = input_type(node, i + skipped);
      if (i < first_state) type = {i == 0 ? ElementType::int64 : ElementType::boolean};
      if (map) type.container = Container::tensor;
      TYKE_TRY(pass_on(type, *body.inputs()[i]));
    }
    TYKE_TRY(resolve(body));
    if (loop) TYKE_TRY(expect_type(*body.outputs()[0], {ElementType::boolean}));
    for (std::size_t i = 0; i < node.outputs().size(); ++i) {
      const NodeArg& result = *body.outputs()[first_output + i];
      ValueType type = result.value_type();
      TYKE_TRY(expect_type(
          result, i < states ? body.inputs()[first_state + i]->value_type() : ValueType{type.element}));
      if (map) type.container = Container::sequence;
      TYKE_TRY(pass_on(type, *node.outputs()[i]));
    }
    return {};
  }

  const Model& model_;
  const ResolveOptions& options_;
};

inline void report_newer_opsets(const Model& model, const ResolveOptions& options) {
  if (!options.allow_newer_opset || !options.log) return;
  for (const Opset& opset : model.opsets) {
    const int newest = spec::newest_opset(opset.domain);
    if (newest == 0 || opset.version <= newest) continue;
    options.log(Severity::warning,
                formatted("opset {} of domain '{}' is read as {}, the newest that tyke knows", opset.version,
                          opset.domain, newest));
  }
}

}  // namespace detail

/// Sorts each graph of the model, rejects cycles and names that are duplicate or undefined, checks each node
/// against the spec and infers each value's type. Sparse tensors become dense.
///
/// A node whose operator the spec table lacks, such as a call of a function that is not inlined, is no
/// failure. It has no `schema`, and what depends on it has only the types that the model declares.
inline Status resolve(Model& model, const ResolveOptions& options = {}) {
  TYKE_TRY(detail::Linker(options, model.ir_version >= 4).link_root(model.graph));
  TYKE_TRY(detail::report_mended(model, options));
  detail::report_newer_opsets(model, options);
  TYKE_TRY(detail::import_used_domains(model, options));
  return detail::TypeResolver(model, options).resolve(model.graph);
}

}  // namespace tyke
