#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "../sessions.hpp"
#include "tyke/graph/conversion/report.hpp"

namespace tyke::cli {

struct ConversionSettings {
  ElementType to = ElementType::undefined;  ///< A float type, int8 or int4.
  bool keep_io_types = false;
  bool reduce_range = false;    ///< Gives int8 weights 7 bits.
  std::size_t block_size = 32;  ///< Of int4 weights.
};

/// The least and the most that a value was on the samples, with 0 between them.
struct ValueRange {
  float least = 0;
  float most = 0;
};
using ValueRanges = std::map<std::string, ValueRange, std::less<>>;

struct Converted {
  Model model;
  ConversionReport report{};
  std::size_t quantized_values = 0;
};

/// A node of the main graph, as `--keep` can name it.
struct KeepableNode {
  std::string name;
  std::size_t weight_bytes = 0;
};

/// Converts one model again and again, with different nodes left in float.
class ModelConverter {
 public:
  /// The types that `ConversionSettings::to` may be.
  static ElementSet targets();

  static Result<ModelConverter> create(Model model, const ConversionSettings& settings,
                                       const SessionFlags& flags);

  /// Makes int8 conversions quantise the values between nodes too, to the ranges that they have on these
  /// samples.
  Status calibrate(const std::vector<Inputs>& samples, const SessionFlags& flags);

  /// Whether a node, an operator or a node's output has this name.
  bool knows(const std::string& name) const { return names_.contains(name); }

  /// Those whose keeping can matter, in the order in which they run.
  std::vector<KeepableNode> keepable_nodes() const;

  Result<Converted> convert(const std::vector<std::string>& keep) const;

 private:
  bool is_to_integers() const {
    return settings_.to == ElementType::int8 || settings_.to == ElementType::int4;
  }

  ConversionSettings settings_;
  Model model_;     ///< In float if it goes to integers.
  Model original_;  ///< Prepared, with the types that it came with.
  std::set<std::string> names_;
  std::optional<ValueRanges> ranges_;
};

}  // namespace tyke::cli
