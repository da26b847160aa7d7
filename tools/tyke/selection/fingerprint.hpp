#pragma once

#include <cstddef>

#include "tyke/graph/graph.hpp"

namespace tyke::cli {

/// A hash of what a graph computes and how: its operators in order, their attributes, the edges between them
/// and the constants. Names do not count.
std::size_t fingerprint_of(Graph& root);

}  // namespace tyke::cli
