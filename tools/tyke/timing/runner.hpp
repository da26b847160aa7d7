#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "tyke/runtime/session.hpp"

namespace tyke::cli {

using Clock = std::chrono::steady_clock;

inline double milliseconds_since(Clock::time_point start) {
  return std::chrono::duration<double, std::milli>(Clock::now() - start).count();
}

/// Runs a session again and again on the same inputs.
class Runner {
 public:
  /// `named` has every input.
  Runner(const Session& session, std::vector<NamedValue> named)
      : session_(session), outputs_(session.outputs().size()) {
    std::map<std::string, Value> given;
    for (const NamedValue& input : named) given.emplace(input.name, input.value);
    for (const NodeArg* input : session.inputs()) inputs_.push_back(given[input->name()]);
    if (named.size() != inputs_.size()) named_ = std::move(named);
  }

  /// The run's milliseconds.
  Result<double> time(const RunOptions& options = {}) {
    const Clock::time_point start = Clock::now();
    TYKE_TRY(named_.empty() ? session_.run_into(inputs_, outputs_, options)
                            : session_.run_named(named_, options).status());
    return milliseconds_since(start);
  }

  /// The sorted milliseconds of `runs` runs, after one to warm up. 0 means at least 5, for about a second.
  Result<std::vector<double>> time_warm_runs(std::uint64_t runs) {
    TYKE_TRY(time().status());
    std::vector<double> times;
    times.reserve(runs);
    const Clock::time_point start = Clock::now();
    const auto wants_more = [&] {
      return runs != 0 ? times.size() < runs
                       : times.size() < 5 || (times.size() < 100'000 && milliseconds_since(start) < 1000);
    };
    while (wants_more()) {
      TYKE_ASSIGN(times.emplace_back(), time());
    }
    std::ranges::sort(times);
    return times;
  }

 private:
  const Session& session_;
  std::vector<Value> inputs_;
  std::vector<NamedValue>
      named_;  // only if they do not fit by position, as when one overrides an initializer
  std::vector<Value> outputs_;
};

}  // namespace tyke::cli
