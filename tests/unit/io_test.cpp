// The parts of io/ that the command line does not reach.

#include <doctest/doctest.h>

#include <string>

#include "graph_support.hpp"
#include "tyke/graph/inline_functions.hpp"
#include "tyke/io/load_model.hpp"
#include "tyke/io/npy.hpp"
#include "tyke/io/save_model.hpp"
#include "tyke/io/value_proto.hpp"

#if TYKE_WITH_CHECKER
#include "tyke/io/checked.hpp"
#endif

namespace {

using namespace tyke;
using namespace tyke::graph_testing;

TEST_CASE("a ValueInfoProto passes through a NodeArg without loss") {
  onnx::ValueInfoProto info;
  info.set_name("x");
  info.set_doc_string("words");
  info.add_metadata_props()->set_key("key");
  info.mutable_metadata_props(0)->set_value("value");
  SUBCASE("with no type") {}
  SUBCASE("a scalar") { info.mutable_type()->mutable_tensor_type()->mutable_shape(); }
  SUBCASE("an unknown rank") { info.mutable_type()->mutable_tensor_type()->set_elem_type(1); }
  SUBCASE("an opaque type") { info.mutable_type()->mutable_opaque_type()->set_name("thing"); }
  SUBCASE("every container") {
    info.mutable_type()->set_denotation("TEXT");
    auto& sequence =
        *info.mutable_type()->mutable_optional_type()->mutable_elem_type()->mutable_sequence_type();
    auto& map = *sequence.mutable_elem_type()->mutable_map_type();
    map.set_key_type(onnx::TensorProto::INT8);
    auto& sparse = *map.mutable_value_type()->mutable_sparse_tensor_type();
    sparse.set_elem_type(onnx::TensorProto::BFLOAT16);
    sparse.mutable_shape()->add_dim()->set_dim_value(0);
    sparse.mutable_shape()->add_dim()->set_dim_value(-1);
    sparse.mutable_shape()->add_dim()->set_dim_param("n");
    sparse.mutable_shape()->add_dim()->set_denotation("DATA_TIME");
  }
  const Result<NodeArg> value = from_proto(info);
  REQUIRE(value.ok());
  CHECK(to_proto(*value).SerializeAsString() == info.SerializeAsString());
}

TEST_CASE("a fused node saves as a function") {
  Model model = diamond();
  model.graph.add_node("Neg", {"y"}, {"z"});
  model.graph.set_outputs({&model.graph.arg("z")});
  model.graph.arg("z").set_type(float_type({"n"}));
  REQUIRE(resolve(model).ok());
  for (const NodeIndex index : {0U, 1U, 4U}) {  // Neg, Relu, Neg
    IndexedSubGraph part = part_of(model, {index});
    part.meta_def->status = OperatorStatus::experimental;
    part.meta_def->since_version = 3;
    part.meta_def->doc_string = "words";
    part.schema_source = SchemaSource::reuse_or_create;
    REQUIRE(fuse(model, model.graph, part).ok());
  }
  Result<Model> loaded = parse_model(*serialize_model(model));
  REQUIRE(loaded.ok());
  REQUIRE(loaded->functions.size() == 2);  // equal bodies share one, and the other is an overload
  const Annotations& annotations = loaded->functions.front().annotations;
  CHECK(*annotations.find("status") == "experimental");
  CHECK(*annotations.find("since_version") == "3");
  CHECK(annotations.doc_string == "words");
  CHECK(loaded->opset("test") == 3);
#if TYKE_WITH_CHECKER
  CHECK(check_model(model).message() == "");
#endif
  REQUIRE(inline_functions(*loaded).ok());
  REQUIRE(resolve(*loaded).ok());
  CHECK(operators_of(loaded->graph) == "Neg Mul Relu Add Neg");
}

TEST_CASE("a model in memory keeps no reference to it, and has a memory limit") {
  Model model = diamond();
  model.graph.add_initializer("large", *Tensor::from<float>({1000}, std::vector<float>(1000, 3)));
  std::string bytes = *serialize_model(model);
  CHECK(parse_model(bytes, {.max_bytes = 1000}).status().code() == Code::run_failed);
  const Result<Model> loaded = parse_model(bytes);
  bytes.assign(bytes.size(), '\0');
  CHECK(loaded->graph.find_arg("large")->constant()->elements<float>().back() == 3);
}

TEST_CASE("values pass through their messages and .npy") {
  const Tensor keys = *Tensor::from<std::string>({2}, {"a", "long"});
  const Tensor numbers = *Tensor::from<float>({2}, {1, 2});
  const ValueType maps{ElementType::float32, Container::string_map_sequence};
  const Value sequence = Value::sequence(maps.element, {Value::map(keys, numbers)});
  const Value back = *parse_value(*serialize_value(sequence, maps), maps);
  CHECK(back.items()[0].keys().elements<std::string>()[1] == "long");
  CHECK(back.items()[0].values().elements<float>()[1] == 2);
  const ValueType optional{ElementType::float32, Container::optional_sequence};
  CHECK_FALSE(parse_value(*serialize_value({}, optional), optional)->has_value());
  CHECK(parse_npy(serialize_npy(keys))->elements<std::string>()[0] == "a");
  CHECK(parse_npy(serialize_npy(numbers))->elements<float>()[1] == 2);
}

#if TYKE_WITH_CHECKER
TEST_CASE("ONNX's shape inference is merged into the NodeArgs") {
  Model model = diamond();
  Node& choice = add_nested_reader(model, "b");
  REQUIRE(resolve_with_shapes(model).message() == "");
  CHECK(to_string(model.graph.arg("c").type()) == "float[n]");
  CHECK(to_string(choice.subgraphs()[0]->arg("outer").type()) == "float[n]");
  model.graph.arg("c").set_shape({2, 2});
  CHECK(resolve_with_shapes(model).code() == Code::invalid_model);
}
#endif

}  // namespace
