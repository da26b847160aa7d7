#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <unordered_set>
#include <vector>

#include "tyke/graph/indexed_sub_graph.hpp"
#include "tyke/graph/resolve.hpp"

namespace tyke {
namespace detail {

/// Some nodes of a graph, in the graph's order.
class Part {
 public:
  static Result<Part> of(const Graph& graph, std::span<const NodeIndex> indices) {
    Part part;
    if (indices.empty()) return fail(Code::bad_argument, "it has no node");
    for (const NodeIndex index : indices) {
      Node* const node = graph.node(index);
      if (node == nullptr) return fail(Code::bad_argument, "the graph has no node {}", index);
      if (!part.members_.insert(node).second)
        return fail(Code::bad_argument, "node {} is listed twice", index);
      part.nodes_.push_back(node);
    }
    const auto earlier = [](const Node* a, const Node* b) {
      return Linker::position(*a) < Linker::position(*b);
    };
    std::make_heap(part.nodes_.begin(), part.nodes_.end(), earlier);
    std::sort_heap(part.nodes_.begin(), part.nodes_.end(), earlier);
    return part;
  }

  std::span<Node* const> nodes() const { return nodes_; }
  bool contains(const Node* node) const { return members_.contains(node); }

  bool is_needed_outside(const NodeArg& value) const {
    return value.is_graph_output() || std::ranges::any_of(value.consumers(), [&](const NodeArg::Use& use) {
             return !contains(use.node);
           });
  }

  /// How many other nodes depend on the part although they come before its last node. A path that leaves
  /// the part and returns to it goes through those, and is a failure.
  Result<std::size_t> count_early_dependents() const {
    const std::size_t last = Linker::position(*nodes_.back());
    std::unordered_set<const void*> seen;
    std::vector<Node*> pending = nodes_;
    while (!pending.empty()) {
      const Node* const node = pending.back();
      pending.pop_back();
      for (const NodeArg* output : node->outputs()) {
        for (const NodeArg::Use& use : output->consumers()) {
          if (contains(use.node) && !contains(node)) {
            return fail_long(Code::bad_argument, "it would make a cycle through {}", describe(*node));
          }
          const bool early = !contains(use.node) && Linker::position(*use.node) < last;
          if (early && seen.insert(use.node).second) pending.push_back(use.node);
        }
      }
    }
    return seen.size();
  }

 private:
  std::vector<Node*> nodes_;
  std::unordered_set<const void*> members_;
};

/// Plans one fusion without changing the graph, and then carries it out.
class Fusion {
 public:
  Fusion(Model& model, Graph& graph, const Part& part, const MetaDef& definition)
      : model_(model), graph_(graph), part_(part), definition_(definition) {}

  Result<Node*> run(SchemaSource source) {
    if (definition_.name.empty() || definition_.since_version < 1) {
      return fail(Code::bad_argument, "its MetaDef needs a name, and a since-version of at least 1");
    }
    TYKE_TRY(make_body());
    TYKE_ASSIGN(const std::size_t early_dependents, part_.count_early_dependents());
    TYKE_TRY(choose_schema(source));
    Graph trial;
    Node& rehearsal = add_node(trial);
    for (NodeArg* value : rehearsal.inputs()) value->set_type(body_->arg(value->name()).type());
    for (NodeArg* value : rehearsal.outputs()) value->set_type(body_->arg(value->name()).type());
    TYKE_TRY(TypeResolver(model_, {}).resolve(rehearsal));

    const std::size_t position = Linker::position(*part_.nodes().back());
    for (Node* node : part_.nodes()) graph_.remove_node(*node);
    Node& fused = add_node(graph_);
    fused.schema = rehearsal.schema;
    fused.opset_is_pinned =
        fused.opset_is_pinned && model_.opset(fused.domain) != 0 && model_.opset(fused.domain) != fused.opset;
    model_.import_opset(fused.domain, fused.opset);
    for (NodeArg* value : fused.outputs()) value->set_type(trial.arg(value->name()).type());
    for (const NodeArg* moved : body_->initializers()) {
      NodeArg& value = graph_.arg(moved->name());
      if (value.consumers().empty() && !value.is_graph_output() && !value.is_graph_input())
        graph_.remove_initializer(value);
    }
    if (is_new_shared_schema_) model_.fused_schemas.push_back(schema_);
    Linker::settle_last(graph_, position);
    if (early_dependents != 0) TYKE_TRY(Linker::sort(graph_));
    return &fused;
  }

 private:
  template <class... Parts>
  static Status refuse(const char* pattern, const Parts&... parts) {
    return fail_long(Code::bad_argument, pattern, parts...);
  }

  /// Copies the part, and checks that the `MetaDef` has all of its boundary.
  Status make_body() {
    Graph& body = *body_;
    body.name = definition_.name;
    for (const std::string& name : definition_.inputs) {
      const NodeArg* const value = graph_.find_arg(name);
      if (name.empty() || value == nullptr || part_.contains(value->producer()) ||
          body.arg(name).is_graph_input()) {
        return refuse("its input '{}' is listed twice, or is no value from outside the part", name);
      }
      body.add_input(name, value->type());
    }
    for (const std::string& name : definition_.constant_initializers) {
      const NodeArg* const value = graph_.find_arg(name);
      if (value == nullptr || value->constant() == nullptr)
        return refuse("'{}' is no constant initializer", name);
      if (!body.arg(name).is_graph_input()) body.add_initializer(name, *value->constant());
    }
    for (const std::string& name : definition_.outputs) {
      const NodeArg* const value = graph_.find_arg(name);
      if (value == nullptr || !part_.contains(value->producer()) || body.arg(name).is_graph_output()) {
        return refuse("its output '{}' is listed twice, or is made by none of its nodes", name);
      }
      body.add_output(name);
    }
    for (const Node* node : part_.nodes()) {
      for (const NodeArg* value : node->reads()) {
        const NodeArg& inside = body.arg(value->name());
        if (value->exists() && !part_.contains(value->producer()) && !inside.is_graph_input() &&
            !inside.initializer()) {
          return refuse("{} reads '{}', which is not among its inputs or constants", describe(*node),
                        value->name());
        }
      }
      for (const NodeArg* value : node->outputs()) {
        body.arg(value->name()).set_type(value->type());
        if (part_.is_needed_outside(*value) && !body.arg(value->name()).is_graph_output()) {
          return refuse("it would hide '{}', which is used outside", value->name());
        }
      }
      body.add_copy(*node, body.same_names(node->inputs()), body.same_names(node->outputs()));
    }
    // An input that no node of the part reads could depend on the part, which no path through it would show.
    TYKE_TRY(Linker({}, true).link_root(body));
    for (const NodeArg* input : body.inputs()) {
      if (input->consumers().empty()) return refuse("none of its nodes reads its input '{}'", input->name());
    }
    return {};
  }

  /// Leaves `schema_` null for an operator of the spec table.
  Status choose_schema(SchemaSource source) {
    const std::string_view domain = spec::canonical_domain(definition_.domain);
    const bool in_table = !spec::versions_of(domain, definition_.name).empty();
    if (in_table && source == SchemaSource::existing) return {};
    for (const auto& shared : model_.fused_schemas) {
      const bool same = spec::canonical_domain(shared->domain) == domain && shared->name == definition_.name;
      if (same && source != SchemaSource::create) schema_ = shared;
    }
    if (schema_) {
      if (schema_->inputs.size() == definition_.inputs.size() &&
          schema_->outputs.size() == definition_.outputs.size())
        return {};
      return refuse("the schema of that name has {} inputs and {} outputs", schema_->inputs.size(),
                    schema_->outputs.size());
    }
    if (source == SchemaSource::existing)
      return refuse("no schema '{}' is registered in domain '{}'", definition_.name, domain);
    if (in_table)
      return refuse("the spec has an operator of that name; choose another, or the schema source `existing`");
    schema_ = std::make_shared<const MetaDef>(definition_);
    is_new_shared_schema_ = source == SchemaSource::reuse_or_create;
    return {};
  }

  Node& add_node(Graph& graph) const {
    Node& node =
        graph.add_node(definition_.name, graph.same_names(body_->inputs()),
                       graph.same_names(body_->outputs()), spec::canonical_domain(definition_.domain));
    node.name = formatted("{}/{}", definition_.name, node.index());
    for (const Attribute& attribute : definition_.attributes) node.attributes.push_back(attribute);
    node.opset = model_.opset(node.domain);
    node.opset_is_pinned = schema_ || node.opset == 0;
    if (node.opset_is_pinned) node.opset = schema_ ? schema_->since_version : definition_.since_version;
    node.meta_def = schema_;
    if (schema_) node.body = body_;
    return node;
  }

  Model& model_;
  Graph& graph_;
  const Part& part_;
  const MetaDef& definition_;
  std::shared_ptr<Graph> body_ = std::make_shared<Graph>();
  std::shared_ptr<const MetaDef> schema_;
  bool is_new_shared_schema_ = false;
};

}  // namespace detail

/// Fills a `MetaDef`'s inputs, outputs and constant initializers from the boundary of some nodes of a
/// resolved graph. The constants are among the inputs.
inline Status describe_boundary(const Graph& graph, std::span<const NodeIndex> nodes, MetaDef& definition) {
  TYKE_ASSIGN(const detail::Part part, detail::Part::of(graph, nodes));
  definition.inputs.clear();
  definition.outputs.clear();
  definition.constant_initializers.clear();
  std::unordered_set<const void*> listed;
  for (const Node* node : part.nodes()) {
    for (const NodeArg* value : node->reads()) {
      if (!value->exists() || part.contains(value->producer()) || !listed.insert(value).second) continue;
      definition.inputs.push_back(value->name());
      if (value->constant() != nullptr) definition.constant_initializers.push_back(value->name());
    }
    for (const NodeArg* value : node->outputs()) {
      if (part.is_needed_outside(*value)) definition.outputs.push_back(value->name());
    }
  }
  return {};
}

/// Replaces a part of `graph`, which is the resolved model's graph or one of its subgraphs, with one node,
/// and gives that. One node with no `MetaDef` stays as it is. The model stays resolved.
///
/// It is refused, with nothing changed, if it would make a cycle or hide a value that is used outside the
/// part.
inline Result<Node*> fuse(Model& model, Graph& graph, const IndexedSubGraph& sub_graph) {
  if (!detail::Linker::is_sorted(graph))
    TYKE_TRY(detail::Linker({}, model.ir_version >= 4).link_root(model.graph));
  const auto attempt = [&]() -> Result<Node*> {
    TYKE_ASSIGN(const detail::Part part, detail::Part::of(graph, sub_graph.nodes));
    if (sub_graph.meta_def)
      return detail::Fusion(model, graph, part, *sub_graph.meta_def).run(sub_graph.schema_source);
    if (part.nodes().size() == 1) return part.nodes().front();
    return fail(Code::bad_argument, "more than one node needs a MetaDef");
  };
  Result<Node*> fused = attempt();
  if (fused.ok()) return fused;
  return detail::within(
      detail::formatted("cannot fuse '{}'", sub_graph.meta_def ? sub_graph.meta_def->name.c_str() : ""),
      fused.status());
}

}  // namespace tyke
