#include <malloc.h>

#include <atomic>
#include <cstdlib>
#include <new>

#include "counting.hpp"
#include "session_support.hpp"
#include "tyke/registry/builtin.hpp"

namespace {

std::atomic<std::size_t> bytes_in_use{0};

void* counted_allocation(std::size_t bytes, std::size_t alignment) noexcept {
  ++tyke::testing::allocation_count;
  void* const memory = std::aligned_alloc(alignment, tyke::detail::round_up(bytes + 1, alignment));
  bytes_in_use += malloc_usable_size(memory);
  return memory;
}

void counted_free(void* memory) noexcept {
  bytes_in_use -= malloc_usable_size(memory);
  std::free(memory);
}

void* or_throw(void* memory) { return memory != nullptr ? memory : throw std::bad_alloc(); }

}  // namespace

// These replace the whole test program's allocation functions, and only count.
void* operator new(std::size_t bytes) { return or_throw(counted_allocation(bytes, 16)); }
void* operator new(std::size_t bytes, const std::nothrow_t& /*tag*/) noexcept {
  return counted_allocation(bytes, 16);
}
void* operator new(std::size_t bytes, std::align_val_t alignment) {
  return or_throw(counted_allocation(bytes, static_cast<std::size_t>(alignment)));
}
void* operator new(std::size_t bytes, std::align_val_t alignment, const std::nothrow_t& /*tag*/) noexcept {
  return counted_allocation(bytes, static_cast<std::size_t>(alignment));
}
void operator delete(void* memory) noexcept { counted_free(memory); }
void operator delete(void* memory, std::size_t /*bytes*/) noexcept { counted_free(memory); }
void operator delete(void* memory, std::align_val_t /*alignment*/) noexcept { counted_free(memory); }
void operator delete(void* memory, std::size_t /*bytes*/, std::align_val_t /*alignment*/) noexcept {
  counted_free(memory);
}

namespace {

using namespace tyke;
using namespace tyke::testing;

TEST_CASE("a repeated run allocates nothing") {
  Model model;
  model.import_opset("", 21);
  Graph& graph = model.graph;
  graph.add_input("x", TypeInfo::tensor(ElementType::float32, SymbolicShape{"n", 16, 32, 32}));
  graph.add_initializer("filters", ones_of({32, 16, 3, 3}));
  graph.add_initializer("weights", ones_of({15, 24}));
  graph.add_node("Conv", {"x", "filters"}, {"features"});
  graph.add_node(
      "MaxPool", {"features"}, {"pooled"},
      {{"kernel_shape", std::vector<std::int64_t>{2, 2}}, {"strides", std::vector<std::int64_t>{2, 2}}});
  graph.add_node("MatMul", {"pooled", "weights"}, {"product"});
  graph.add_node("Transpose", {"product"}, {"turned"});
  graph.add_node("Shape", {"product"}, {"shape"});
  graph.add_node("Reshape", {"turned", "shape"}, {"back"});
  graph.add_node("Softmax", {"back"}, {"y"});
  graph.add_output("y");
  const Session session = must(Session::create(std::move(model), builtin_kernels(), {.threads = 2}));

  const std::array<Value, 1> inputs{ones_of({2, 16, 32, 32})};
  std::array<Value, 1> outputs;
  const auto allocations_of_a_run = [&] {
    const std::size_t before = allocation_count;
    const bool ok = session.run_into(inputs, outputs).ok();
    const std::size_t count = allocation_count - before;
    REQUIRE(ok);
    return count;
  };
  CHECK(allocations_of_a_run() > 0);
  CHECK(allocations_of_a_run() == 0);
  CHECK(allocations_of_a_run() == 0);
}

constexpr std::int64_t large = 1 << 18;  // floats
constexpr std::size_t large_bytes = large * sizeof(float);

/// The bytes that were allocated since its start, and are not yet freed.
struct Growth {
  std::size_t start = bytes_in_use;

  std::size_t bytes() const { return std::max<std::size_t>(bytes_in_use, start) - start; }
};

/// Gives the first element of `source`, which is the input "x", its negation "negated" or a large "weight".
Session slicing_session(const std::string& source) {
  Model model = float_model();
  Graph& graph = model.graph;
  graph.add_input("end", TypeInfo::tensor(ElementType::int64, SymbolicShape{1}));
  graph.add_initializer("start", must(Tensor::from<std::int64_t>({1}, {0})));
  graph.add_initializer("weight", ones_of({large}));
  graph.add_node("Neg", {"x"}, {"negated"});
  graph.add_node("Slice", {source, "start", "end"}, {"y"});
  return must(Session::create(std::move(model), builtin_kernels(), {.threads = 1}));
}

Value first_element(const Session& session) {
  return must(session.run({ones_of({large}), must(Tensor::from<std::int64_t>({1}, {1}))})).front();
}

TEST_CASE("a small result keeps neither its source nor its session's buffers") {
  for (const char* source : {"x", "negated", "weight"}) {
    CAPTURE(source);
    const Growth growth;
    const Value result = first_element(slicing_session(source));
    CHECK(growth.bytes() < large_bytes / 10);
    CHECK(std::abs(floats_of(result).at(0)) == 1);
  }
}

TEST_CASE("small results of many runs take little memory") {
  const Session session = slicing_session("negated");
  std::vector<Value> results{first_element(session)};
  const Growth growth;
  while (results.size() < 10) results.push_back(first_element(session));
  CHECK(growth.bytes() < large_bytes / 10);
}

TEST_CASE("a session releases its buffers, and runs again") {
  Model model = float_model();
  model.graph.add_node("Concat", {"x", "x"}, {"twice"}, {{"axis", std::int64_t{0}}});
  model.graph.add_node("Concat", {"twice", "x"}, {"y"}, {{"axis", std::int64_t{0}}});
  const Session session = must(Session::create(std::move(model), FewKernels(), {.threads = 1}));
  const Growth growth;
  std::vector<Value> results = must(session.run({ones_of({large})}));
  const std::size_t with_idle_buffer = growth.bytes();
  session.release_buffers();
  CHECK(growth.bytes() <= with_idle_buffer - 2 * large_bytes);
  CHECK(floats_of(results[0]) == std::vector<float>(3 * large, 1));
  results.clear();
  CHECK(growth.bytes() < large_bytes / 10);
  CHECK(run_floats(session, {7}) == std::vector<float>{7, 7, 7});
}

}  // namespace
