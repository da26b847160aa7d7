#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "tyke/graph/graph.hpp"

namespace tyke {

/// The version of an operator domain that a model or function imports.
struct Opset {
  std::string domain;
  int version = 0;
};

/// An operator that a model defines for itself. The body's inputs and outputs are its formal arguments.
struct Function {
  std::string name;
  std::string domain;
  std::string overload;
  std::vector<Opset> opsets;
  std::vector<std::string> attribute_names;  ///< Of the attributes that have no default.
  std::vector<Attribute> attribute_defaults;
  Graph body;
  Annotations annotations;
};

/// All that an `.onnx` file holds.
struct Model {
  Graph graph;
  std::vector<Opset> opsets;
  std::vector<Function> functions;
  /// The schemas of fused nodes that later ones can share by domain and name. A host may add its own.
  std::vector<std::shared_ptr<const MetaDef>> fused_schemas;
  std::int64_t ir_version = 10;
  std::int64_t model_version = 0;
  std::string producer_name;
  std::string producer_version;
  std::string domain;
  Annotations annotations;
  /// Faults of the file that the loader has mended. `resolve` warns of them, or refuses them if it is strict.
  std::vector<Status> mended;

  // Out of line, because each would otherwise be expanded wherever a model is passed on.
  [[gnu::noinline]] Model() = default;
  [[gnu::noinline]] Model(const Model&) = default;
  [[gnu::cold, gnu::noinline]] Model(Model&&) noexcept = default;
  [[gnu::noinline]] Model& operator=(const Model&) = default;
  [[gnu::noinline]] Model& operator=(Model&&) noexcept = default;
  [[gnu::cold, gnu::noinline]] ~Model() = default;

  /// The imported version of a domain, or 0.
  int opset(std::string_view op_domain = {}) const;

  /// Imports a domain, unless some version of it is imported already.
  void import_opset(std::string_view op_domain, int version) {
    if (opset(op_domain) == 0) opsets.push_back({std::string(op_domain), version});
  }
};

namespace detail {

/// The version of a domain in a list of imports, or 0. Of two imports the higher counts.
[[gnu::noinline]] inline int imported_version(const std::vector<Opset>& opsets, std::string_view domain) {
  int version = 0;
  for (const Opset& opset : opsets) {
    if (spec::canonical_domain(opset.domain) == spec::canonical_domain(domain)) {
      version = std::max(version, opset.version);
    }
  }
  return version;
}

}  // namespace detail

inline int Model::opset(std::string_view op_domain) const {
  return detail::imported_version(opsets, op_domain);
}

}  // namespace tyke
