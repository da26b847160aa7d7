// Shape folding where it depends on the build or on a subgraph. The rules are tested from Python.

#include <doctest/doctest.h>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "tyke/graph/optimize.hpp"

namespace {

using namespace tyke;

/// x is [b, s, 4]. "b", "s" and "rows" hold b, s and their product as lists of one.
Model model_with_extents() {
  Model model;
  model.import_opset("", 17);
  Graph& graph = model.graph;
  graph.add_input("x", TypeInfo::tensor(ElementType::float32, SymbolicShape{"b", "s", 4}));
  graph.add_initializer("four", *Tensor::from<int64>({1}, {4}));
  graph.add_initializer("rest", *Tensor::from<int64>({1}, {-1}));
  graph.add_node("Shape", {"x"}, {"b"}, {{"end", 1}});
  graph.add_node("Shape", {"x"}, {"s"}, {{"start", 1}, {"end", 2}});
  graph.add_node("Mul", {"b", "s"}, {"rows"});
  graph.add_output("y");
  return model;
}

/// The operators that are left, in order, in a build that has only `built`. An empty list stands for all.
std::string operators_left(Model model, const std::vector<std::string_view>& built = {}) {
  PassContext context;
  context.has_kernel = [&](std::string_view, std::string_view op, ElementType) {
    return built.empty() || std::ranges::count(built, op) != 0;
  };
  REQUIRE(optimize(model, context).ok());
  std::vector<std::string> names;
  for (const Graph* graph : graphs_in(model.graph)) {
    for (const Node* node : graph->nodes()) names.push_back(node->op_type);
  }
  std::ranges::sort(names);
  std::string list;
  for (const std::string& name : names) list += (list.empty() ? "" : " ") + name;
  return list;
}

TEST_CASE("a target that may hold a 0 is folded only in a build that cannot compute it") {
  const auto make = [] {
    Model model = model_with_extents();
    model.graph.add_node("Concat", {"rows", "rest"}, {"target"}, {{"axis", 0}});
    model.graph.add_node("Reshape", {"x", "target"}, {"y"});
    return model;
  };
  CHECK(operators_left(make()) == "Concat Mul Reshape Shape Shape");
  CHECK(operators_left(make(), {"Concat", "Mul", "Reshape", "Shape"}) == "Concat Mul Reshape Shape Shape");
  CHECK(operators_left(make(), {"Reshape"}) == "Reshape");
  CHECK(operators_left(make(), {"Concat", "Reshape", "Shape"}) == "Reshape");
}

TEST_CASE("an extent cancels in a quotient only in a build that cannot divide") {
  const auto make = [] {
    Model model = model_with_extents();
    model.graph.add_node("Div", {"b", "b"}, {"y"});
    return model;
  };
  CHECK(operators_left(make()) == "Div Shape");
  CHECK(operators_left(make(), {"Shape"}).empty());
}

TEST_CASE("the Reshapes around a Gemm go if no extent can be copied, or if the build needs that") {
  const auto make = [](bool is_proved) {
    Model model = model_with_extents();
    Graph& graph = model.graph;
    graph.add_input("w", TypeInfo::tensor(ElementType::float32, SymbolicShape{4, 4}));
    graph.add_node("Concat", {"rest", "s", "four"}, {"same"}, {{"axis", 0}});
    graph.add_node("Reshape", {"x", "same"}, {"proved"});  // it fails if s is 0
    graph.add_node("Shape", {is_proved ? "proved" : "x"}, {"target"});
    graph.add_node("Flatten", {"x"}, {"flat"}, {{"axis", 2}});
    graph.add_node("Gemm", {"flat", "w"}, {"product"});
    graph.add_node("Reshape", {"product", "target"}, {"stack"});
    graph.add_node("Relu", {"stack"}, {"y"});
    return model;
  };
  CHECK(operators_left(make(true)) == "FusedMatMul");
  CHECK(operators_left(make(false)) == "Flatten Gemm Relu Reshape Shape");
  CHECK(operators_left(make(false), {"FusedMatMul"}) == "FusedMatMul");
  CHECK(operators_left(make(false), {"FusedMatMul", "Reshape", "Shape"}) == "FusedMatMul");
}

TEST_CASE("a build without shape arithmetic still reshapes what was joined to a cache") {
  const auto make = [] {
    Model model = model_with_extents();
    Graph& graph = model.graph;
    graph.add_input("past", TypeInfo::tensor(ElementType::float32, SymbolicShape{"b", "p", 4}));
    graph.add_node("Concat", {"past", "x"}, {"all"}, {{"axis", 1}});
    graph.add_node("Shape", {"all"}, {"length"}, {{"start", 1}, {"end", 2}});
    graph.add_initializer("heads", *Tensor::from<int64>({2}, {2, 2}));
    graph.add_node("Concat", {"b", "length", "heads"}, {"target"}, {{"axis", 0}});
    graph.add_node("Reshape", {"all", "target"}, {"y"});
    return model;
  };
  CHECK(operators_left(make()) == "Concat Concat Reshape Shape Shape");
  CHECK(operators_left(make(), {"Concat", "Reshape"}) == "Concat Reshape");
}

TEST_CASE("what one branch proves about an extent does not hold in the other") {
  const auto branch = [](bool proves) {
    auto graph = std::make_shared<Graph>();
    graph->add_node("Concat", {"b", "s", "rest"}, {"same"}, {{"axis", 0}});
    graph->add_node("Reshape", {"x", "same"}, {"proved"});
    graph->add_node("Concat", {"rows", "rest"}, {"target"}, {{"axis", 0}});
    graph->add_node("Reshape", {proves ? "proved" : "x", "target"}, {"flat"});
    graph->add_output("flat");
    return graph;
  };
  for (const bool first_proves : {true, false}) {
    Model model = model_with_extents();
    model.graph.add_input("go", TypeInfo::tensor(ElementType::boolean, SymbolicShape{}));
    model.graph.add_node("If", {"go"}, {"y"},
                         {{"then_branch", branch(first_proves)}, {"else_branch", branch(!first_proves)}});
    CHECK(operators_left(std::move(model)) == "Concat If Mul Reshape Reshape Shape Shape");
  }
}

}  // namespace
