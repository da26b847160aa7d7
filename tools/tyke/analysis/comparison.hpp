#pragma once

// Two models on the same inputs.

#include <optional>
#include <string>
#include <vector>

#include "../sessions.hpp"
#include "../values/errors.hpp"

namespace tyke::cli {

using Outputs = std::vector<Value>;

/// Float inputs are converted to the types that the session takes.
Result<Outputs> run_sample(const Session& session, Inputs sample);

struct ComparedValue {
  std::string name;
  std::string op;  ///< That makes it.
  Errors errors{};
};

/// Outputs are paired by name, or by position if the names differ.
Result<std::vector<ComparedValue>> compare_outputs(const Session& reference, const Session& other,
                                                   const std::vector<Inputs>& samples);

/// The largest of their relative errors.
double worst_error(const std::vector<ComparedValue>& values);

void show_errors(const std::vector<ComparedValue>& outputs);

/// A model, what failures call it, and the passes that replace those of the flags.
struct Contender {
  Model model;
  std::string label;
  std::optional<PassSet> passes{};
};

/// The float values of the main graph that both models still have after their passes, in the order in which
/// `other` computes them.
Result<std::vector<ComparedValue>> compare_inner_values(Contender reference, Contender other,
                                                        const std::vector<Inputs>& samples,
                                                        const SessionFlags& flags);

/// The relative errors along the graph.
std::string error_chart_svg(const std::vector<ComparedValue>& values, double drift);

}  // namespace tyke::cli
