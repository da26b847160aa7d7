// A host that loads a model and then forks its workers.

#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <memory>
#include <optional>
#include <thread>

#include "session_support.hpp"

namespace {

using namespace tyke;
using namespace tyke::testing;

/// Whether `work` gives true in a child process. One that hangs is ended, and fails.
bool holds_in_child(FunctionRef<bool()> work) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    _exit(work() ? 0 : 1);
  }
  int status = 0;
  return child > 0 && waitpid(child, &status, 0) == child && WIFEXITED(status) && WEXITSTATUS(status) == 0;
}

/// It ends only if two threads work at once.
bool meet(ThreadPool& pool) {
  std::atomic<int> arrived{0};
  pool.run(2, [&](std::size_t, std::size_t) {
    ++arrived;
    while (arrived < 2) std::this_thread::yield();
  });
  return arrived == 2;
}

TEST_CASE("the child of a fork runs and destroys a session") {
  Model model = float_model();
  model.graph.add_node("Add", {"x", "x"}, {"y"});
  std::optional<Session> session = must(Session::create(std::move(model), FewKernels(), {.threads = 3}));
  const std::vector<float> x(1'000'000, 2);
  const auto runs = [&] {
    const auto results = session->run({floats(x)});
    return results.ok() && floats_of(results->front()) == std::vector<float>(x.size(), 4);
  };
  const auto destroy = [&] {
    session.reset();
    return true;
  };
  for (const int pause : {0, 20}) {  // the workers spin, or sleep
    REQUIRE(runs());
    std::this_thread::sleep_for(std::chrono::milliseconds(pause));
    CHECK(holds_in_child(destroy));
    CHECK(holds_in_child([&] { return runs() && destroy(); }));
    CHECK(holds_in_child([&] { return runs() && holds_in_child([&] { return runs() && destroy(); }); }));
  }
  CHECK(runs());
}

TEST_CASE("a pool works in parallel in the child of a fork") {
  ThreadPool pool(2);
  REQUIRE(meet(pool));
  CHECK(holds_in_child([&] { return meet(pool); }));
}

}  // namespace
