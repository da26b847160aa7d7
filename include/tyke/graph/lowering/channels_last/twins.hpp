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

#include "tyke/graph/lowering/added_nodes.hpp"

namespace tyke::detail {

/// max(x * scale + shift, 0 if rectified), channel by channel.
struct InputAffine {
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
  InputAffine affine{};

  /// Another value of the same extents.
  Twin like(NodeArg& other) const { return {&other, rank, channels, pixels}; }
  std::vector<NodeArg*> sources() const { return segments.empty() ? std::vector{value} : segments; }
};

/// The twins of one graph's values. The graph itself is edited through the rewriter.
class Twins {
 public:
  explicit Twins(Rewriter& r) : r_(r) {
    for (const NodeArg* input : r.graph.inputs()) {
      if (input->constant() == nullptr) note_pixels(*input, 4);
    }
  }

  Rewriter& rewriter() const { return r_; }

  static ElementType type_of(const NodeArg* value) { return element_type_of_value(value); }
  static bool is_half(ElementType type) {
    return type == ElementType::float16 || type == ElementType::bfloat16;
  }
  static ElementType twin_type(ElementType type) { return is_half(type) ? ElementType::float32 : type; }

  /// Whether a value of this type can be turned into a twin and back.
  bool convertible(ElementType type) const {
    constexpr ElementSet carried{ElementType::float32, ElementType::int8, ElementType::uint8};
    return carried.contains(twin_type(type)) && r_.has_kernel(OpName::Transpose, twin_type(type)) &&
           (!is_half(type) ||
            (r_.has_kernel(OpName::Cast, type) && r_.has_kernel(OpName::Cast, ElementType::float32)));
  }

  /// A guess at the pixels of an image whose extents are open.
  std::size_t usual_pixels() const { return pixels_; }

  /// Null if there is none yet.
  const Twin* find(const NodeArg* value) const {
    const auto found = twins_.find(value);
    return found != twins_.end() ? &found->second : nullptr;
  }
  const Twin* find_computed(const NodeArg* value) const {
    const Twin* const twin = find(value);
    return twin != nullptr && twin->computed ? twin : nullptr;
  }

  /// Whether `obtain` can give the value a twin of this rank.
  bool is_obtainable(const NodeArg* value, std::size_t rank) const {
    const Twin* const twin = find(value);
    return twin != nullptr ? twin->rank == rank
                           : r_.facts.shape(value).has_size(rank) && convertible(type_of(value));
  }

  /// The twin of a convertible value that `reader` needs, by a Transpose if there is none yet.
  const Twin& obtain(const Node& reader, NodeArg& value, std::size_t rank, std::size_t channels) {
    if (const Twin* const twin = find(&value)) return *twin;
    note_pixels(value, rank);
    const auto convert = [&](Replacement step) {
      Node& node = add(reader, std::move(step));
      node.channels_last = false;
      return node.output();
    };
    NodeArg* const wide = is_half(type_of(&value)) ? convert(cast_to(&value, ElementType::float32)) : &value;
    return twins_[&value] = {convert(transposition(wide, rank, true)), rank, channels, pixels_, false};
  }

  /// Adds a node for the work of `origin`, with a new output. It goes again if nothing comes to read that.
  Node& add(const Node& origin, Replacement what) {
    if (what.opset == 0 && newest_schema(what.op).standard()) what.opset = lowering_opset;
    Node& node = r_.add_node(std::move(what), origin);
    node.channels_last = true;
    maybe_unread_.push_back(node.output());
    return node;
  }

  /// A new float constant, of rank 1 unless `scalar`. Null after a failure, which `finish` reports.
  NodeArg* constant(const Node& origin, const std::vector<float>& values, bool scalar = false) {
    charge(values.size());
    return constant(origin, Tensor::from<float>(scalar ? Shape{} : Shape{std::ssize(values)}, values));
  }

  /// Any other new constant, likewise.
  NodeArg* constant(const Node& origin, const Result<Tensor>& tensor) {
    if (tensor.ok()) return maybe_unread_.emplace_back(r_.add_constant(*origin.outputs()[0], *tensor));
    status_ = tensor.status();
    return nullptr;
  }

  NodeArg* integers(const Node& origin, const std::vector<std::int64_t>& values) {
    return constant(origin, Tensor::from<std::int64_t>({std::ssize(values)}, values));
  }

  /// Gives a node that `add` made as many results as `origin` has, and says that they are the twins of those.
  void replace_all(Node& origin, Node& added, const Twin& like, std::span<const std::size_t> channels) {
    const std::vector<NodeArg*> originals(origin.outputs().begin(), origin.outputs().end());
    std::vector<NodeArg*> results{added.output()};
    while (results.size() < originals.size())
      results.push_back(maybe_unread_.emplace_back(&r_.graph.new_arg(originals[results.size()]->name())));
    r_.graph.set_node_outputs(added, results);
    for (std::size_t i = 0; i < originals.size(); ++i)
      twins_[originals[i]] = {results[i], like.rank, channels[i], like.pixels};
    replaced_.push_back(&origin);
  }

  /// Says that the node's one output has this twin, so that the node is not needed.
  void replace(Node& node, Twin twin) {
    charge(2 * twin.affine.scale.size());
    if (twin.pixels > 1) pixels_ = twin.pixels;
    twins_[node.output()] = std::move(twin);
    replaced_.push_back(&node);
  }

  /// Makes each replaced node compute its value from the twin, and then removes what nothing reads.
  Status finish() {
    TYKE_TRY(status_);
    std::vector<NodeArg*> replaced_values;
    for (Node* node : replaced_) {
      const std::vector<NodeArg*> values(node->outputs().begin(), node->outputs().end());
      const auto restoration = [&](NodeArg& value) {
        const Twin& twin = *find(replaced_values.emplace_back(&value));
        Replacement restored = transposition(twin.value, twin.rank, false);
        if (!is_half(type_of(&value))) return restored;
        return cast_to(add(*node, std::move(restored)).output(), type_of(&value));
      };
      maybe_unread_.insert(maybe_unread_.end(), node->inputs().begin(), node->inputs().end());
      r_.graph.set_node_inputs(*node, {});  // so that nothing is discarded while twins are still to be read
      r_.become(*node, restoration(*values[0]));
      for (NodeArg* value : std::span(values).subspan(1)) {
        if (value->exists()) r_.add_node(restoration(*value), *value).name = node->name;
      }
    }
    r_.discard(std::move(replaced_values));
    r_.discard(std::move(maybe_unread_));
    return {};
  }

 private:
  static Replacement transposition(NodeArg* x, std::size_t rank, bool to_last) {
    std::vector<std::int64_t> order(rank);
    for (std::size_t axis = 0; axis < rank; ++axis) order[axis] = static_cast<std::int64_t>(axis);
    std::rotate(order.begin() + 1, to_last ? order.begin() + 2 : order.end() - 1, order.end());
    return {OpName::Transpose, {x}, {{"perm", std::move(order)}}, lowering_opset};
  }

  /// Counts lists with a number for each channel against the model's growth. Lowering stops at the limit.
  void charge(std::size_t floats) { r_.growth_left -= std::min(r_.growth_left, floats * sizeof(float)); }

  /// Takes the guess from a declared shape, if it has numbers.
  void note_pixels(const NodeArg& value, std::size_t rank) {
    const SymbolicShape* const shape = value.shape();
    if (shape == nullptr || rank != 4 || shape->size() != rank || !(*shape)[2].is_number() ||
        !(*shape)[3].is_number())
      return;
    constexpr std::int64_t large = 4096;
    pixels_ = static_cast<std::size_t>(std::min((*shape)[2].extent(), large) *
                                       std::min((*shape)[3].extent(), large));
  }

  Rewriter& r_;
  std::unordered_map<const NodeArg*, Twin> twins_;
  std::vector<Node*> replaced_;
  std::vector<NodeArg*> maybe_unread_;
  std::size_t pixels_ = std::size_t{224} * 224;
  Status status_;
};

/// The value's elements if it is a constant of float or a 16-bit float; else none.
inline std::vector<float> constant_floats(const NodeArg* value) {
  const Tensor* const tensor = value != nullptr ? value->constant() : nullptr;
  std::vector<float> values;
  if (tensor == nullptr || Twins::twin_type(tensor->type()) != ElementType::float32) return values;
  values.resize(tensor->size());
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = static_cast<float>(load_number(*tensor, i));
  return values;
}

/// Whether the padded copy of a band is at most a modest size larger than the input that it holds.
inline bool has_modest_window(const Node& node, std::span<const std::int64_t> kernel) {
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
inline Twin windowed_twin(const Node& lowered, const Twin& input, std::size_t channels) {
  std::size_t pixels = input.pixels;
  for (const std::int64_t stride : lowered.integers("strides"))
    pixels /= static_cast<std::size_t>(std::max<std::int64_t>(stride, 1));
  return {lowered.output(), input.rank, channels, pixels};
}

}  // namespace tyke::detail
