#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "tyke/core/log.hpp"
#include "tyke/graph/annotations.hpp"
#include "tyke/graph/stored_tensor.hpp"
#include "tyke/graph/type_info.hpp"

namespace tyke {

class Graph;
class Node;

namespace detail {
class Linker;
}

/// How `NodeArg::update_type_and_shape` treats a disagreement.
struct MergeOptions {
  bool strict = true;           ///< Shapes in conflict fail. Otherwise what both agree on is kept.
  bool override_types = false;  ///< A different element type replaces the old one instead of failing.
  Log log{};
};

/// A named input or output of a node. A graph has one for each name, which knows who makes and reads it.
class NodeArg {
 public:
  /// A place where the value is read. Slots past the node's inputs are its implicit inputs.
  struct Use {
    Node* node;
    std::size_t slot;
  };

  explicit NodeArg(std::string name) : name_(std::move(name)) {}
  NodeArg(std::string name, TypeInfo type) : name_(std::move(name)), type_(std::move(type)) {}

  const std::string& name() const { return name_; }

  /// False for an omitted optional argument, whose name is empty.
  bool exists() const { return !name_.empty(); }

  const TypeInfo& type() const { return type_; }
  bool has_type() const { return type_.kind() != TypeInfo::Kind::unknown; }
  ValueType value_type() const { return type_.value_type(); }

  /// Replaces the type, and the shape too.
  void set_type(TypeInfo type) {
    type_ = std::move(type);
    inferred_ = false;
  }

  /// Null if the rank is unknown. For a sequence, map or optional it is the shape of the tensors inside.
  const SymbolicShape* shape() const { return type_.shape ? &*type_.shape : nullptr; }
  bool has_tensor_or_scalar_shape() const { return type_.shape && type_.layers.empty(); }
  void set_shape(SymbolicShape shape) { type_.shape = std::move(shape); }
  void clear_shape() { type_.shape.reset(); }

  /// Adds what `other` knows. A number wins over a symbol, and a symbol over unknown. A failure changes
  /// nothing.
  Status update_type_and_shape(const TypeInfo& other, const MergeOptions& options = {}) {
    const auto conflict = [&] {
      return detail::fail_long(Code::invalid_model, "'{}' is {}, which conflicts with {}", name_,
                               to_string(type_), to_string(other));
    };
    const bool both_elements =
        type_.element != ElementType::undefined && other.element != ElementType::undefined;
    if (!same_nesting(type_, other)) return conflict();
    if (both_elements && type_.element != other.element && !options.override_types) return conflict();
    if (type_.shape && other.shape && !compatible(*type_.shape, *other.shape)) {
      if (options.strict) return conflict();
      if (options.log) options.log(Severity::warning, conflict().message());
      keep_agreed(*other.shape);
    } else if (other.shape) {
      refine(*other.shape);
    }
    if (other.layers.size() > type_.layers.size()) type_.layers = other.layers;
    if (type_.leaf == TypeInfo::Kind::unknown) {
      type_.leaf = other.leaf;
      type_.opaque = other.opaque;
    }
    if (type_.denotation.empty()) type_.denotation = other.denotation;
    if (other.element != ElementType::undefined) type_.element = other.element;
    return {};
  }
  Status update_type_and_shape(const NodeArg& other, const MergeOptions& options = {}) {
    return update_type_and_shape(other.type_, options);
  }

  /// Records the type that follows from the graph. It must agree with a declared one, and replaces one that
  /// was inferred before.
  Status infer_type(ValueType type) {
    if (!exists() || !type.known() || type == value_type()) return {};
    if (inferred_) type_ = TypeInfo();
    inferred_ = !has_type();
    return update_type_and_shape(TypeInfo(type));
  }

  /// The node of the same graph that makes it, or null.
  Node* producer() const { return producer_; }

  /// In no order. A node that reads it twice is there twice.
  std::span<const Use> consumers() const { return uses_; }

  /// Whether a subgraph of a node reads it.
  bool is_captured() const { return implicit_uses_ != 0; }

  bool is_graph_input() const { return is_input_; }
  bool is_graph_output() const { return is_output_; }

  /// In a resolved subgraph, the enclosing graph's value that this name stands for; else null.
  NodeArg* outer() const { return outer_; }

  /// Null unless it is an initializer of its own graph.
  const StoredTensor* initializer() const { return initializer_.get(); }

  /// The value if it is the same in every run: an initializer, here or in an enclosing graph, that no input
  /// overrides. Before IR version 4 every initializer had to be listed as an input, so there none does.
  const Tensor* constant() const {
    const NodeArg* source = this;
    while (source->outer_ != nullptr) source = source->outer_;
    const bool fixed = source->initializer_ && (!source->is_input_ || source->input_is_nominal_);
    return fixed ? &source->initializer_->tensor : nullptr;
  }

  Annotations annotations;

 private:
  friend class Graph;
  friend class detail::Linker;

  /// A type whose innermost kind is unknown agrees with any that continues it.
  static bool same_nesting(const TypeInfo& a, const TypeInfo& b) {
    const TypeInfo& shorter = a.layers.size() <= b.layers.size() ? a : b;
    for (std::size_t i = 0; i < shorter.layers.size(); ++i) {
      if (a.layers[i].kind != b.layers[i].kind || a.layers[i].key != b.layers[i].key) return false;
    }
    constexpr auto unknown = TypeInfo::Kind::unknown;
    if (a.layers.size() != b.layers.size()) return shorter.leaf == unknown;
    return a.leaf == b.leaf || a.leaf == unknown || b.leaf == unknown;
  }

  static bool compatible(const SymbolicShape& a, const SymbolicShape& b) {
    if (a.size() != b.size()) return false;
    for (std::size_t axis = 0; axis < a.size(); ++axis) {
      if (a[axis].is_number() && b[axis].is_number() && a[axis].number != b[axis].number) return false;
    }
    return true;
  }

  void refine(const SymbolicShape& other) {
    SymbolicShape& shape = type_.shape ? *type_.shape : type_.shape.emplace(other.size());
    for (std::size_t axis = 0; axis < other.size(); ++axis) {
      Dimension& mine = shape[axis];
      if (!mine.is_number() && (other[axis].is_number() || !mine.is_symbol())) {
        mine.number = other[axis].number;
        mine.symbol = other[axis].symbol;
      }
      if (mine.denotation.empty()) mine.denotation = other[axis].denotation;
    }
  }

  void keep_agreed(const SymbolicShape& other) {
    if (!type_.shape || type_.shape->size() != other.size()) return clear_shape();
    for (std::size_t axis = 0; axis < other.size(); ++axis) {
      Dimension& mine = (*type_.shape)[axis];
      if (mine == other[axis]) continue;
      mine.number.reset();
      mine.symbol.clear();
    }
  }

  std::string name_;
  TypeInfo type_;
  std::shared_ptr<StoredTensor> initializer_;
  std::vector<Use> uses_;
  std::size_t implicit_uses_ = 0;
  Node* producer_ = nullptr;
  NodeArg* outer_ = nullptr;
  bool inferred_ = false;
  bool is_input_ = false;
  bool is_output_ = false;
  bool is_declared_ = false;
  bool input_is_nominal_ = false;
};

}  // namespace tyke
