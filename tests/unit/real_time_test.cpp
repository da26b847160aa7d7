#include <dlfcn.h>
#include <pthread.h>

#include <atomic>
#include <cstdint>
#include <thread>

#include "counting.hpp"
#include "session_support.hpp"
#include "tyke/registry/builtin.hpp"

namespace {
std::atomic<std::size_t> lock_count{0};
}  // namespace

// Stands before the C library's in the whole test program, and only counts.
extern "C" int pthread_mutex_lock(
    pthread_mutex_t* mutex) noexcept {  // NOLINT(readability-inconsistent-declaration-parameter-name)
  using Lock = int (*)(pthread_mutex_t*);
  static constinit std::atomic<Lock> real{nullptr};
  if (real == nullptr) real = reinterpret_cast<Lock>(dlsym(RTLD_NEXT, "pthread_mutex_lock"));
  ++lock_count;
  return real.load()(mutex);
}

namespace {

using namespace tyke;
using namespace tyke::testing;

/// As an audio effect has it: a convolution over a block of frames, a recurrent layer and a product.
Session frame_session() {
  Model model;
  model.import_opset("", 21);
  Graph& graph = model.graph;
  graph.add_input("x", TypeInfo::tensor(ElementType::float32, SymbolicShape{1, 16, "frames"}));
  graph.add_initializer("filters", ones_of({24, 16, 3}));
  graph.add_initializer("gates", ones_of({1, 96, 24}));
  graph.add_initializer("feedback", ones_of({1, 96, 32}));
  graph.add_initializer("weights", ones_of({32, 200}));
  graph.add_node("Conv", {"x", "filters"}, {"features"}, {{"pads", std::vector<std::int64_t>{1, 1}}});
  graph.add_node("Transpose", {"features"}, {"frames"}, {{"perm", std::vector<std::int64_t>{2, 0, 1}}});
  graph.add_node("GRU", {"frames", "gates", "feedback"}, {"states"}, {{"hidden_size", 32}});
  graph.add_node("MatMul", {"states", "weights"}, {"scores"});
  graph.add_node("Softmax", {"scores"}, {"y"});
  graph.add_output("y");
  return must(Session::create(std::move(model), builtin_kernels(), {.threads = 1}));
}

std::vector<Value> blocks_of_frames() {
  std::vector<Value> blocks;
  for (std::int64_t frames = 1; frames <= 64; ++frames) blocks.emplace_back(ones_of({1, 16, frames}));
  return blocks;
}

/// Runs each block once, `step` apart, and says whether all went well.
template <class Runner>
bool sweep(Runner& runner, const std::vector<Value>& blocks, std::size_t step) {
  std::array<Value, 1> result;
  bool ok = true;
  for (std::size_t i = 0; i < blocks.size(); ++i)
    ok = runner.run_into({&blocks[i * step % blocks.size()], 1}, result).ok() && ok;
  return ok;
}

TEST_CASE("on one thread, shapes that were seen take no lock and no allocation in any order") {
  const Session session = frame_session();
  const std::vector<Value> blocks = blocks_of_frames();
  const std::size_t locks_at_start = lock_count;
  REQUIRE(sweep(session, blocks, 1));
  REQUIRE(lock_count > locks_at_start);  // the first run looks for a state, which shows that counting works

  const std::size_t locks = lock_count;
  const std::size_t allocations = allocation_count;
  const bool ok = sweep(session, blocks, 1) && sweep(session, blocks, 63) && sweep(session, blocks, 27);
  const std::array counts{lock_count - locks, allocation_count - allocations};
  CHECK(ok);
  CHECK(counts == std::array<std::size_t, 2>{});
}

TEST_CASE("threads with runners of their own take no lock and no allocation") {
  const std::vector<Value> blocks = blocks_of_frames();
  std::vector<SessionRunner> runners;
  {
    const Session session = frame_session();
    for (int i = 0; i < 3; ++i) REQUIRE(sweep(runners.emplace_back(session.runner()), blocks, 1));
  }
  std::atomic<bool> go{false};
  std::atomic<std::size_t> finished{0};
  std::atomic<std::size_t> succeeded{0};
  std::vector<std::jthread> threads;
  threads.reserve(runners.size());
  for (SessionRunner& runner : runners) {
    threads.emplace_back([&] {
      while (!go) std::this_thread::yield();
      succeeded += sweep(runner, blocks, 27) ? 1 : 0;
      ++finished;
      while (go) std::this_thread::yield();
    });
  }
  const std::size_t locks = lock_count;
  const std::size_t allocations = allocation_count;
  go = true;
  while (finished != runners.size()) std::this_thread::yield();
  const std::array counts{lock_count - locks, allocation_count - allocations};
  go = false;
  CHECK(succeeded == runners.size());
  CHECK(counts == std::array<std::size_t, 2>{});
  CHECK(runners[0].run_into({}, {}).code() == Code::bad_argument);
}

}  // namespace
