#include <algorithm>
#include <cmath>

#include "io/shape_pins.hpp"
#include "print.hpp"
#include "sessions.hpp"
#include "timing/profile.hpp"
#include "timing/runner.hpp"
#include "tyke/platform/peak_memory.hpp"
#include "tyke/types/isa.hpp"
#include "values/examples.hpp"

namespace tyke::cli {
namespace {

std::string profile_json(const Profile& profile) {
  const auto list = [](const std::vector<Share>& shares) {
    std::string text;
    for (const Share& share : shares) {
      text +=
          detail::formatted(R"({}{"name": {}, "op": {}, "nodes": {}, "ms": {}})", text.empty() ? "" : ", ",
                            json_string(share.name), json_string(share.op), share.nodes, share.milliseconds);
    }
    return text;
  };
  return detail::formatted(R"(, "operators": [{}], "nodes": [{}])", list(profile.by_operator),
                           list(profile.by_node));
}

/// An average run in the Trace Event Format, whose times are microseconds.
std::string trace_json(const Profile& profile) {
  std::vector<std::string> events;
  double start = 0;
  for (const Share& share : profile.in_order) {
    const double nanoseconds = std::round(share.milliseconds * 1e6);
    events.push_back(detail::formatted(
        R"({"name": {}, "cat": "node", "ph": "X", "pid": 1, "tid": 1, "ts": {}, "dur": {}, "args": {"node": {}}})",
        json_string(share.op), fixed(start / 1e3, 3), fixed(nanoseconds / 1e3, 3), json_string(share.name)));
    start += nanoseconds + 1;  // so that no rounding makes them overlap
  }
  return R"({"displayTimeUnit": "ms", "traceEvents": [)" + joined(events) + "]}\n";
}

std::string inputs_json(const Inputs& inputs) {
  std::vector<std::string> items;
  for (const auto& [name, value] : inputs) {
    items.push_back(detail::formatted(R"({"name": {}, "type": "{}", "shape": {}})", json_string(name),
                                      value.element_type(), value.tensor().shape()));
  }
  return joined(items);
}

void show_profile(const Profile& profile) {
  constexpr std::size_t most_nodes = 20;
  const auto time = [&](const Share& share) {
    return padded(fixed(share.milliseconds, 3), -10) +
           padded(fixed(profile.total > 0 ? 100 * share.milliseconds / profile.total : 0, 1), -7);
  };
  print("\n        ms      %  nodes  operator");
  for (const Share& share : profile.by_operator)
    print("{}{}  {}", time(share), padded(std::to_string(share.nodes), -7), printable(share.op));
  print("\n        ms      %  slowest nodes");
  for (const Share& share : std::span(profile.by_node).first(std::min(most_nodes, profile.by_node.size()))) {
    print("{}  {} ({})", time(share), printable(share.name), printable(share.op));
  }
}

class Bench : public Command {
 public:
  void declare(Flags& flags) override {
    flags.add("MODEL", "", model_, "An .onnx file");
    inputs_.declare(flags);
    flags.add("--shape", "NAME=DIMS", shapes_, shape_flag_help);
    session_.declare_cpu(flags);
    flags.add("--runs", "R", runs_, "Warm runs to time (default: at least 5, for about a second)", 1,
              100'000'000);
    flags.add("--profile", profile_, "Also give the time by operator and node, from as many further runs");
    flags.add("--trace", "FILE", trace_, "Write the profile as a trace that Perfetto opens");
    flags.add("--json", json_, "Print JSON");
    session_.declare(flags);
    flags.footer(
        "An input that is not given gets seeded values that suit its use.\n\n"
        "Example:\n  tyke bench model.onnx --shape x=1,3,640,640 --threads 1 --profile");
  }

  Result<int> run() override {
    const Clock::time_point start = Clock::now();
    OutputFiles files;
    inputs_.protect_from(files);
    TYKE_ASSIGN(Model model, read_model(model_, files));
    TYKE_ASSIGN(const Session session, session_.open(std::move(model), model_));
    const double load = milliseconds_since(start);
    TYKE_ASSIGN(Inputs inputs, inputs_.read(session));
    if (!shapes_.empty() || !has_all_inputs(session, inputs))
      TYKE_TRY(add_examples(model_, shapes_, session_.options()->limits.memory, inputs));
    for (std::size_t i = 0; !json_ && i < inputs.size(); ++i)
      print("input {}: {}{}", printable(inputs[i].name), inputs[i].value.element_type(),
            inputs[i].value.tensor().shape());
    Runner runner(session, inputs);
    TYKE_ASSIGN(const double first, runner.time());
    TYKE_ASSIGN(const std::vector<double> times, runner.time_warm_runs(runs_));
    const double median = (times[times.size() / 2] + times[(times.size() - 1) / 2]) / 2;
    const std::string_view isa = (*session_.kernels())->isa();
    const std::uint64_t peak = detail::peak_resident_bytes();

    std::vector<NodeTime> node_times;
    for (std::size_t i = 0; (profile_ || !trace_.empty()) && i < times.size(); ++i)
      TYKE_TRY(runner.time({.profile = &node_times}).status());
    const Profile profile(node_times, times.size());
    if (!trace_.empty()) TYKE_TRY(files.add(trace_, trace_json(profile)));
    TYKE_TRY(files.commit());
    if (json_) {
      print(
          R"({"median_ms": {}, "min_ms": {}, "load_ms": {}, "first_ms": {}, "runs": {}, "peak_rss_bytes": {}, "isa": "{}", "inputs": [{}]{}})",
          median, times.front(), load, first, times.size(), peak, isa, inputs_json(inputs),
          profile_ ? profile_json(profile) : "");
      return 0;
    }
    print("median {} ms, min {} ms, over {} runs ({})", fixed(median, 4), fixed(times.front(), 4),
          times.size(), isa);
    print("load {} ms, first run {} ms, peak memory {} MB", fixed(load, 1), fixed(first, 3),
          fixed(static_cast<double>(peak) / 1e6, 1));
    if (profile_) show_profile(profile);
    return 0;
  }

 private:
  std::string model_;
  std::uint64_t runs_ = 0;
  std::vector<std::string> shapes_;
  std::string trace_;
  bool profile_ = false;
  bool json_ = false;
  InputFlags inputs_;
  SessionFlags session_;
};

const CommandEntry bench_command(30, "bench", "Time warm runs of a model", std::make_unique<Bench>());

}  // namespace
}  // namespace tyke::cli
