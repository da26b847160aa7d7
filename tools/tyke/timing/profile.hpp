#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "tyke/graph/node.hpp"
#include "tyke/runtime/options.hpp"

namespace tyke::cli {

/// The time that a run spends in a node, or in all the nodes of an operator.
struct Share {
  std::string name;
  std::string op;
  double milliseconds = 0;
  std::size_t nodes = 0;
};

/// Where the time of an average run goes. The first two lists have the slowest first.
struct Profile {
  std::vector<Share> by_operator;
  std::vector<Share> by_node;
  std::vector<Share> in_order;  ///< The nodes as they run.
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
    in_order = by_node;
    for (const auto& [op, share] : operators) by_operator.push_back(share);
    for (auto* shares : {&by_operator, &by_node})
      std::ranges::stable_sort(*shares, std::greater(), &Share::milliseconds);
  }
};

}  // namespace tyke::cli
