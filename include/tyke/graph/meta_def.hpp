#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "tyke/graph/attribute.hpp"

namespace tyke {

class Node;

enum class OperatorStatus : std::uint8_t { experimental, stable };

/// Describes the one node that stands for a fused part of a graph.
struct MetaDef {
  std::string name;
  std::string domain;
  int since_version = 1;
  OperatorStatus status = OperatorStatus::stable;
  std::vector<std::string> inputs{};
  std::vector<std::string> outputs{};
  /// Constants that the part reads. Those not among `inputs` move into the node's body.
  std::vector<std::string> constant_initializers{};
  std::vector<Attribute> attributes{};
  std::string doc_string{};
  /// Sets the types and shapes of the node's outputs. Without it they stay as they were before fusing.
  std::function<Status(Node&)> infer{};
};

}  // namespace tyke
