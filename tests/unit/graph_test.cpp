// NodeArg, Graph and fusing. The Python tests cover resolving's refusals, inlining and the passes.

#include <doctest/doctest.h>

#include <memory>
#include <string>
#include <vector>

#include "graph_support.hpp"
#include "tyke/graph/attribute_views.hpp"
#include "tyke/graph/fuse.hpp"
#include "tyke/graph/optimize.hpp"

namespace {

using namespace tyke;
using namespace tyke::graph_testing;
constexpr ElementType f32 = ElementType::float32;

TEST_CASE("a NodeArg's type and shape are separate") {
  NodeArg value("x");
  CHECK(value.exists());
  CHECK_FALSE(NodeArg("").exists());
  CHECK_FALSE(value.has_tensor_or_scalar_shape());
  value.set_shape({});
  CHECK(value.has_tensor_or_scalar_shape());
  CHECK_FALSE(value.has_type());
  value.set_shape({2, "n", {}});
  REQUIRE(value.update_type_and_shape(TypeInfo::tensor(f32)).ok());
  CHECK(to_string(value.type()) == "float[2, n, ?]");
  value.clear_shape();
  CHECK(to_string(value.type()) == "float");
}

TEST_CASE("every kind of value is described") {
  for (std::size_t i = 0; i < detail::container_count; ++i) {
    const ValueType type{f32, static_cast<Container>(i)};
    CHECK(TypeInfo(type).value_type() == type);
  }
  const NodeArg nested(
      "x", TypeInfo::sequence(TypeInfo::sequence(TypeInfo::sparse_tensor(f32, SymbolicShape{3}))));
  CHECK(to_string(nested.type()) == "seq(seq(sparse float[3]))");
  CHECK_FALSE(nested.value_type().known());
  CHECK_FALSE(nested.has_tensor_or_scalar_shape());
}

TEST_CASE("merging prefers a number to a symbol, and a symbol to nothing") {
  NodeArg value("x", float_type({"n", {}, 3, "a", "k"}));
  REQUIRE(value.update_type_and_shape(NodeArg("y", float_type({2, "m", "c", {}, "other"}))).ok());
  CHECK(to_string(value.type()) == "float[2, m, 3, a, k]");
}

TEST_CASE("a conflict of shapes") {
  NodeArg value("x", float_type({"n", 3, 4, {}}));
  std::vector<std::string> warnings;
  const MergeOptions lenient{.strict = false,
                             .log = [&](Severity, std::string_view text) { warnings.emplace_back(text); }};
  SUBCASE("fails and changes nothing when strict") {
    CHECK(value
              .update_type_and_shape(TypeInfo::tensor(ElementType::int8, SymbolicShape{1, 3, 5, 6}),
                                     {.override_types = true})
              .code() == Code::invalid_model);
    CHECK(to_string(value.type()) == "float[n, 3, 4, ?]");
  }
  SUBCASE("keeps what both agree on when lenient") {
    REQUIRE(value.update_type_and_shape(float_type({"n", 3, 5, 6}), lenient).ok());
    CHECK(to_string(value.type()) == "float[n, 3, ?, ?]");
    CHECK(warnings.size() == 1);
  }
  SUBCASE("drops a rank that differs when lenient") {
    REQUIRE(value.update_type_and_shape(float_type({3}), lenient).ok());
    CHECK(value.shape() == nullptr);
  }
}

TEST_CASE("another element type needs override_types, and another kind is always an error") {
  NodeArg value("x", float_type({3}));
  CHECK_FALSE(value.update_type_and_shape(TypeInfo::tensor(ElementType::int8), {.strict = false}).ok());
  CHECK_FALSE(
      value.update_type_and_shape(TypeInfo::sequence(float_type({3})), {.override_types = true}).ok());
  REQUIRE(value.update_type_and_shape(TypeInfo::tensor(ElementType::int8), {.override_types = true}).ok());
  CHECK(to_string(value.type()) == "int8[3]");
}

TEST_CASE("edits keep indices, producers and consumers") {
  Model model = diamond();
  Graph& graph = model.graph;
  CHECK(graph.arg("a").consumers().size() == 2);
  graph.replace_uses(graph.arg("b"), graph.arg("a"));
  graph.remove_node(*graph.node(1));
  CHECK(graph.node(1) == nullptr);
  CHECK(graph.arg("b").producer() == nullptr);
  CHECK(graph.arg("a").consumers().size() == 2);

  Node& cast = graph.add_node("Cast", {"x"}, {"wide"}, {{"to", ElementType::float64}});
  graph.set_node_input(*graph.node(0), 0, graph.arg("wide"));
  graph.remove_node(*graph.node(2));
  graph.add_node("Identity", {"a"}, {"c"});
  REQUIRE(resolve(model).ok());
  CHECK(cast.index() == 4);
  CHECK(operators_of(graph) == "Cast Neg Identity Add");
  CHECK(graph.arg("y").value_type().element == ElementType::float64);

  const Graph copy = graph;
  CHECK(copy.node(4)->op_type == "Cast");
  CHECK(copy.find_arg("wide")->producer() == copy.node(4));
}

TEST_CASE("resolving finds what subgraphs read, and shows attributes to kernels") {
  Model model = diamond();
  const Node& choice = add_nested_reader(model, "a");
  REQUIRE(resolve(model).ok());
  REQUIRE(choice.implicit_inputs().size() == 2);
  CHECK(model.graph.arg("a").is_captured());
  const AttributeViews attributes(choice);
  CHECK(attributes.views()[1].graph->index == 1);
  CHECK(attributes.views()[1].graph->outputs[0].type == ValueType{f32});
}

TEST_CASE("a host infers the types of its own operators") {
  Model model = diamond();
  model.graph.node(0)->op_type = "Mine";
  model.graph.arg("a").set_type({});
  const auto infer = [](Node& node) { return node.output()->infer_type({ElementType::int32}); };
  CHECK(resolve(model, {.infer_custom = infer}).message().find("is int32") != std::string_view::npos);
  CHECK_FALSE(model.graph.node(0)->schema);
}

TEST_CASE("a fusion whose kernel is not built is skipped") {
  for (const bool built : {true, false}) {
    Model model = diamond();
    model.graph.node(2)->op_type = "MatMul";
    model.graph.set_node_inputs(*model.graph.node(2),
                                std::vector{&model.graph.arg("a"), &model.graph.arg("w")});
    REQUIRE(optimize(model, {.has_kernel = [&](auto, auto, ElementType) { return built; }}).ok());
    CHECK(operators_of(model.graph) == (built ? "Neg Relu FusedMatMul" : "Neg Relu MatMul Add"));
  }
}

TEST_CASE("fusing replaces the nodes with one") {
  Model model = diamond();
  IndexedSubGraph part = part_of(model, {3, 2});
  part.meta_def->inputs = {"a", "b"};  // which leaves the constant to move inside
  part.meta_def->attributes = {{"level", 2}};
  part.meta_def->infer = [](Node& node) {
    return node.output()->update_type_and_shape(node.input(0)->type());
  };
  model.graph.arg("a").set_shape({7});
  const Result<Node*> fused = fuse(model, model.graph, part);
  REQUIRE(fused.ok());
  CHECK(operators_of(model.graph) == "Neg Relu Part");
  CHECK(operators_of(*(*fused)->body) == "Mul Add");
  CHECK((*fused)->integer("level", 0) == 2);
  CHECK(to_string(model.graph.arg("y").type()) == "float[7]");
  CHECK(model.graph.initializers().empty());
  CHECK((*fused)->body->initializers().size() == 1);
  CHECK(resolve(model).ok());
}

TEST_CASE("fusing leaves the graph sorted") {
  Model model = diamond();
  REQUIRE(fuse(model, model.graph, part_of(model, {0, 2})).ok());
  CHECK(operators_of(model.graph) == "Part Relu Add");
}

TEST_CASE("one node needs no MetaDef") {
  Model model = diamond();
  CHECK(*fuse(model, model.graph, {{1}}) == model.graph.node(1));
}

TEST_CASE("a refused fusion changes nothing") {
  Model model = diamond();
  IndexedSubGraph part = part_of(model, {0, 1, 2});
  const char* cause = "";
  SUBCASE("no MetaDef") { part.meta_def.reset(), cause = "needs a MetaDef"; }
  SUBCASE("no such node") { part.nodes.push_back(9), cause = "no node 9"; }
  SUBCASE("a cycle") { part = part_of(model, {0, 2, 3}), cause = "cycle"; }
  SUBCASE("a value used outside") { part.meta_def->outputs = {"b"}, cause = "hide 'c'"; }
  SUBCASE("an output of the graph") { model.graph.add_output("a"), cause = "hide 'a'"; }
  SUBCASE("a value used in a nested subgraph") { add_nested_reader(model, "a"), cause = "hide 'a'"; }
  SUBCASE("an input left out") { part.meta_def->inputs = {"w"}, cause = "reads 'x'"; }
  SUBCASE("no existing schema") { part.schema_source = SchemaSource::existing, cause = "no schema 'Part'"; }
  SUBCASE("failed inference") {
    part.meta_def->infer = [](Node&) { return invalid("odd"); }, cause = "odd";
  }
  const std::string before = operators_of(model.graph);
  const Status status = fuse(model, model.graph, part).status();
  CHECK_MESSAGE((!status.ok() && status.message().find(cause) != std::string_view::npos),
                std::string(status.message()));
  CHECK(operators_of(model.graph) == before);
  CHECK(model.opset("test") == 0);
}

TEST_CASE("the three sources of a schema") {
  Model model = diamond();
  const auto fuse_one = [&](NodeIndex index, SchemaSource source, const char* name = "Part",
                            const char* domain = "test") {
    IndexedSubGraph part = part_of(model, {index});
    part.schema_source = source;
    part.meta_def->name = name;
    part.meta_def->domain = domain;
    return fuse(model, model.graph, part);
  };
  const auto schema_of = [&](NodeIndex index, SchemaSource source) {
    return (*fuse_one(index, source))->meta_def;
  };
  SUBCASE("create makes one for each node") {
    CHECK(schema_of(0, SchemaSource::create) != schema_of(1, SchemaSource::create));
    CHECK(model.fused_schemas.empty());
  }
  SUBCASE("reuse_or_create shares one, which must fit") {
    CHECK(schema_of(0, SchemaSource::reuse_or_create) == schema_of(1, SchemaSource::reuse_or_create));
    CHECK_FALSE(fuse_one(3, SchemaSource::reuse_or_create).ok());
  }
  SUBCASE("existing takes a registered one") {
    model.fused_schemas.push_back(std::make_shared<MetaDef>(*part_of(model, {1}).meta_def));
    CHECK(schema_of(0, SchemaSource::existing) == model.fused_schemas.front());
  }
  SUBCASE("existing takes an operator of the spec, and checks the node") {
    CHECK_FALSE(fuse_one(0, SchemaSource::existing, "Not", "").ok());
    CHECK_FALSE(fuse_one(0, SchemaSource::create, "Abs", "").ok());
    CHECK((*fuse_one(0, SchemaSource::existing, "Abs", ""))->is("Abs"));
  }
}

}  // namespace
