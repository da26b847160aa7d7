#pragma once

// What exporters write although the standard does not allow it, and that has one sensible meaning. Each habit
// gets a warning, or a refusal if the options are strict. Where it can, the model is changed to the standard
// spelling of that meaning, so that no pass or kernel meets the habit.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tyke/core/joined_shape.hpp"
#include "tyke/graph/model.hpp"
#include "tyke/graph/resolve/validate.hpp"

namespace tyke::detail {

/// Reports, once, what the loader has already mended.
inline Status report_mended(Model& model, const ResolveOptions& options) {
  for (const Status& fault : model.mended) TYKE_TRY(beyond_the_spec(fault, options));
  model.mended.clear();
  return {};
}

/// Whether every node of a domain is an operator of this opset, with attributes that it allows.
inline bool fits_opset(const std::vector<Graph*>& graphs, std::string_view domain, int opset) {
  for (const Graph* graph : graphs) {
    for (const Node* node : graph->nodes()) {
      if (node->domain != domain || spec::versions_of(domain, node->op_type).empty()) continue;
      const auto schema = spec::find_schema(domain, node->op_type, opset);
      if (!schema || !check_attributes(*schema, *node).ok()) return false;
    }
  }
  return true;
}

/// Imports each domain that is used without an import, at the newest version that its nodes fit. The default
/// domain is not guessed: many of its operators changed their results but not their attributes.
inline Status import_used_domains(Model& model, const ResolveOptions& options) {
  const std::vector<Graph*> graphs = graphs_in(model.graph);
  for (const Graph* graph : graphs) {
    for (const Node* node : graph->nodes()) {
      const std::string& domain = node->domain;
      if (spec::canonical_domain(domain).empty() || node->opset_is_pinned || node->meta_def ||
          model.opset(domain) != 0 || spec::versions_of(domain, node->op_type).empty())
        continue;
      TYKE_TRY(beyond_the_spec(
          invalid("the model imports no opset of the domain '{}', but uses its {}", domain, node->op_type),
          options));
      int opset = spec::newest_opset(domain);
      while (opset > 0 && !fits_opset(graphs, domain, opset)) --opset;
      model.import_opset(domain, opset > 0 ? opset : spec::newest_opset(domain));
    }
  }
  return {};
}

/// Takes initializers off a subgraph's inputs, the last first, if that leaves as many as the node passes.
/// Before IR version 4 every initializer had to be listed so, and `strict` then does not mind.
inline Status unlist_constants(const Model& model, const Node& node, Graph& subgraph, std::size_t passed,
                               const ResolveOptions& options) {
  if (subgraph.inputs().size() <= passed) return {};
  std::size_t excess = subgraph.inputs().size() - passed;
  std::vector<NodeArg*> kept;
  for (std::size_t i = subgraph.inputs().size(); i-- > 0;) {
    NodeArg* const input = subgraph.inputs()[i];
    if (excess != 0 && input->initializer() != nullptr) {
      --excess;
    } else {
      kept.push_back(input);
    }
  }
  if (excess != 0) return {};
  const Status fault = invalid("its subgraph lists initializers as inputs, as only IR version 3 asks");
  if (model.ir_version >= 4 || !options.strict) TYKE_TRY(beyond_the_spec(node, fault, options));
  std::ranges::reverse(kept);
  subgraph.set_inputs(kept);
  return {};
}

/// The Loop kernel passes the counter and the condition with the shape that the body declares.
inline Status report_loop_lists(const Node& loop, const Graph& body, const ResolveOptions& options) {
  for (const NodeArg* input : body.inputs().first(2)) {
    if (input->shape() == nullptr || input->shape()->size() != 1) continue;
    TYKE_TRY(beyond_the_spec(
        loop, invalid("its body declares '{}' with shape [1], not as a scalar", input->name()), options));
  }
  return {};
}

/// An empty `auto_pad` stands for the default.
inline Status drop_empty_auto_pad(Node& node, const ResolveOptions& options) {
  if (!node.string("auto_pad", "NOTSET").empty()) return {};
  TYKE_TRY(beyond_the_spec(node, invalid("attribute 'auto_pad' is empty, in place of NOTSET"), options));
  node.remove_attribute("auto_pad");
  return {};
}

/// The shape that the model states for a value, with -1 for each open extent.
inline std::optional<Shape> stated_shape(const NodeArg* value) {
  while (value->outer() != nullptr) value = value->outer();
  if (const Node* maker = value->producer(); maker != nullptr && is_op(*maker, OpName::Constant)) {
    if (const Attribute* given = maker->attribute("value")) return given->tensors.front().tensor.shape();
  }
  if (value->shape() == nullptr) return std::nullopt;
  Shape shape;
  for (const Dimension& dimension : *value->shape()) shape.push_back(dimension.extent());
  return shape;
}

/// The Concat kernel leaves out an empty part whose other extents differ. It can be reported only where the
/// model states the shapes.
inline Status report_misshapen_empty_parts(const Node& concat, const ResolveOptions& options) {
  Shape reference;  // the first of the highest rank
  for (const NodeArg* input : concat.inputs()) {
    if (const auto part = stated_shape(input); part && part->rank() > reference.rank()) reference = *part;
  }
  const Result<std::size_t> axis = normalize_axis(concat.integer("axis", 1), reference.rank());
  if (!axis.ok()) return {};
  for (const NodeArg* input : concat.inputs()) {
    const std::optional<Shape> part = stated_shape(input);
    if (!part || !(adds_nothing(*part, reference.rank(), *axis) || reference[*axis] == 0)) continue;
    bool differs = part->rank() != reference.rank();
    for (std::size_t i = 0; i < part->rank() && !differs; ++i)
      differs = i != *axis && (*part)[i] >= 0 && reference[i] >= 0 && (*part)[i] != reference[i];
    if (!differs) continue;
    return beyond_the_spec(
        concat,
        invalid("it joins shapes {} and {}, which fit only if the empty one is left out", reference, *part),
        options);
  }
  return {};
}

}  // namespace tyke::detail
