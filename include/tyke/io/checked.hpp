#pragma once

// The checked tier: ONNX's own checker and symbolic shape inference. It links libonnx, and needs exceptions.

// clang-format off
#include "tyke/io/protobuf.hpp"
#include <onnx/checker.h>
#include <onnx/shape_inference/implementation.h>
// clang-format on

#include <cstddef>
#include <exception>
#include <new>
#include <string>
#include <vector>

#include "tyke/core/function_ref.hpp"
#include "tyke/graph/resolve.hpp"
#include "tyke/io/model_writer.hpp"

namespace tyke {
namespace detail {

[[gnu::cold]] inline Status calling_onnx(const char* what, FunctionRef<void()> call) {
  try {
    call();
    return {};
  } catch (const std::bad_alloc&) {
    return fail(Code::run_failed, "out of memory");
  } catch (const std::exception& error) {
    return fail_long(Code::invalid_model, "ONNX's {}: {}", what, error.what());
  }
}

/// `message` was written from `graph`, so their nodes and attributes are in the same order.
[[gnu::cold]] inline Status merge_inferred(const proto::GraphProto& message, Graph& graph,
                                           const MergeOptions& options) {
  for (const auto* infos : {&message.input(), &message.value_info(), &message.output()}) {
    for (const proto::ValueInfoProto& info : *infos) {
      NodeArg* const value = graph.find_arg(info.name());
      if (value == nullptr || !value->exists() || value->initializer() != nullptr) continue;
      TYKE_ASSIGN(const TypeInfo type, read_type(info.type()));
      TYKE_TRY(value->update_type_and_shape(type, options));
      if (infos == &message.value_info()) graph.declare(*value);
    }
  }
  int position = 0;
  for (const Node* node : graph.nodes()) {
    int index = 0;
    for (const proto::AttributeProto& attribute : message.node(position++).attribute()) {
      const Attribute& mine = node->attributes[static_cast<std::size_t>(index++)];
      if (attribute.has_g()) TYKE_TRY(merge_inferred(attribute.g(), *mine.graphs.front(), options));
    }
  }
  return {};
}

}  // namespace detail

/// Runs ONNX's checker, with its strict shape inference, on a file and its external data.
[[gnu::cold]] inline Status check_model_file(const std::string& path) {
  return detail::calling_onnx("checker", [&] { detail::proto::checker::check_model(path, true); });
}

/// The same for a model in memory, of less than 2 GB.
[[gnu::cold]] inline Status check_model(const Model& model) {
  detail::proto::ModelProto message;
  TYKE_TRY(detail::ModelWriter(model, message, {}).write());
  return detail::calling_onnx("checker", [&] { detail::proto::checker::check_model(message, true); });
}

/// Resolves the model, and merges the shapes that ONNX infers into its `NodeArg`s, which are then saved as
/// `value_info`. With `merge.strict` a node whose shapes do not fit is a failure.
[[gnu::cold]] inline Status resolve_with_shapes(Model& model, const ResolveOptions& options = {},
                                                const MergeOptions& merge = {}) {
  TYKE_TRY(resolve(model, options));
  detail::proto::ModelProto message;
  TYKE_TRY(
      detail::ModelWriter(model, message, {.location = "omitted", .smallest = 4096}).write());  // no weights
  TYKE_TRY(detail::calling_onnx("shape inference", [&] {
    detail::proto::shape_inference::InferShapes(
        message, detail::proto::OpSchemaRegistry::Instance(),
        detail::proto::ShapeInferenceOptions(false, merge.strict ? 1 : 0, true));
  }));
  return detail::merge_inferred(message.graph(), model.graph, merge);
}

}  // namespace tyke
