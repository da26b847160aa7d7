#pragma once

// The bookkeeping of lowering to a channels-last layout. Rules only add nodes, which compute twins of the
// graph's values. The nodes that they stand for are removed at the end, so every rule sees the original
// graph.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "tyke/graph/graph.hpp"
#include "tyke/graph/rewrite/rewriter.hpp"

namespace tyke::detail {

/// max(x * scale + shift, 0 if rectified), channel by channel.
struct ChannelAffine {
  std::vector<float> scale;  ///< Empty for x itself.
  std::vector<float> shift;
  bool rectified = false;
};

/// A value with its channels moved last. That of a 16-bit float is a float.
struct Twin {
  NodeArg* value = nullptr;
  std::size_t rank = 0;
  std::size_t channels = 0;  ///< 0 if unknown.
  std::size_t pixels = 0;    ///< In one image; a guess that only steers the choice of algorithm.
  bool computed = true;      ///< False if it is just the original, transposed.

  /// If not empty, the value equals `affine` of these joined, which a convolution can read in its place.
  std::vector<NodeArg*> segments{};
  ChannelAffine affine{};

  /// Another value of the same extents.
  Twin like(NodeArg& other) const { return {&other, rank, channels, pixels}; }
  std::vector<NodeArg*> sources() const { return segments.empty() ? std::vector{value} : segments; }
};

class Twins {
 public:
  /// The opset of the standard operators that lowering adds.
  static constexpr int opset = 21;

  Twins(Graph& graph, const PassContext& context, const ShapeFacts& facts, std::size_t& added_bytes)
      : graph_(graph), context_(context), facts_(facts), added_bytes_(added_bytes) {
    for (const NodeArg* input : graph.inputs()) {
      if (input->constant() == nullptr) note_pixels(*input, 4);
    }
  }

  static ElementType type_of(const NodeArg* value) { return element_type_of_value(value); }
  static bool is_half(ElementType type) {
    return type == ElementType::float16 || type == ElementType::bfloat16;
  }
  static ElementType twin_type(ElementType type) { return is_half(type) ? ElementType::float32 : type; }

  bool kept(const Node& node) const { return !node.schema || (context_.keep && context_.keep(node)); }
  bool built(std::string_view op, ElementType type, std::string_view domain = {}) const {
    return !context_.has_kernel || context_.has_kernel(domain, op, type);
  }

  /// Whether a value of this type can be turned into a twin and back.
  [[gnu::cold]] bool convertible(ElementType type) const {
    constexpr ElementSet carried{ElementType::float32, ElementType::int8, ElementType::uint8};
    return carried.contains(twin_type(type)) && built("Transpose", twin_type(type)) &&
           (!is_half(type) || (built("Cast", type) && built("Cast", ElementType::float32)));
  }

  /// Null if there is none yet.
  [[gnu::cold]] const Twin* find(const NodeArg* value) const {
    const auto found = twins_.find(value);
    return found != twins_.end() ? &found->second : nullptr;
  }
  const Twin* find_computed(const NodeArg* value) const {
    const Twin* const twin = find(value);
    return twin != nullptr && twin->computed ? twin : nullptr;
  }

  /// Whether `obtain` can give the value a twin of this rank.
  [[gnu::cold]] bool is_obtainable(const NodeArg* value, std::size_t rank) const {
    const Twin* const twin = find(value);
    return twin != nullptr ? twin->rank == rank
                           : facts_.shape(value).has_size(rank) && convertible(type_of(value));
  }

  /// Whether the value is known to have at least one channel.
  bool has_channels(const NodeArg* value) const {
    const Extents shape = facts_.shape(value);
    return shape.size() > 1 && shape[1].is_number() && shape[1].factor > 0;
  }

  /// The twin of a convertible value, by a Transpose if there is none yet.
  [[gnu::cold]] const Twin& obtain(NodeArg& value, std::size_t rank, std::size_t channels) {
    if (const Twin* const twin = find(&value)) return *twin;
    note_pixels(value, rank);
    NodeArg& wide =
        is_half(type_of(&value)) ? cast(value, graph_.new_arg(value.name()), ElementType::float32) : value;
    return twins_[&value] = {&transpose(wide, graph_.new_arg(value.name()), rank, true), rank, channels,
                             pixels_, false};
  }

  /// Adds a node for the work of `origin`, with a new output.
  [[gnu::cold]] Node& add(const Node& origin, std::string_view op, const std::vector<NodeArg*>& inputs,
                          std::string_view domain = {}) {
    Node& node = add(op, inputs, graph_.new_arg(origin.outputs()[0]->name()), domain);
    node.name = origin.name;
    return node;
  }

  /// Adds the same operation as `origin` on other inputs.
  [[gnu::cold]] Node& add_like(const Node& origin, const std::vector<NodeArg*>& inputs) {
    Node& node = add(origin, origin.op_type, inputs, origin.domain);
    node.copy_attributes(origin);
    node.opset = origin.opset;
    return node;
  }

  /// A new float constant, of rank 1 unless `scalar`. Null after a failure, which `finish` reports.
  [[gnu::cold]] NodeArg* constant(const Node& origin, const std::vector<float>& values, bool scalar = false) {
    added_bytes_ += values.size() * sizeof(float);
    const Result<Tensor> tensor = Tensor::from<float>(scalar ? Shape{} : Shape{std::ssize(values)}, values);
    if (tensor.ok()) return &graph_.set_initializer(graph_.new_arg(origin.outputs()[0]->name()), *tensor);
    status_ = tensor.status();
    return nullptr;
  }

  /// Says that the node's one output has this twin, so that the node is not needed.
  [[gnu::cold]] void replace(Node& node, Twin twin) {
    added_bytes_ += 2 * twin.affine.scale.size() * sizeof(float);
    if (twin.pixels > 1) pixels_ = twin.pixels;
    twins_[node.output()] = std::move(twin);
    replaced_.push_back(&node);
  }

  /// Lets `finish` remove a node of the original graph if nothing reads its output.
  void spare(Node& node) { removable_.push_back(node.index()); }

  /// Gives the rest of the graph the values that it still reads, and removes what nothing does.
  [[gnu::cold]] Status finish() {
    TYKE_TRY(status_);
    for (Node* node : replaced_) {
      NodeArg& value = *node->output();
      const Twin& twin = *find(&value);
      graph_.remove_node(*node);
      const bool half = is_half(type_of(&value));
      NodeArg& wide = transpose(*twin.value, half ? graph_.new_arg(value.name()) : value, twin.rank, false);
      if (half) cast(wide, value, type_of(&value));
    }
    remove_unread();
    return {};
  }

 private:
  [[gnu::cold]] Node& add(std::string_view op, const std::vector<NodeArg*>& inputs, NodeArg& output,
                          std::string_view domain = {}) {
    NodeArg* const outputs[] = {&output};
    Node& node = graph_.add_node(op, inputs, outputs, domain);
    node.opset = domain.empty() ? opset : 1;
    node.opset_is_pinned = true;
    spare(node);
    return node;
  }

  [[gnu::cold]] NodeArg& cast(NodeArg& from, NodeArg& to, ElementType type) {
    add("Cast", {&from}, to).set_attribute({"to", type});
    return to;
  }

  [[gnu::cold]] NodeArg& transpose(NodeArg& from, NodeArg& to, std::size_t rank, bool to_last) {
    std::vector<std::int64_t> order(rank);
    for (std::size_t axis = 0; axis < rank; ++axis) order[axis] = static_cast<std::int64_t>(axis);
    std::rotate(order.begin() + 1, to_last ? order.begin() + 2 : order.end() - 1, order.end());
    add("Transpose", {&from}, to).set_attribute({"perm", std::move(order)});
    return to;
  }

  /// Takes the guess from a declared shape, if it has numbers.
  [[gnu::cold]] void note_pixels(const NodeArg& value, std::size_t rank) {
    const SymbolicShape* const shape = value.shape();
    if (shape == nullptr || rank != 4 || shape->size() != rank || !(*shape)[2].is_number() ||
        !(*shape)[3].is_number())
      return;
    constexpr std::int64_t large = 4096;
    pixels_ = static_cast<std::size_t>(std::min((*shape)[2].extent(), large) *
                                       std::min((*shape)[3].extent(), large));
  }

  [[gnu::cold]] void remove_unread() {
    std::vector<bool> allowed(graph_.index_limit());
    for (const NodeIndex index : removable_) allowed[index] = true;
    const auto unread = [](const NodeArg& value) {
      return value.consumers().empty() && !value.is_graph_output();
    };
    while (!removable_.empty()) {
      Node* const node = graph_.node(removable_.back());
      removable_.pop_back();
      if (node == nullptr || !unread(*node->output())) continue;
      const std::vector<NodeArg*> inputs(node->inputs().begin(), node->inputs().end());
      graph_.remove_node(*node);
      for (NodeArg* input : inputs) {
        if (input->producer() != nullptr && allowed[input->producer()->index()])
          removable_.push_back(input->producer()->index());
        if (unread(*input) && !input->is_graph_input()) graph_.remove_initializer(*input);
      }
    }
  }

  Graph& graph_;
  const PassContext& context_;
  const ShapeFacts& facts_;
  std::size_t& added_bytes_;  // in lists with a number for each channel
  std::unordered_map<const NodeArg*, Twin> twins_;
  std::vector<Node*> replaced_;
  std::vector<NodeIndex> removable_;
  std::size_t pixels_ = std::size_t{224} * 224;
  Status status_;
};

/// The value's elements if it is a constant of float or a 16-bit float; else none.
[[gnu::cold]] inline std::vector<float> constant_floats(const NodeArg* value) {
  const Tensor* const tensor = value != nullptr ? value->constant() : nullptr;
  std::vector<float> values;
  if (tensor == nullptr || Twins::twin_type(tensor->type()) != ElementType::float32) return values;
  values.resize(tensor->size());
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = static_cast<float>(load_number(*tensor, i));
  return values;
}

/// Whether the padded copy of a band is at most a modest size larger than the input that it holds.
[[gnu::cold]] inline bool has_modest_window(const Node& node, std::span<const std::int64_t> kernel) {
  const auto at = [&node](std::string_view name, std::size_t index, double fallback) {
    return index < node.integers(name).size() ? static_cast<double>(node.integers(name)[index]) : fallback;
  };
  double excess = 1;
  for (std::size_t axis = 0; axis < kernel.size(); ++axis) {
    excess *= static_cast<double>(kernel[axis]) * at("dilations", axis, 1) + at("strides", axis, 1) +
              at("pads", axis, 0) + at("pads", kernel.size() + axis, 0);
  }
  return excess > 0 && excess <= 65536;
}

/// The twin that a convolution or a pool makes from `input`.
[[gnu::cold]] inline Twin windowed_twin(const Node& lowered, const Twin& input, std::size_t channels) {
  std::size_t pixels = input.pixels;
  for (const std::int64_t stride : lowered.integers("strides"))
    pixels /= static_cast<std::size_t>(std::max<std::int64_t>(stride, 1));
  return {lowered.output(), input.rank, channels, pixels};
}

}  // namespace tyke::detail
