#pragma once

#include <cstddef>

#include "tyke/graph/model.hpp"

namespace tyke::cli {

/// The work of one run in products, convolutions and recurrent layers.
struct Arithmetic {
  double multiply_adds = 0;
  std::size_t uncounted_nodes =
      0;  ///< Of those kinds: in a subgraph, of open shapes, or with no formula here.
};

/// For the shapes that the inputs declare. It reads no large weight. The model must be resolved, with its
/// functions inlined.
Arithmetic count_arithmetic(Model& model);

}  // namespace tyke::cli
