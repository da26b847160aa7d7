#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "tyke/core/value.hpp"

namespace tyke::cli {

/// How many classes an output scores: along a float tensor's last axis that is longer than 1, or in each of a
/// sequence of maps. It is 0 for any other value.
std::size_t scored_classes(const Value& output);

/// Prints the best `count` classes of each row of such an output. `labels` may be null.
void show_top_classes(const Value& output, std::size_t count, const std::vector<std::string>* labels);

}  // namespace tyke::cli
