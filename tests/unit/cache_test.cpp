#include <cmath>

#include "session_support.hpp"
#include "tyke/registry/builtin.hpp"

namespace {

using namespace tyke;
using namespace tyke::testing;

constexpr std::int64_t cache_heads = 2;
constexpr std::int64_t head_size = 4;

/// One step of attention whose queries, keys and values are all `x`. It gives y and the two caches.
Model decoder_model(std::string_view form) {
  Model model;
  model.import_opset("", 23);
  model.import_opset("com.microsoft", 1);
  Graph& graph = model.graph;
  graph.add_input("x", TypeInfo::tensor(ElementType::float32, SymbolicShape{1, 1, cache_heads * head_size}));
  for (const char* name : {"keys", "values"})
    graph.add_input(name,
                    TypeInfo::tensor(ElementType::float32, SymbolicShape{1, cache_heads, "past", head_size}));
  if (form == "Attention") {
    graph.add_node(form, {"x", "x", "x", "", "keys", "values"}, {"y", "k", "v"},
                   {{"q_num_heads", cache_heads}, {"kv_num_heads", cache_heads}});
  } else if (form == "MultiHeadAttention") {
    graph
        .add_node(form, {"x", "x", "x", "", "", "", "keys", "values"}, {"y", "k", "v"},
                  {{"num_heads", cache_heads}})
        .domain = "com.microsoft";
  } else if (form == "GroupQueryAttention") {
    graph.add_initializer("one", must(Tensor::from<int32>({}, {1})));
    graph.add_node("Shape", {"keys"}, {"length"}, {{"start", 2}, {"end", 3}});
    graph.add_node("Cast", {"length"}, {"last"}, {{"to", ElementType::int32}});
    graph.add_node("Add", {"last", "one"}, {"total"});
    graph
        .add_node(form, {"x", "x", "x", "keys", "values", "last", "total"}, {"y", "k", "v"},
                  {{"num_heads", cache_heads}, {"kv_num_heads", cache_heads}})
        .domain = "com.microsoft";
  } else {
    graph.add_initializer("split", must(Tensor::from<int64>({4}, {1, cache_heads, 1, head_size})));
    graph.add_node("Reshape", {"x", "split"}, {"fresh"});
    graph.add_node("Concat", {"keys", "fresh"}, {"k"}, {{"axis", -2}});
    graph.add_node("Concat", {"values", "fresh"}, {"v"}, {{"axis", 2}});
    graph.add_node("Transpose", {"k"}, {"across"}, {{"perm", std::vector<std::int64_t>{0, 1, 3, 2}}});
    graph.add_node("MatMul", {"fresh", "across"}, {"scores"});
    graph.add_node("Softmax", {"scores"}, {"weights"});
    graph.add_node("MatMul", {"weights", "v"}, {"y"});
  }
  for (const char* name : {"y", "k", "v"}) graph.add_output(name);
  return model;
}

Tensor wave(const Shape& shape, int phase) {
  std::vector<float> values(shape.count());
  for (std::size_t i = 0; i < values.size(); ++i)
    values[i] = std::sin(static_cast<float>(i) + 9.0F * static_cast<float>(phase));
  return must(Tensor::from<float>(shape, values));
}

std::vector<Value> decode_step(const Session& session, const std::vector<Value>& last, int token) {
  return must(session.run({wave({1, 1, cache_heads * head_size}, token), last[1], last[2]}));
}

std::vector<std::vector<float>> dense_floats(const std::vector<Value>& values) {
  std::vector<std::vector<float>> all;
  for (const Value& value : values) all.push_back(floats_of(must(copy_of_cache(value))));
  return all;
}

TEST_CASE("a cache grows in place, and its earlier values stay as they were") {
  for (const std::string_view form :
       {"Attention", "MultiHeadAttention", "GroupQueryAttention", "spelled out"}) {
    CAPTURE(form);
    const Session plain = must(Session::create(decoder_model(form), builtin_kernels()));
    const Session growing =
        must(Session::create(decoder_model(form), builtin_kernels(), {.grow_caches = true}));
    const std::vector<Value> start{Value(), wave({1, cache_heads, 3, head_size}, 1),
                                   wave({1, cache_heads, 3, head_size}, 2)};
    std::vector<std::vector<Value>> expected{decode_step(plain, start, 0)};
    std::vector<std::vector<Value>> got{decode_step(growing, start, 0)};
    int moves = 0;
    for (int token = 1; token < 60; ++token) {
      expected.push_back(decode_step(plain, expected.back(), token));
      const void* const before = got.back()[1].cached().tensor().data();
      got.push_back(decode_step(growing, got.back(), token));
      REQUIRE(got.back()[1].kind() == Value::Kind::cache);
      moves += got.back()[1].cached().tensor().data() != before ? 1 : 0;
    }
    CHECK(moves == 2);
    // Another continuation of an old cache, by either session, leaves the first alone.
    for (const Session* session : {&growing, &plain})
      CHECK(dense_floats(decode_step(*session, got[5], 99)) ==
            dense_floats(decode_step(plain, expected[5], 99)));
    for (std::size_t i = 0; i < got.size(); ++i) CHECK(dense_floats(got[i]) == dense_floats(expected[i]));
  }
}

TEST_CASE("a cache of full length may be its own output buffer") {
  Model model;
  model.import_opset("", 24);
  model.graph.add_input("past", TypeInfo::tensor(ElementType::float32));
  model.graph.add_initializer("fresh", must(Tensor::from<float>({1, 1, 2}, {7, 8})));
  model.graph.add_initializer("at", must(Tensor::from<int64>({1}, {1})));
  model.graph.add_node("TensorScatter", {"past", "fresh", "at"}, {"present"});
  model.graph.add_output("present");
  // There is no memory for a copy.
  const Session session =
      must(Session::create(std::move(model), builtin_kernels(), {.limits = {.memory = 8192}}));
  const Tensor buffers[] = {ones_of({1, 5000, 2})};
  const std::vector<float> present =
      floats_of(must(session.run({buffers[0]}, {.output_buffers = buffers})).front());
  CHECK(std::vector(present.begin(), present.begin() + 5) == std::vector<float>{1, 1, 7, 8, 1});
  CHECK(floats_of(buffers[0]) == present);
}

}  // namespace
