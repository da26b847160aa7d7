#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tyke/graph/attribute.hpp"
#include "tyke/graph/meta_def.hpp"
#include "tyke/graph/node_arg.hpp"
#include "tyke/spec/spec.hpp"

namespace tyke {

/// A node's place in its graph. It never changes, and is not used again after the node is removed.
using NodeIndex = std::size_t;

/// One use of an operator. Its arguments are changed through its `Graph`.
class Node {
 public:
  std::string name;
  std::string op_type;
  std::string domain;    ///< Resolving turns "ai.onnx" into "".
  std::string overload;  ///< Picks among model-local functions of one name.
  std::vector<Attribute> attributes;
  Annotations annotations;

  /// The version of its domain, which resolving takes from the model unless it is pinned.
  int opset = 0;
  bool opset_is_pinned = false;  ///< It came from a function that imports another version.

  /// What it resolved to. Absent for a custom or unknown operator, a function call and a fused node.
  std::optional<detail::spec::Schema> schema;

  /// Set on a node that `fuse` made: its schema, which other nodes may share, and the nodes that it replaced.
  std::shared_ptr<const MetaDef> meta_def;
  std::shared_ptr<const Graph> body;

  /// Not for hosts. If a rewrite made this node, messages name the file's nodes in its place: see
  /// `stand_for`.
  std::string origin;
  /// Not for hosts. Lowering moved the channel axis of this node's computed operands to the end.
  bool channels_last = false;

  NodeIndex index() const { return index_; }

  /// The opset in which the operator's definition last changed, or `opset` if there is no schema.
  int since_version() const { return schema ? schema->since() : opset; }

  /// Never null: an omitted argument is a `NodeArg` that does not exist.
  std::span<NodeArg* const> inputs() const { return {reads_.data(), input_count_}; }
  std::span<NodeArg* const> outputs() const { return outputs_; }

  /// The values of its own graph that its subgraphs read, at any depth. Resolving finds them.
  std::span<NodeArg* const> implicit_inputs() const { return reads().subspan(input_count_); }

  /// The inputs, then the implicit inputs.
  std::span<NodeArg* const> reads() const { return reads_; }

  /// Null if the argument is omitted, by an empty name or by a shorter list.
  NodeArg* input(std::size_t position) const { return present(inputs(), position); }
  NodeArg* output(std::size_t position = 0) const { return present(outputs(), position); }

  /// Whether it resolved to this operator of the table.
  [[gnu::noinline]] bool is(std::string_view op, std::string_view op_domain = {}) const {
    return schema && op_type == op && domain == op_domain;
  }

  /// Null if there is none.
  [[gnu::noinline]] const Attribute* attribute(std::string_view key) const {
    for (const Attribute& candidate : attributes) {
      if (candidate.name == key) return &candidate;
    }
    return nullptr;
  }
  [[gnu::noinline]] std::int64_t integer(std::string_view key, std::int64_t fallback) const {
    const Attribute* found = attribute(key);
    return found != nullptr ? found->integer : fallback;
  }
  [[gnu::noinline]] float floating(std::string_view key, float fallback) const {
    const Attribute* found = attribute(key);
    return found != nullptr ? found->floating : fallback;
  }
  [[gnu::noinline]] std::string_view string(std::string_view key, std::string_view fallback = {}) const {
    const Attribute* found = attribute(key);
    return found != nullptr ? found->string : fallback;
  }
  [[gnu::noinline]] std::span<const std::int64_t> integers(std::string_view key) const {
    const Attribute* found = attribute(key);
    return found != nullptr ? found->integers : std::span<const std::int64_t>();
  }

  /// Adds the attribute, or replaces the one of that name.
  [[gnu::noinline]] void set_attribute(Attribute value) {
    if (const Attribute* old = attribute(value.name)) {
      attributes[static_cast<std::size_t>(old - attributes.data())] = std::move(value);
    } else {
      attributes.push_back(std::move(value));
    }
  }
  /// Not for hosts. Assigning the list would link several kilobytes more.
  [[gnu::noinline]] void copy_attributes(const Node& source) { attributes = std::vector(source.attributes); }
  void remove_attribute(std::string_view key) {
    if (const Attribute* old = attribute(key))
      attributes.erase(attributes.begin() + (old - attributes.data()));
  }

  /// The graphs of its attributes, in the order that `Subgraph::index` counts them.
  [[gnu::noinline]] std::vector<Graph*> subgraphs() const {
    std::vector<Graph*> graphs;
    for (const Attribute& candidate : attributes) {
      for (const std::shared_ptr<Graph>& graph : candidate.graphs) graphs.push_back(graph.get());
    }
    return graphs;
  }

 private:
  friend class Graph;
  friend class detail::Linker;

  static NodeArg* present(std::span<NodeArg* const> arguments, std::size_t position) {
    return position < arguments.size() && arguments[position]->exists() ? arguments[position] : nullptr;
  }

  NodeIndex index_ = 0;
  std::size_t position_ = 0;  // in the graph's order, while that is sorted
  std::size_t input_count_ = 0;
  std::vector<NodeArg*> reads_;
  std::vector<std::size_t> use_positions_;  // in each read value's consumers, so that unlinking is O(1)
  std::vector<NodeArg*> outputs_;
};

/// Names a node in a message: "node 'add_3' (Add, opset 14)".
inline std::string describe(const Node& node) {
  if (!node.origin.empty()) return node.origin;
  const std::string label =
      node.name.empty() ? detail::formatted("{}", node.index()) : detail::formatted("'{}'", node.name);
  return detail::formatted("node {} ({}{}{}, opset {})", label, node.domain, node.domain.empty() ? "" : ".",
                           node.op_type, node.opset);
}

namespace detail {

/// Makes messages about `made` name the nodes whose work it does, from `first` to `last`. Either may be
/// `made` itself, before its operator is changed.
inline void stand_for(Node& made, const Node& first, const Node& last) {
  made.origin = &first == &last ? describe(first) : formatted("{} to {}", describe(first), describe(last));
}

}  // namespace detail

}  // namespace tyke
