#pragma once

// The checked tier: ONNX's own checker and symbolic shape inference. It links libonnx, and needs exceptions.

// clang-format off
#include "tyke/io/value_info.hpp"
#include "tyke/io/save_model.hpp"
#include "tyke/io/wire/generated_fields.hpp"
#include "tyke/io/protobuf.hpp"
#include <onnx/checker.h>
#include <onnx/shape_inference/implementation.h>
// clang-format on

#include <algorithm>
#include <cstddef>
#include <exception>
#include <new>
#include <string>
#include <vector>

#include "tyke/core/function_ref.hpp"
#include "tyke/graph/resolve.hpp"
#include "tyke/io/external_data.hpp"
#include "tyke/io/external_tensors.hpp"
#include "tyke/io/file_kind.hpp"
#include "tyke/io/model_writer.hpp"
#include "tyke/io/wire/form.hpp"
#include "tyke/platform/input_file.hpp"

namespace tyke {
namespace detail {

inline Status calling_onnx(const char* what, FunctionRef<void()> call) {
  try {
    call();
    return {};
  } catch (const std::bad_alloc&) {
    return fail(Code::run_failed, "out of memory");
  } catch (const std::exception& error) {
    std::string text = error.what();
    std::ranges::replace(text, '\n', ' ');
    return fail_long(Code::invalid_model, "ONNX's {}: {}", what, text);
  }
}

inline Result<proto::ModelProto> message_of(const Model& model, const ModelWriter::External& external = {}) {
  TYKE_ASSIGN(const std::string bytes, serialize_with(model, external));
  proto::ModelProto message;
  if (!parse(message, bytes, wire::max_depth)) return invalid("the model nests too deeply for protobuf");
  return message;
}

using ProtoNodes = decltype(proto::GraphProto().node());

/// Fails if a node of the domain means something else in `opset` than in `known`.
inline Status check_unchanged_since(ProtoNodes nodes, std::string_view domain, int known, int opset) {
  for (const proto::NodeProto& node : nodes) {
    const std::optional<spec::Schema> schema = spec::find_schema(domain, node.op_type(), opset);
    if (spec::canonical_domain(node.domain()) == domain && schema && schema->since() > known) {
      return fail(Code::unsupported, "the ONNX library of this build knows opsets up to {}, and not {}-{}",
                  known, schema->name(), schema->since());
    }
    for (const proto::AttributeProto& attribute : node.attribute())
      TYKE_TRY(check_unchanged_since(attribute.g().node(), domain, known, opset));
  }
  return {};
}

/// Of a model or a function.
template <class Importer>
Status import_known_opsets(Importer& importer, ProtoNodes nodes) {
  const auto& ranges = proto::OpSchemaRegistry::DomainToVersionRange::Instance().Map();
  for (proto::OperatorSetIdProto& opset : *importer.mutable_opset_import()) {
    const std::string_view domain = spec::canonical_domain(opset.domain());
    const auto range = ranges.find(std::string(domain));
    if (range == ranges.end() || opset.version() <= range->second.second) continue;
    const int known = range->second.second;
    if (opset.version() > spec::newest_opset(domain))
      return fail(Code::unsupported, "the ONNX library of this build knows opsets up to {}, not {}", known,
                  opset.version());
    TYKE_TRY(check_unchanged_since(nodes, domain, known, static_cast<int>(opset.version())));
    opset.set_version(known);
  }
  return {};
}

/// The linked ONNX may be older than tyke's tables, and would call a later model invalid. It is shown the
/// newest opsets that it knows, where they say the same.
inline Status make_known_to_onnx(proto::ModelProto& message) {
  for (proto::FunctionProto& function : *message.mutable_functions())
    TYKE_TRY(import_known_opsets(function, function.node()));
  return import_known_opsets(message, message.graph().node());
}

inline Status run_checker(proto::ModelProto& message) {
  TYKE_TRY(make_known_to_onnx(message));
  // ONNX's tools stamp their own IR version on models that use nothing of it.
  if (message.ir_version() <= wire::newest_ir_version)
    message.set_ir_version(std::min<std::int64_t>(message.ir_version(), proto::IR_VERSION));
  return calling_onnx("checker", [&] { proto::checker::check_model(message, true); });
}

/// `message` was written from `graph`, so their nodes and attributes are in the same order.
inline Status merge_inferred(const proto::GraphProto& message, Graph& graph, const MergeOptions& options) {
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

/// Runs ONNX's checker, with its strict shape inference, on a file. Its external data must lie where
/// `load_model` accepts it: ONNX's own rule refuses every link, and so the Hugging Face cache.
inline Status check_model_file(const std::string& path) {
  TYKE_ASSIGN(const auto file, detail::InputFile::open(path, Code::invalid_model));
  const detail::ModelFolder folder = detail::ModelFolder::of_file(path);
  return detail::catching_out_of_memory([&]() -> Status {
    detail::proto::ModelProto message;
    if (!detail::parse(message, file->bytes(), detail::wire::max_depth))
      return invalid("not an ONNX model: {}", detail::what_it_looks_like(file->bytes()));
    for (std::string* location : detail::external_locations(message)) {
      TYKE_ASSIGN(const std::string data_path, folder.locate(*location));
      TYKE_TRY(detail::InputFile::open(data_path, Code::invalid_model).status());
      *location = "#checked";  // ONNX takes a location that starts with '#' for data in memory
    }
    return detail::run_checker(message);
  });
}

/// The same for a model in memory, of less than 2 GB.
inline Status check_model(const Model& model) {
  TYKE_ASSIGN(detail::proto::ModelProto message, detail::message_of(model));
  return detail::run_checker(message);
}

/// Resolves the model, and merges the shapes that ONNX infers into its `NodeArg`s, which are then saved as
/// `value_info`. With `merge.strict` a node whose shapes do not fit is a failure.
inline Status resolve_with_shapes(Model& model, const ResolveOptions& options = {},
                                  const MergeOptions& merge = {}) {
  TYKE_TRY(resolve(model, options));
  const detail::ModelWriter::External no_weights{.location = "omitted", .smallest = 4096};
  TYKE_ASSIGN(detail::proto::ModelProto message, detail::message_of(model, no_weights));
  TYKE_TRY(detail::make_known_to_onnx(message));
  TYKE_TRY(detail::calling_onnx("shape inference", [&] {
    detail::proto::shape_inference::InferShapes(
        message, detail::proto::OpSchemaRegistry::Instance(),
        detail::proto::ShapeInferenceOptions(false, merge.strict ? 1 : 0, true));
  }));
  return detail::merge_inferred(message.graph(), model.graph, merge);
}

}  // namespace tyke
