#include <atomic>
#include <cstdlib>
#include <new>

#include "session_support.hpp"
#include "tyke/registry/builtin.hpp"

namespace {

std::atomic<std::size_t> allocation_count{0};

void* counted_allocation(std::size_t bytes, std::size_t alignment) noexcept {
  ++allocation_count;
  return std::aligned_alloc(alignment, tyke::detail::round_up(bytes + 1, alignment));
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
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*bytes*/) noexcept { std::free(memory); }
void operator delete(void* memory, std::align_val_t /*alignment*/) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*bytes*/, std::align_val_t /*alignment*/) noexcept {
  std::free(memory);
}

namespace {

using namespace tyke;
using namespace tyke::testing;

Tensor ones_of(const Shape& shape) {
  return must(Tensor::from<float>(shape, std::vector<float>(shape.count(), 1)));
}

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

}  // namespace
