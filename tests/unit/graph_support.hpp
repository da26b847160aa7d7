#pragma once

// A small graph for the tests of editing, fusing and saving.

#include <doctest/doctest.h>

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "tyke/graph/fuse.hpp"

namespace tyke::graph_testing {

inline TypeInfo float_type(SymbolicShape shape) {
  return TypeInfo::tensor(ElementType::float32, std::move(shape));
}

/// a = -x; b = Relu(a); c = a * w; y = b + c. The nodes have the indices 0 to 3.
inline Model diamond() {
  Model model;
  model.import_opset("", 21);
  Graph& graph = model.graph;
  graph.add_input("x", float_type({"n"}));
  graph.add_initializer("w", *Tensor::from<float>({1}, {2}));
  graph.add_node("Neg", {"x"}, {"a"});
  graph.add_node("Relu", {"a"}, {"b"});
  graph.add_node("Mul", {"a", "w"}, {"c"});
  graph.add_node("Add", {"b", "c"}, {"y"});
  graph.add_output("y");
  REQUIRE(resolve(model).ok());
  return model;
}

/// Adds an If within an If that gives the named value.
inline Node& add_nested_reader(Model& model, const char* name) {
  const auto choose = [](Graph& graph, const char* result, const Graph& branch) -> Node& {
    graph.add_output(result);
    return graph.add_node(
        "If", {"condition"}, {result},
        {{"then_branch", std::make_shared<Graph>(branch)}, {"else_branch", std::make_shared<Graph>(branch)}});
  };
  Graph inner;
  inner.add_node("Identity", {name}, {"inner"});
  inner.add_output("inner");
  Graph outer;
  choose(outer, "outer", inner);
  model.graph.add_input("condition", TypeInfo::tensor(ElementType::boolean, SymbolicShape{}));
  return choose(model.graph, "chosen", outer);
}

/// With a `MetaDef` named "Part" that has the nodes' whole boundary.
inline IndexedSubGraph part_of(const Model& model, std::vector<NodeIndex> nodes) {
  MetaDef definition{.name = "Part", .domain = "test"};
  REQUIRE(describe_boundary(model.graph, nodes, definition).ok());
  return {std::move(nodes), definition};
}

inline std::string operators_of(const Graph& graph) {
  std::string text;
  for (const Node* node : graph.nodes()) text += (text.empty() ? "" : " ") + node->op_type;
  return text;
}

}  // namespace tyke::graph_testing
