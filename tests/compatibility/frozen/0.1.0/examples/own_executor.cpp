// Gives tyke the host's own threads. A real host would hand the tasks to the pool that it already has.

#include <atomic>
#include <cstdio>
#include <string>
#include <thread>
#include <vector>

#include "tyke/call.hpp"
#include "tyke/ops/math/arithmetic.hpp"

class ThreadPerCall final : public tyke::Executor {
 public:
  std::atomic<int> jobs{0};

  std::size_t concurrency() const override { return 4; }

  void run(std::size_t count, Task task) override {
    ++jobs;
    std::atomic<std::size_t> next{0};
    std::vector<std::thread> threads;
    for (std::size_t worker = 0; worker < concurrency(); ++worker) {
      threads.emplace_back([&, worker] {
        for (std::size_t index = next++; index < count; index = next++) task(index, worker);
      });
    }
    for (std::thread& thread : threads) thread.join();
  }
};

int main() {
  constexpr std::int64_t count = 1'000'000;
  const std::vector<float> x(count, 1.5F);
  std::vector<float> y(count);
  const tyke::TensorView input = tyke::view_of(x.data(), {count});
  tyke::TensorView output = tyke::view_of(y.data(), {count});

  // A session takes it in the same way, as `SessionOptions::executor`.
  ThreadPerCall executor;
  const tyke::Status status =
      tyke::call<float>(tyke::ops::Mul{}, {input, input}, output, {.executor = &executor});
  if (!status.ok()) std::fprintf(stderr, "%s\n", std::string(status.message()).c_str());
  std::printf("%g in %d job\n", static_cast<double>(y.back()), executor.jobs.load());
  return static_cast<int>(status.code());
}
