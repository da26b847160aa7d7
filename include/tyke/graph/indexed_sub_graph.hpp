#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "tyke/graph/meta_def.hpp"
#include "tyke/graph/node.hpp"

namespace tyke {

/// Where a fused node's schema comes from.
enum class SchemaSource : std::uint8_t {
  create,           ///< Made afresh from the `MetaDef`, for this node alone.
  reuse_or_create,  ///< The one in `Model::fused_schemas` with that domain and name, added if there is none.
  existing,  ///< One that is there already: in `Model::fused_schemas`, or an operator of the spec table.
};

/// A part of a graph, such as one that a provider claims.
struct IndexedSubGraph {
  std::vector<NodeIndex> nodes;
  std::optional<MetaDef> meta_def{};  ///< Required for more than one node.
  SchemaSource schema_source = SchemaSource::create;
};

}  // namespace tyke
