#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "tyke/graph/conversion/raise_opset.hpp"
#include "tyke/graph/conversion/report.hpp"
#include "tyke/graph/conversion/retype.hpp"
#include "tyke/graph/conversion/scale_weights.hpp"
#include "tyke/graph/conversion/widen.hpp"
#include "tyke/graph/inline_functions.hpp"
#include "tyke/graph/passes/lift_constants.hpp"
#include "tyke/graph/resolve.hpp"

namespace tyke {

/// The types that a model can be converted to.
inline constexpr ElementSet conversion_targets =
    detail::narrow_floats | ElementSet{ElementType::float32, ElementType::float64};

struct ConversionOptions {
  /// With float, float16, bfloat16 or double the model computes in that type. With an 8-bit float it still
  /// computes in float, and only its weights and embeddings are stored in the type, each with a scale.
  ElementType to = ElementType::float16;

  /// Leaves the types of the model's inputs and outputs as they are.
  bool keep_io_types = false;

  /// The nodes to leave in float, each by its name, its operator or one of its outputs.
  std::vector<std::string> keep{};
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

/// Takes a prepared model of any float type, and leaves it prepared and in float but for the type `target`.
inline Status bring_to_float(Model& model, ElementType target, ConversionReport& report) {
  TYKE_TRY(widen_model(model.graph, types_to_widen(model.graph, target), target, report));
  return resolve(model);
}

/// Moves a prepared model to at least this opset, which weights of `type` need.
inline Status raise_opset_for(Model& model, int opset, ElementType type) {
  if (opset <= model.opset()) return {};
  OpsetRaiser raiser(model, opset);
  if (const Node* obstacle = raiser.obstacle()) {
    return fail_long(Code::unsupported, "{} weights need opset {}, to which {} cannot be moved", type, opset,
                     describe(*obstacle));
  }
  TYKE_TRY(raiser.raise());
  return resolve(model);
}

/// Takes a prepared model in float.
inline Status convert_from_float(Model& model, const ConversionOptions& options, ConversionReport& report) {
  const KeptNodes kept(options.keep.begin(), options.keep.end());
  const int opset = opset_for(model, options.to);
  if (fp8_types.contains(options.to)) {
    TYKE_TRY(raise_opset_for(model, opset, options.to));
    return scale_weights(model.graph, options.to, kept, report);
  }
  if (const Node* obstacle = opset > model.opset() ? OpsetRaiser(model, opset).obstacle() : nullptr) {
    report.beyond_the_standard = describe(*obstacle);
  } else {
    TYKE_TRY(raise_opset_for(model, opset, options.to));
  }
  FreshNames names(model.graph);
  const Retyper::Settings settings{options.to, !report.beyond_the_standard.empty(), kept, names, report};
  return Retyper(settings, model.graph, options.keep_io_types ? ElementType::float32 : options.to).run();
}

}  // namespace detail::inline TYKE_ISA

inline namespace TYKE_ISA {

/// Rewrites a model in another float type, and raises its opset if the standard needs that. An operator for
/// which the standard lacks the type stays float between Casts. After a failure the model is unusable.
inline Result<ConversionReport> convert_floats(Model& model, const ConversionOptions& options) {
  if (!conversion_targets.contains(options.to)) {
    return fail(Code::bad_argument, "a model cannot be converted to {}, only to {}", options.to,
                conversion_targets);
  }
  TYKE_TRY(detail::prepare_conversion(model));
  const detail::BoundaryTypes boundary(model.graph);
  ConversionReport report;
  TYKE_TRY(detail::bring_to_float(model, options.to, report));
  if (options.to != ElementType::float32) {
    report = {};
    TYKE_TRY(detail::convert_from_float(model, options, report));
    TYKE_TRY(resolve(model));
  }
  if (!options.keep_io_types) return report;
  TYKE_TRY(boundary.restore(model.graph));
  TYKE_TRY(resolve(model));
  return report;
}

}  // namespace TYKE_ISA
}  // namespace tyke
