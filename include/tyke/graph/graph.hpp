#pragma once

#include <cstddef>
#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "tyke/graph/node.hpp"

namespace tyke {

/// Nodes, and the values between them. Edits keep producers and consumers current; order, types and
/// implicit inputs are current after `resolve`. A `Node` stays at its address until it is removed, and a
/// `NodeArg` for as long as the graph lives, also when the graph is moved.
class Graph {
 public:
  std::string name;
  Annotations annotations;

  Graph() = default;
  [[gnu::cold, gnu::noinline]] Graph(Graph&&) noexcept = default;
  [[gnu::noinline]] Graph& operator=(Graph&&) noexcept = default;
  [[gnu::cold, gnu::noinline]] ~Graph() = default;

  /// Copies subgraphs too, and shares only the tensors' elements. The copy has to be resolved again.
  Graph(const Graph& other) : name(other.name), annotations(other.annotations) {
    for (const auto& source : other.args_) {
      NodeArg& copy = arg(source->name());
      copy.set_type(source->type_);
      copy.inferred_ = source->inferred_;
      copy.annotations = source->annotations;
    }
    for (NodeArg* source : other.inputs_) add_input(arg(source->name()));
    for (NodeArg* source : other.outputs_) add_output(arg(source->name()));
    for (NodeArg* source : other.declared_) declare(arg(source->name()));
    for (NodeArg* source : other.initializers()) set_initializer(arg(source->name()), *source->initializer_);
    for (const auto& source : other.nodes_) {
      if (source) {
        add_copy(*source, same_names(source->inputs()), same_names(source->outputs()));
      } else {
        nodes_.emplace_back();
      }
    }
    order_ = other.order_;
  }
  Graph& operator=(const Graph& other) { return *this = Graph(other); }

  /// The value of this name, made if there is none. The empty name is the omitted argument.
  [[gnu::noinline]] NodeArg& arg(std::string_view value_name) {
    if (NodeArg* found = find_arg(value_name)) return *found;
    NodeArg& made = *args_.emplace_back(std::make_unique<NodeArg>(std::string(value_name)));
    by_name_.emplace(made.name(), &made);
    return made;
  }
  [[gnu::noinline]] NodeArg* find_arg(std::string_view value_name) const {
    const auto found = by_name_.find(value_name);
    return found == by_name_.end() ? nullptr : found->second;
  }

  /// A value with a name that the graph does not have yet, made from `hint`.
  NodeArg& new_arg(std::string_view hint) {
    std::string fresh;
    do {
      fresh = detail::formatted("{}/{}", hint, next_suffix_++);
    } while (find_arg(fresh) != nullptr);
    return arg(fresh);
  }

  /// All inputs, also those that have an initializer.
  std::span<NodeArg* const> inputs() const { return inputs_; }
  std::span<NodeArg* const> outputs() const { return outputs_; }

  NodeArg& add_input(NodeArg& value) {
    value.is_input_ = true;
    return *inputs_.emplace_back(&value);
  }
  NodeArg& add_input(std::string_view value_name, TypeInfo type) {
    arg(value_name).set_type(std::move(type));
    return add_input(arg(value_name));
  }
  NodeArg& add_output(NodeArg& value) {
    value.is_output_ = true;
    return *outputs_.emplace_back(&value);
  }
  NodeArg& add_output(std::string_view value_name) { return add_output(arg(value_name)); }

  void set_inputs(const std::vector<NodeArg*>& values) {
    for (NodeArg* old : std::exchange(inputs_, {})) old->is_input_ = false;
    for (NodeArg* value : values) add_input(*value);
  }
  void set_outputs(const std::vector<NodeArg*>& values) {
    for (NodeArg* old : std::exchange(outputs_, {})) old->is_output_ = false;
    for (NodeArg* value : values) add_output(*value);
  }

  /// The values whose type and shape are saved as the graph's `value_info`.
  std::span<NodeArg* const> declared() const { return declared_; }
  void declare(NodeArg& value) {
    if (!std::exchange(value.is_declared_, true)) declared_.push_back(&value);
  }

  /// In a resolved subgraph, its names for the values that it reads from enclosing graphs, at any depth.
  /// `NodeArg::outer` of each is an implicit input of the node that holds the subgraph.
  std::span<NodeArg* const> captures() const { return captures_; }

  /// The values that have an initializer, in the order in which they were first named.
  [[gnu::noinline]] std::vector<NodeArg*> initializers() const {
    std::vector<NodeArg*> values;
    for (const auto& value : args_) {
      if (value->initializer_) values.push_back(value.get());
    }
    return values;
  }

  /// Unless the value is an input, whose declaration stands, it takes the tensor's type and shape.
  [[gnu::noinline]] NodeArg& set_initializer(NodeArg& value, StoredTensor stored) {
    if (!value.is_input_ || !value.has_type()) {
      value.set_type(TypeInfo::tensor(stored.tensor.type(), symbolic_shape(stored.tensor.shape())));
    }
    value.initializer_ = std::make_shared<StoredTensor>(std::move(stored));
    return value;
  }
  [[gnu::noinline]] NodeArg& set_initializer(NodeArg& value, const Tensor& tensor) {
    return set_initializer(value, StoredTensor{tensor});
  }
  NodeArg& add_initializer(std::string_view value_name, const Tensor& tensor) {
    return set_initializer(arg(value_name), tensor);
  }

  /// Frees the elements, unless a copy of the tensor is held elsewhere.
  void remove_initializer(NodeArg& value) { value.initializer_.reset(); }

  /// In topological order once resolved, with nodes added since then at the end.
  [[gnu::noinline]] std::vector<Node*> nodes() const {
    std::vector<Node*> live;
    for (const NodeIndex index : order_) {
      if (nodes_[index]) live.push_back(nodes_[index].get());
    }
    return live;
  }

  /// Null if it was removed.
  Node* node(NodeIndex index) const { return index < nodes_.size() ? nodes_[index].get() : nullptr; }
  std::size_t node_count() const { return node_count_; }

  /// Greater than every node's index.
  NodeIndex index_limit() const { return nodes_.size(); }

  /// The arguments belong to this graph. A null one is omitted.
  [[gnu::noinline]] Node& add_node(std::string_view op_type, std::span<NodeArg* const> node_inputs,
                                   std::span<NodeArg* const> node_outputs, std::string_view domain = {}) {
    Node& made = *nodes_.emplace_back(std::make_unique<Node>());
    made.index_ = order_.emplace_back(nodes_.size() - 1);
    made.op_type = op_type;
    made.domain = domain;
    ++node_count_;
    set_node_inputs(made, node_inputs);
    set_node_outputs(made, node_outputs);
    return made;
  }

  /// `add_node("Softmax", {"x"}, {"y"}, {{"axis", 1}})`
  Node& add_node(std::string_view op_type, std::initializer_list<std::string_view> input_names,
                 std::initializer_list<std::string_view> output_names, std::vector<Attribute> attributes = {},
                 std::string_view domain = {}) {
    std::vector<NodeArg*> arguments;
    for (const auto names : {input_names, output_names}) {
      for (const std::string_view value_name : names) arguments.push_back(&arg(value_name));
    }
    const std::span all(arguments);
    Node& made = add_node(op_type, all.first(input_names.size()), all.last(output_names.size()), domain);
    made.attributes = std::move(attributes);
    return made;
  }

  /// Adds a node like `source`, which may belong to another graph, with its own copies of the subgraphs.
  [[gnu::noinline]] Node& add_copy(const Node& source, std::span<NodeArg* const> node_inputs,
                                   std::span<NodeArg* const> node_outputs) {
    Node& made = add_node(source.op_type, node_inputs, node_outputs, source.domain);
    made.name = source.name;
    made.overload = source.overload;
    made.origin = source.origin;
    made.channels_last = source.channels_last;
    made.annotations = source.annotations;
    made.opset = source.opset;
    made.opset_is_pinned = source.opset_is_pinned;
    made.schema = source.schema;
    made.meta_def = source.meta_def;
    made.body = source.body;
    for (const Attribute& attribute : source.attributes) {
      made.attributes.push_back(attribute);
      for (auto& subgraph : made.attributes.back().graphs) subgraph = std::make_shared<Graph>(*subgraph);
    }
    return made;
  }

  /// This graph's values with the names of another graph's.
  [[gnu::noinline]] std::vector<NodeArg*> same_names(std::span<NodeArg* const> values) {
    std::vector<NodeArg*> mine;
    for (const NodeArg* value : values) mine.push_back(&arg(value->name()));
    return mine;
  }

  [[gnu::noinline]] void remove_node(Node& target) {
    drop_reads(target, 0);
    set_node_outputs(target, {});
    --node_count_;
    nodes_[target.index_].reset();
  }

  /// Also forgets the node's implicit inputs. `values` must not be the node's own list.
  [[gnu::noinline]] void set_node_inputs(Node& target, std::span<NodeArg* const> values) {
    drop_reads(target, 0);
    target.input_count_ = values.size();
    for (NodeArg* value : values) add_read(target, value != nullptr ? *value : arg({}));
    sorted_ = false;
  }

  /// Replaces one of the inputs that the node has.
  [[gnu::noinline]] void set_node_input(Node& target, std::size_t position, NodeArg& value) {
    unlink(target, position);
    target.reads_[position] = &value;
    link(target, position);
    sorted_ = false;
  }

  /// `values` must not be the node's own list.
  [[gnu::noinline]] void set_node_outputs(Node& target, std::span<NodeArg* const> values) {
    for (NodeArg* old : target.outputs_) {
      if (old->producer_ == &target) old->producer_ = nullptr;
    }
    target.outputs_.clear();
    sorted_ = false;
    for (NodeArg* value : values) {
      NodeArg* output = target.outputs_.emplace_back(value != nullptr ? value : &arg({}));
      if (output->exists()) output->producer_ = &target;
    }
  }

  /// Makes the nodes that have `from` as an input read `to`. Graph outputs and subgraphs keep `from`.
  void replace_uses(NodeArg& from, NodeArg& to) {
    for (std::size_t i = from.uses_.size(); i-- > 0 && &from != &to;) {
      const NodeArg::Use use = from.uses_[i];
      if (use.slot < use.node->input_count_) set_node_input(*use.node, use.slot, to);
    }
  }

 private:
  friend class detail::Linker;

  static void link(Node& target, std::size_t slot) {
    NodeArg& value = *target.reads_[slot];
    target.use_positions_[slot] = value.uses_.size();
    if (!value.exists()) return;
    value.uses_.push_back({&target, slot});
    if (slot >= target.input_count_) ++value.implicit_uses_;
  }

  static void unlink(Node& target, std::size_t slot) {
    NodeArg& value = *target.reads_[slot];
    if (!value.exists()) return;
    const std::size_t position = target.use_positions_[slot];
    const NodeArg::Use moved = value.uses_[position] = value.uses_.back();
    moved.node->use_positions_[moved.slot] = position;
    value.uses_.pop_back();
    if (slot >= target.input_count_) --value.implicit_uses_;
  }

  [[gnu::noinline]] static void add_read(Node& target, NodeArg& value) {
    target.reads_.push_back(&value);
    target.use_positions_.push_back(0);
    link(target, target.reads_.size() - 1);
  }

  [[gnu::noinline]] static void drop_reads(Node& target, std::size_t keep) {
    while (target.reads_.size() > keep) {
      unlink(target, target.reads_.size() - 1);
      target.reads_.pop_back();
      target.use_positions_.pop_back();
    }
  }

  std::vector<std::unique_ptr<NodeArg>> args_;
  std::unordered_map<std::string_view, NodeArg*> by_name_;
  std::vector<std::unique_ptr<Node>> nodes_;
  std::vector<NodeIndex> order_;
  std::vector<NodeArg*> inputs_;
  std::vector<NodeArg*> outputs_;
  std::vector<NodeArg*> declared_;
  std::vector<NodeArg*> captures_;
  std::size_t node_count_ = 0;
  std::size_t next_suffix_ = 0;
  bool sorted_ = false;
};

/// `root` and its subgraphs at any depth, each before those inside it.
inline std::vector<Graph*> graphs_in(Graph& root) {
  std::vector<Graph*> graphs{&root};
  for (std::size_t i = 0; i < graphs.size(); ++i) {
    for (const Node* node : graphs[i]->nodes()) {
      for (Graph* subgraph : node->subgraphs()) graphs.push_back(subgraph);
    }
  }
  return graphs;
}

}  // namespace tyke
