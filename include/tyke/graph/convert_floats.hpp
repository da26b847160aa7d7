#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "tyke/graph/conversion/raise_opset.hpp"
#include "tyke/graph/conversion/report.hpp"
#include "tyke/graph/conversion/retype.hpp"
#include "tyke/graph/conversion/scale_weights.hpp"
#include "tyke/graph/inline_functions.hpp"
#include "tyke/graph/passes/lift_constants.hpp"
#include "tyke/graph/resolve.hpp"

namespace tyke {

/// The types that a float model can be converted to.
inline constexpr ElementSet conversion_targets = detail::narrow_floats | ElementSet{ElementType::float64};

struct ConversionOptions {
  /// With float16, bfloat16 or double the model computes in that type. With an 8-bit float it still computes
  /// in float, and only its weights and embeddings are stored in the type, each with a scale.
  ElementType to = ElementType::float16;

  /// Leaves the model's inputs and outputs float.
  bool keep_io_types = false;
};

namespace detail::inline TYKE_ISA {

/// The first opset at which the standard lets the model use `type` on as many nodes as it ever will.
inline int opset_for(Model& model, ElementType type) {
  constexpr int first_with_fp8 = 19;
  constexpr int first_with_bfloat16 = 13;
  if (fp8_types.contains(type)) return std::max(model.opset(), first_with_fp8);
  if (type != ElementType::bfloat16) return model.opset();
  int opset = std::max(model.opset(), first_with_bfloat16);
  for (const Graph* graph : graphs_in(model.graph)) {
    for (const Node* node : graph->nodes()) {
      if (!node->domain.empty() || node->input(0) == nullptr || !is_float(node->input(0))) continue;
      for (const spec::SchemaRow& row : spec::versions_of({}, node->op_type)) {
        const spec::Schema schema{&row};
        if (row.since > highest_raised_opset ||
            !schema.variable(schema.input(0)->variable).in_spec().contains(type))
          continue;
        opset = std::max(opset, schema.since());
        break;
      }
    }
  }
  return opset;
}

/// Leaves a resolved model in which every node has a schema, and every constant is an initializer.
inline Status prepare_conversion(Model& model) {
  TYKE_TRY(inline_functions(model).status());
  model.import_opset({}, highest_raised_opset);
  TYKE_TRY(resolve(model));
  if (model.ir_version < 4) {
    std::vector<NodeArg*> fed(model.graph.inputs().begin(), model.graph.inputs().end());
    std::erase_if(fed, [](const NodeArg* input) { return input->initializer() != nullptr; });
    model.graph.set_inputs(fed);
    model.ir_version = 4;
  }
  for (Graph* graph : graphs_in(model.graph)) {
    for (const Node* node : graph->nodes()) {
      if (node->schema) continue;
      return fail_long(Code::unsupported, "{}: the types of an unknown operator cannot be changed",
                       describe(*node));
    }
    TYKE_TRY(lift_constants(*graph));
  }
  return resolve(model);
}

}  // namespace detail::inline TYKE_ISA

inline namespace TYKE_ISA {

/// Rewrites a float model in another type, and raises its opset if the standard needs that. An operator for
/// which the standard lacks the type stays float between Casts. After a failure the model is unusable.
inline Result<ConversionReport> convert_floats(Model& model, const ConversionOptions& options) {
  if (!conversion_targets.contains(options.to)) {
    return fail(Code::bad_argument, "a model cannot be converted to {}, only to {}", options.to,
                conversion_targets);
  }
  TYKE_TRY(detail::prepare_conversion(model));
  ConversionReport report;
  const bool weights_only = detail::fp8_types.contains(options.to);
  if (const int opset = detail::opset_for(model, options.to); opset > model.opset()) {
    detail::OpsetRaiser raiser(model, opset);
    if (const Node* obstacle = raiser.obstacle(); obstacle == nullptr) {
      TYKE_TRY(raiser.raise());
      TYKE_TRY(resolve(model));
    } else if (weights_only) {
      return detail::fail_long(Code::unsupported, "{} weights need opset {}, to which {} cannot be moved",
                               options.to, opset, describe(*obstacle));
    } else {
      report.beyond_the_standard = describe(*obstacle);
    }
  }

  if (weights_only) {
    TYKE_TRY(detail::scale_weights(model.graph, options.to, report));
  } else {
    detail::FreshNames names(model.graph);
    const detail::Retyper::Settings settings{options.to, !report.beyond_the_standard.empty(), names, report};
    TYKE_TRY(detail::Retyper(settings, model.graph, options.keep_io_types ? ElementType::float32 : options.to)
                 .run());
  }
  TYKE_TRY(resolve(model));
  return report;
}

}  // namespace TYKE_ISA
}  // namespace tyke
