#pragma once

#include <cstddef>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>

#include "tyke/types/element_type.hpp"

namespace tyke::cli {

/// What is asked of one operator of the spec table.
struct Requirement {
  std::set<int> opsets;
  std::map<std::size_t, ElementSet>
      inputs;  ///< By position. A variable that no position names needs all its types.
  std::map<std::size_t, ElementSet> outputs;
  bool all_types = false;
};

/// By domain, which is empty for `ai.onnx`, and name.
using Requirements = std::map<std::pair<std::string, std::string>, Requirement>;

}  // namespace tyke::cli
