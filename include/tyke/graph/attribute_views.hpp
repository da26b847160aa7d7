#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "tyke/core/attributes.hpp"
#include "tyke/graph/graph.hpp"

namespace tyke {

/// A resolved node's attributes as kernels read them. The node's attributes must outlive it unchanged.
/// Moving it leaves the views valid.
class AttributeViews {
 public:
  AttributeViews() = default;

  explicit AttributeViews(const Node& node) {
    std::size_t subgraph_count = 0;
    for (const Attribute& attribute : node.attributes) {
      if (!attribute.is_internal()) add(attribute, subgraph_count);
      subgraph_count += attribute.graphs.size();
    }
  }

  std::span<const AttributeView> views() const { return views_; }

 private:
  /// What a view refers to that the attribute does not hold in that form.
  struct Backing {
    std::vector<std::string_view> strings;
    std::vector<Subgraph::Output> outputs;
    std::vector<Subgraph::Output> inputs;
    Subgraph subgraph;
  };

  void add(const Attribute& attribute, std::size_t subgraph_index) {
    AttributeView& view = views_.emplace_back();
    view.name = attribute.name;
    view.kind = attribute.kind == AttributeKind::sparse_tensor ? AttributeKind::tensor : attribute.kind;
    view.floating = attribute.floating;
    view.integer = attribute.integer;
    view.string = attribute.string;
    view.floats = attribute.floats;
    view.integers = attribute.integers;
    if (!attribute.tensors.empty()) view.tensor = &attribute.tensors.front().tensor.view();
    if (!attribute.types.empty()) view.type = attribute.types.front().value_type();
    if (attribute.strings.empty() && attribute.graphs.empty()) return;

    Backing& backing = *backings_.emplace_back(std::make_unique<Backing>());
    for (const std::string& text : attribute.strings) backing.strings.emplace_back(text);
    view.strings = backing.strings;
    if (attribute.graphs.empty()) return;
    const Graph& graph = *attribute.graphs.front();
    declare(graph.outputs(), backing.outputs);
    declare(graph.inputs(), backing.inputs);
    backing.subgraph = {subgraph_index, graph.inputs().size(), backing.outputs, backing.inputs};
    view.graph = &backing.subgraph;
  }

  static void declare(std::span<NodeArg* const> values, std::vector<Subgraph::Output>& declarations) {
    for (const NodeArg* value : values) {
      Subgraph::Output& declared = declarations.emplace_back();
      declared.type = value->value_type();
      if (!value->has_tensor_or_scalar_shape()) continue;
      Shape& shape = declared.shape.emplace();
      for (const Dimension& dimension : *value->shape()) shape.push_back(dimension.extent());
    }
  }

  std::vector<AttributeView> views_;
  std::vector<std::unique_ptr<Backing>> backings_;
};

}  // namespace tyke
