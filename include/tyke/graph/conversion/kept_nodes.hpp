#pragma once

#include <algorithm>
#include <functional>
#include <set>
#include <string>

#include "tyke/graph/node.hpp"

namespace tyke::detail {

/// The nodes that a conversion leaves in float, each by its name, its operator or one of its outputs.
using KeptNodes = std::set<std::string, std::less<>>;

inline bool is_kept(const Node& node, const KeptNodes& kept) {
  const auto is_listed = [&](const std::string& name) { return !name.empty() && kept.contains(name); };
  return is_listed(node.name) || is_listed(node.op_type) ||
         std::ranges::any_of(node.outputs(), is_listed, &NodeArg::name);
}

}  // namespace tyke::detail
