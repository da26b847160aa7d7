#include <atomic>
#include <chrono>

#include <numeric>
#include <set>
#include <thread>

#include "session_support.hpp"

namespace {

using namespace tyke;
using namespace tyke::testing;

/// y = Relu(x + x) * x
Model chain_model(ElementType type = ElementType::float32) {
  Model model = float_model(type);
  model.graph.add_node("Add", {"x", "x"}, {"twice"});
  model.graph.add_node("Relu", {"twice"}, {"positive"});
  model.graph.add_node("Mul", {"positive", "x"}, {"y"});
  return model;
}

/// Applies `op(v, v)` to x for ever.
Model endless_model(std::string_view op, std::vector<Attribute> attributes = {}) {
  const auto body = std::make_shared<Graph>();
  body->add_input("trip", TypeInfo::tensor(ElementType::int64));
  body->add_input("go", TypeInfo::tensor(ElementType::boolean));
  body->add_input("v", TypeInfo::tensor(ElementType::float32));
  body->add_node(op, {"v", "v"}, {"next"}, std::move(attributes));
  body->add_output("go");
  body->add_output("next");
  Model model = float_model();
  model.graph.add_node("Loop", {"", "", "x"}, {"y"}, {{"body", body}});
  return model;
}

Status run_with_limits(Model model, const Limits& limits, const RunOptions& options = {}) {
  return must(Session::create(std::move(model), FewKernels(), {.limits = limits}))
      .run({floats({1})}, options)
      .status();
}

TEST_CASE("a run for some outputs skips the nodes that only the others need") {
  Model model = endless_model("Add");
  model.graph.add_node("Relu", {"x"}, {"positive"});
  model.graph.add_output("positive");
  const Session session = must(Session::create(std::move(model), FewKernels(), {.limits = {.trips = 10}}));
  const std::size_t second[] = {1};
  const std::vector<Value> results = must(session.run({floats({-1, 2})}, {.only_outputs = second}));
  CHECK_FALSE(results[0].has_value());
  CHECK(floats_of(results[1]) == std::vector<float>{0, 2});
  CHECK(session.run({floats({1})}).status().code() == Code::run_failed);
  const std::size_t third[] = {2};
  CHECK(session.run({floats({1})}, {.only_outputs = third}).status().code() == Code::bad_argument);
}

TEST_CASE("a session runs any shape, and leaves its inputs as they were") {
  const Session session = must(Session::create(chain_model(), FewKernels()));
  const Tensor x = floats({-1, 2, 3});
  CHECK(floats_of(must(session.run({x})).front()) == std::vector<float>{0, 8, 18});
  CHECK(floats_of(x) == std::vector<float>{-1, 2, 3});
  CHECK(run_floats(session, {}).empty());
  CHECK(floats_of(must(session.run({*Tensor::borrow<float>({0}, {})})).front()).empty());
  CHECK(floats_of(must(session.run_named({{"x", floats({1})}})).front()) == std::vector<float>{2});
}

TEST_CASE("results outlast later runs, the session and borrowed inputs") {
  Model model = chain_model();
  model.graph.add_output("x");
  std::vector<float> x{1, 2};
  std::vector<Value> first;
  {
    const Session session = must(Session::create(std::move(model), FewKernels()));
    first = must(session.run({*Tensor::borrow<float>({2}, x)}));
    CHECK(run_floats(session, {3, 4}) == std::vector<float>{18, 32});
  }
  x = {0, 0};
  CHECK(floats_of(first[0]) == std::vector<float>{2, 8});
  CHECK(floats_of(first[1]) == std::vector<float>{1, 2});
}

TEST_CASE("wrong inputs are the caller's mistake, and the session still works") {
  const Session session = must(Session::create(chain_model(), FewKernels()));
  const Status wrong_type = session.run({*Tensor::from<int32>({1}, {1})}).status();
  CHECK(wrong_type.code() == Code::bad_argument);
  CHECK(wrong_type.message() == "input 'x' is int32[1], but the model takes float[n]");
  CHECK(session.run({*Tensor::from<float>({1, 1}, {1})}).status().code() == Code::bad_argument);
  CHECK(session.run({Tensor({ElementType::float32, {3}})}).status().code() == Code::bad_argument);
  CHECK(session.run({floats({1}), floats({1})}).status().code() == Code::bad_argument);
  CHECK(session.run_named({{"z", floats({1})}}).status().message() ==
        "the model has no input 'z'; it takes 'x'");
  CHECK(run_floats(session, {1}) == std::vector<float>{2});
}

TEST_CASE("inputs that disagree on a symbol are named") {
  Model model = float_model();
  model.graph.add_input("z", TypeInfo::tensor(ElementType::float32, SymbolicShape{"n"}));
  model.graph.add_node("Add", {"x", "z"}, {"y"});
  const Status status =
      must(Session::create(std::move(model), FewKernels())).run({floats({1, 2}), floats({1, 2, 3})}).status();
  CHECK(status.code() == Code::bad_argument);
  CHECK(status.message() == "dimension 'n' is 2 in input 'x' but 3 in input 'z'");
}

TEST_CASE("an input with an initializer can be overridden for one run") {
  Model model = float_model();
  model.graph.set_initializer(model.graph.add_input("bias", TypeInfo::tensor(ElementType::float32)),
                              floats({10}));
  model.graph.add_node("Add", {"x", "bias"}, {"y"});
  const Session session = must(Session::create(std::move(model), FewKernels()));
  CHECK(floats_of(must(session.run_named({{"x", floats({1})}, {"bias", floats({5})}})).front()) ==
        std::vector<float>{6});
  CHECK(run_floats(session, {1}) == std::vector<float>{11});
}

TEST_CASE("all missing kernels are listed, with the setting that adds them") {
  Model model = chain_model(ElementType::int32);
  model.graph.add_node("Abs", {"y"}, {"size"});
  model.graph.add_output("size");
  const KernelRegistry kernels(FewKernels::entries(),
                               {.profile = "balanced", .ops = "Add, Relu,Mul", .types = "float"});
  const Status status = Session::create(model, kernels).status();
  CHECK(status.code() == Code::not_built);
  for (const char* text : {"Add with T = int32", "Relu with T = int32", "Mul with T = int32",
                           "Abs with T = int32", "-Dops=Add,Relu,Mul,Abs -Dtypes=float,int32"}) {
    CHECK_MESSAGE(mentions(status, text), text);
  }
  CHECK(mentions(
      Session::create(chain_model(ElementType::float64), {FewKernels::entries(), {.profile = "balanced"}})
          .status(),
      "-Dprofile=full"));
}

TEST_CASE("many inputs bind by name, and many outputs to the host's buffers") {
  constexpr std::size_t count = 2000;
  Model model;
  model.import_opset("", 21);
  std::vector<float> memory(count);
  std::vector<NamedValue> inputs;
  std::vector<Tensor> buffers;
  // Both lists run against the model's order, and each input lies in the buffer of another's output.
  for (std::size_t i = 0; i < count; ++i) {
    const std::string number = std::to_string(i);
    model.graph.add_input("x" + number, TypeInfo::tensor(ElementType::float32, SymbolicShape{1}));
    model.graph.add_node("Add", {"x" + number, "x" + number}, {"y" + number});
    model.graph.add_output("y" + number);
    memory[i] = static_cast<float>(i);
    buffers.emplace_back(TensorView{ElementType::float32, {1}, &memory[count - 1 - i]});
    inputs.push_back({"x" + std::to_string(count - 1 - i), buffers.back()});
  }
  const Session session = must(Session::create(std::move(model), FewKernels(), {.passes = {}}));
  must(session.run_named(inputs, {.output_buffers = buffers}));
  std::vector<float> expected;
  for (std::size_t i = count; i-- > 0;) expected.push_back(static_cast<float>(2 * i));
  CHECK(memory == expected);

  buffers[1500] = buffers[3];
  CHECK(
      mentions(session.run_named(inputs, {.output_buffers = buffers}).status(), "'y1500' overlaps another"));
  inputs[0].name = "x5";
  CHECK(mentions(session.run_named(inputs).status(), "'x5' is given twice"));
  inputs[0].name = "y5";
  CHECK(mentions(session.run_named(inputs).status(), "no input 'y5'"));
}

TEST_CASE("a host's buffer receives the output") {
  const Session session = must(Session::create(chain_model(), FewKernels()));
  const std::array buffers{floats({1, 2, 9})};
  const RunOptions options{.output_buffers = buffers};
  SUBCASE("of a smaller shape") {
    const std::vector<Value> results = must(session.run({floats({3, 4})}, options));
    CHECK(results[0].tensor().data() == buffers[0].data());
    CHECK(floats_of(results[0]) == std::vector<float>{18, 32});
    CHECK(floats_of(buffers[0])[2] == 9);
  }
  SUBCASE("even if it is also the input") {
    must(session.run({buffers[0]}, options));
    CHECK(floats_of(buffers[0]) == std::vector<float>{2, 8, 162});
  }
  SUBCASE("unless it is too small") {
    CHECK(session.run({floats({1, 2, 3, 4})}, options).status().code() == Code::bad_argument);
    CHECK(floats_of(buffers[0]) == std::vector<float>{1, 2, 9});
  }
}

TEST_CASE("passing a limit names it") {
  CHECK(mentions(run_with_limits(endless_model("Add"), {.trips = 100}), "limit of 100 loop trips"));
  CHECK(mentions(run_with_limits(endless_model("Concat", {{"axis", 0}}), {.memory = 1 << 20}),
                 "memory limit of 1048576 bytes"));
  CHECK(mentions(
      run_with_limits(endless_model("Add"), {.trips = UINT64_MAX, .time = std::chrono::milliseconds(20)}),
      "time limit of 20 ms"));
  CHECK(mentions(run_with_limits(chain_model(), {.rank = 0}), "rank limit of 0"));
  CHECK(mentions(Session::create(endless_model("Add"), FewKernels(), {.limits = {.depth = 0}}).status(),
                 "depth limit"));
}

TEST_CASE("another thread can cancel a run") {
  std::atomic<bool> cancel{false};
  std::thread canceller([&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    cancel = true;
  });
  const Status status = run_with_limits(endless_model("Add"), {.trips = UINT64_MAX}, {.cancel = &cancel});
  canceller.join();
  CHECK(status.code() == Code::run_failed);
  CHECK(mentions(status, "cancelled"));
}

TEST_CASE("threads: one session runs from many at once, with failures among the runs") {
  const Session session = must(Session::create(chain_model(), FewKernels(), {.threads = 3}));
  std::atomic<int> wrong{0};
  std::vector<std::thread> callers;
  for (int caller = 1; caller <= 4; ++caller) {
    callers.emplace_back([&, value = static_cast<float>(caller)] {
      for (std::size_t run = 0; run < 20; ++run) {
        const std::vector<float> x(100'000 + run, value);
        const auto results = session.run({floats(x)});
        wrong +=
            results.ok() && floats_of(results->front()) == std::vector<float>(x.size(), 2 * value * value)
                ? 0
                : 1;
        wrong += session.run({Value()}).ok() ? 1 : 0;
      }
    });
  }
  for (std::thread& caller : callers) caller.join();
  CHECK(wrong == 0);
}

TEST_CASE("threads: the pool runs each index once, also after it has slept") {
  ThreadPool pool(3);
  for (std::size_t count = 0; count < 300; ++count) {
    std::vector<int> runs(count);
    std::array<std::size_t, 3> by_worker{};
    pool.run(count, [&](std::size_t index, std::size_t worker) {
      ++runs[index];
      ++by_worker.at(worker);
    });
    REQUIRE(runs == std::vector<int>(count, 1));
    REQUIRE(std::reduce(by_worker.begin(), by_worker.end()) == count);
    if (count % 100 == 0) std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
}

TEST_CASE("a cache that grows by a step each run stays within a few buffers") {
  Model model = float_model();
  model.graph.add_initializer("one", floats(std::vector<float>(16, 1)));
  model.graph.add_node("Concat", {"x", "one"}, {"y"}, {{"axis", 0}});
  const Session session = must(Session::create(std::move(model), FewKernels(), {.threads = 1}));
  std::array<Value, 1> cache{floats({})};
  std::set<const void*> buffers;
  for (int step = 0; step < 1000; ++step) {
    REQUIRE(session.run_into(cache, cache).ok());
    buffers.insert(cache[0].tensor().data());
  }
  CHECK(floats_of(cache[0]) == std::vector<float>(16'000, 1));
  CHECK(buffers.size() <= 2 * 11);  // two for each doubling
}

}  // namespace
