#include <sys/resource.h>

#include <algorithm>
#include <chrono>
#include <fstream>
#include <map>

#include "print.hpp"
#include "sessions.hpp"
#include "tyke/types/isa.hpp"
#include "values.hpp"

namespace tyke::cli {
namespace {

using Clock = std::chrono::steady_clock;

double milliseconds_since(Clock::time_point start) {
  return std::chrono::duration<double, std::milli>(Clock::now() - start).count();
}

std::uint64_t peak_resident_bytes() {
  // On Linux `getrusage` also counts the process that started this one.
  std::ifstream status("/proc/self/status");
  std::uint64_t kilobytes = 0;
  for (std::string word; status >> word;) {
    if (word == "VmHWM:" && status >> kilobytes) return kilobytes * 1024;
  }
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
#ifdef __APPLE__
  return static_cast<std::uint64_t>(usage.ru_maxrss);
#else
  return static_cast<std::uint64_t>(usage.ru_maxrss) * 1024;
#endif
}

/// The time that a run spends in a node, or in all the nodes of an operator.
struct Share {
  std::string name;
  std::string op;
  double milliseconds = 0;
  std::size_t nodes = 0;
};

struct Profile {
  std::vector<Share> by_operator;
  std::vector<Share> by_node;
  double total = 0;

  Profile(const std::vector<NodeTime>& times, std::size_t runs) {
    std::map<std::string, Share> operators;
    for (const NodeTime& time : times) {
      if (time.calls == 0) continue;
      const Node& node = *time.node;
      const std::string op = node.domain.empty() ? node.op_type : node.domain + "." + node.op_type;
      const double milliseconds = time.seconds * 1000 / static_cast<double>(runs);
      by_node.push_back(
          {node.name.empty() ? detail::formatted("node {}", node.index()) : node.name, op, milliseconds, 1});
      Share& share = operators.try_emplace(op, Share{op, op}).first->second;
      share.milliseconds += milliseconds;
      ++share.nodes;
      total += milliseconds;
    }
    for (const auto& [op, share] : operators) by_operator.push_back(share);
    for (auto* shares : {&by_operator, &by_node})
      std::ranges::stable_sort(*shares, std::greater(), &Share::milliseconds);
  }

  std::string json() const {
    const auto list = [](const std::vector<Share>& shares) {
      std::string text;
      for (const Share& share : shares) {
        text += detail::formatted(R"({}{"name": {}, "op": {}, "nodes": {}, "ms": {}})",
                                  text.empty() ? "" : ", ", json_string(share.name), json_string(share.op),
                                  share.nodes, share.milliseconds);
      }
      return text;
    };
    return detail::formatted(R"(, "operators": [{}], "nodes": [{}])", list(by_operator), list(by_node));
  }

  void show() const {
    constexpr std::size_t most_nodes = 20;
    const auto time = [&](const Share& share) {
      return padded(fixed(share.milliseconds, 3), -10) +
             padded(fixed(total > 0 ? 100 * share.milliseconds / total : 0, 1), -7);
    };
    print("\n        ms      %  nodes  operator");
    for (const Share& share : by_operator)
      print("{}{}  {}", time(share), padded(std::to_string(share.nodes), -7), printable(share.op));
    print("\n        ms      %  slowest nodes");
    for (const Share& share : std::span(by_node).first(std::min(most_nodes, by_node.size()))) {
      print("{}  {} ({})", time(share), printable(share.name), printable(share.op));
    }
  }
};

/// Runs a session again and again on the same inputs.
class Runner {
 public:
  /// Inputs that are not given get example values.
  static Result<Runner> create(const Session& session, std::vector<NamedValue> named) {
    Runner runner(session);
    std::map<std::string, Value> given;
    for (const NamedValue& input : named) given.emplace(input.name, input.value);
    for (const NodeArg* input : session.inputs()) {
      if (const auto found = given.find(input->name()); found != given.end()) {
        runner.inputs_.push_back(found->second);
        continue;
      }
      TYKE_ASSIGN(runner.inputs_.emplace_back(), example_value(*input));
      named.push_back({input->name(), runner.inputs_.back()});
    }
    if (named.size() != runner.inputs_.size()) runner.named_ = std::move(named);
    return runner;
  }

  /// The run's milliseconds.
  Result<double> time(const RunOptions& options = {}) {
    const Clock::time_point start = Clock::now();
    TYKE_TRY(named_.empty() ? session_.run_into(inputs_, outputs_, options)
                            : session_.run_named(named_, options).status());
    return milliseconds_since(start);
  }

 private:
  explicit Runner(const Session& session) : session_(session), outputs_(session.outputs().size()) {}

  const Session& session_;
  std::vector<Value> inputs_;
  std::vector<NamedValue>
      named_;  // only if they do not fit by position, as when one overrides an initializer
  std::vector<Value> outputs_;
};

class Bench : public Command {
 public:
  void declare(Flags& flags) override {
    flags.add("MODEL", "", model_, "An .onnx file");
    inputs_.declare(flags);
    session_.declare_threads(flags);
    flags.add("--runs", "R", runs_, "Warm runs to time (default: at least 5, for about a second)", 1,
              100'000'000);
    flags.add("--profile", profile_, "Also give the time by operator and node, from as many further runs");
    flags.add("--json", json_, "Print JSON");
    session_.declare(flags);
    flags.footer(
        "An input that is not given gets seeded floats or zeros, with 1 for each unknown extent.\n\n"
        "Example:\n  tyke bench model.onnx --input-dir test_data_set_0 --threads 1 --profile");
  }

  Result<int> run() override {
    const Clock::time_point start = Clock::now();
    TYKE_ASSIGN(const Session session, session_.open(model_));
    const double load = milliseconds_since(start);
    TYKE_ASSIGN(std::vector<NamedValue> inputs, inputs_.read(session));
    TYKE_ASSIGN(Runner runner, Runner::create(session, std::move(inputs)));
    TYKE_ASSIGN(const double first, runner.time());
    TYKE_ASSIGN(const std::vector<double> times, time_warm_runs(runner));
    const double median = (times[times.size() / 2] + times[(times.size() - 1) / 2]) / 2;
    const std::uint64_t peak = peak_resident_bytes();

    std::vector<NodeTime> node_times;
    for (std::size_t i = 0; profile_ && i < times.size(); ++i)
      TYKE_TRY(runner.time({.profile = &node_times}).status());
    const Profile profile(node_times, times.size());
    if (json_) {
      print(
          R"({"median_ms": {}, "min_ms": {}, "load_ms": {}, "first_ms": {}, "runs": {}, "peak_rss_bytes": {}, "isa": "{}"{}})",
          median, times.front(), load, first, times.size(), peak, isa_name, profile_ ? profile.json() : "");
      return 0;
    }
    print("median {} ms, min {} ms, over {} runs ({})", fixed(median, 4), fixed(times.front(), 4),
          times.size(), isa_name);
    print("load {} ms, first run {} ms, peak memory {} MB", fixed(load, 1), fixed(first, 3),
          fixed(static_cast<double>(peak) / 1e6, 1));
    if (profile_) profile.show();
    return 0;
  }

 private:
  /// Sorted.
  Result<std::vector<double>> time_warm_runs(Runner& runner) const {
    TYKE_TRY(runner.time().status());
    std::vector<double> times;
    times.reserve(runs_);
    const Clock::time_point start = Clock::now();
    const auto wants_more = [&] {
      return runs_ != 0 ? times.size() < runs_
                        : times.size() < 5 || (times.size() < 100'000 && milliseconds_since(start) < 1000);
    };
    while (wants_more()) {
      TYKE_ASSIGN(times.emplace_back(), runner.time());
    }
    std::ranges::sort(times);
    return times;
  }

  std::string model_;
  std::uint64_t runs_ = 0;
  bool profile_ = false;
  bool json_ = false;
  InputFlags inputs_;
  SessionFlags session_;
};

const CommandEntry bench_command(30, "bench", "Time warm runs of a model", std::make_unique<Bench>());

}  // namespace
}  // namespace tyke::cli
