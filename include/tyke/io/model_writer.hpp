#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "tyke/core/out_of_memory.hpp"
#include "tyke/graph/fused_functions.hpp"
#include "tyke/graph/model.hpp"
#include "tyke/io/function_names.hpp"
#include "tyke/io/output_file.hpp"
#include "tyke/io/value_info.hpp"

namespace tyke::detail {

inline void write_layout(const Tensor& tensor, proto::TensorProto& to) {
  to.set_data_type(static_cast<std::int32_t>(tensor.type()));
  for (const std::int64_t extent : tensor.shape()) to.add_dims(extent);
}

inline void write_tensor(const Tensor& tensor, proto::TensorProto& to) {
  write_layout(tensor, to);
  for (const std::string& text : tensor.elements<std::string>()) to.add_string_data(text);
  if (tensor.type() != ElementType::string) to.mutable_raw_data()->assign(raw_bytes(tensor));
}

/// Turns a `Model` into a ModelProto.
class ModelWriter {
 public:
  /// Where tensors of at least `smallest` bytes go instead of into the message.
  struct External {
    OutputFile* file = nullptr;  ///< Without one their elements are dropped.
    std::string location{};      ///< Without one they stay in the message.
    std::size_t smallest = 0;
  };

  ModelWriter(const Model& model, proto::ModelProto& to, External external)
      : model_(model), message_(to), external_(std::move(external)), function_names_(model) {}

  Status write() {
    const Model& model = model_;
    proto::ModelProto& to = message_;
    write_annotations(model.annotations, to);
    to.set_ir_version(model.ir_version);
    if (model.model_version != 0) to.set_model_version(model.model_version);
    if (!model.producer_name.empty()) to.set_producer_name(model.producer_name);
    if (!model.producer_version.empty()) to.set_producer_version(model.producer_version);
    if (!model.domain.empty()) to.set_domain(model.domain);
    write(model.opsets, *to.mutable_opset_import());
    for (const Function& function : model.functions) TYKE_TRY(write(function, *to.add_functions()));
    return write(model.graph, *to.mutable_graph());
  }

 private:
  static void write(const std::vector<Opset>& opsets, Repeated<proto::OperatorSetIdProto>& to) {
    for (const Opset& opset : opsets) {
      proto::OperatorSetIdProto& written = *to.Add();
      written.set_domain(opset.domain);
      written.set_version(opset.version);
    }
  }

  /// Leaves out the descriptions of values that edits have taken out of the graph.
  static void write_declared(const Graph& graph, Repeated<proto::ValueInfoProto>& to) {
    const bool edited = graph.node_count() != graph.index_limit();
    for (const NodeArg* value : graph.declared()) {
      const bool live =
          value->producer() != nullptr || value->initializer() != nullptr || !value->consumers().empty();
      if (live || !edited) *to.Add() = to_proto(*value);
    }
  }

  Status write(const Function& function, proto::FunctionProto& to) {
    write_annotations(function.annotations, to);
    to.set_name(function.name);
    to.set_domain(function.domain);
    if (!function.overload.empty()) to.set_overload(function.overload);
    write(function.opsets, *to.mutable_opset_import());
    for (const std::string& name : function.attribute_names) to.add_attribute(name);
    for (const Attribute& attribute : function.attribute_defaults)
      TYKE_TRY(write(attribute, *to.add_attribute_proto()));
    for (const NodeArg* value : function.body.inputs()) to.add_input(value->name());
    for (const NodeArg* value : function.body.outputs()) to.add_output(value->name());
    write_declared(function.body, *to.mutable_value_info());
    for (const NodeArg* value : function.body.initializers()) {  // a function has none in ONNX
      proto::NodeProto& constant = *to.add_node();
      constant.set_op_type("Constant");
      constant.add_output(value->name());
      TYKE_TRY(write(Attribute("value", value->initializer()->tensor), *constant.add_attribute()));
    }
    for (const Node* node : function.body.nodes()) TYKE_TRY(write(*node, *to.add_node()));
    return {};
  }

  Status write(const Graph& graph, proto::GraphProto& to) {
    write_annotations(graph.annotations, to);
    to.set_name(graph.name.empty() ? "graph" : graph.name);  // the standard asks for one
    for (const NodeArg* value : graph.inputs()) *to.add_input() = to_proto(*value);
    for (const NodeArg* value : graph.outputs()) *to.add_output() = to_proto(*value);
    write_declared(graph, *to.mutable_value_info());
    for (const NodeArg* value : graph.initializers()) {
      const StoredTensor& stored = *value->initializer();
      TYKE_TRY(stored.sparse ? write(stored, value->name(), *to.add_sparse_initializer())
                             : write(stored, value->name(), *to.add_initializer()));
    }
    for (const Node* node : graph.nodes()) TYKE_TRY(write(*node, *to.add_node()));
    return {};
  }

  /// Makes the node a call of the function that it stands for, and adds that unless the model has its like.
  Status write_as_call(const Node& node, proto::NodeProto& to) {
    TYKE_ASSIGN(const Function function, function_of(node, model_));
    proto::FunctionProto written;
    TYKE_TRY(write(function, written));
    const auto [chosen, is_new] = function_names_.name_for(written, !node.body);
    to.set_op_type(chosen.name);
    written.set_name(chosen.name);
    if (!chosen.overload.empty()) {
      to.set_overload(chosen.overload);
      written.set_overload(chosen.overload);
    }
    if (is_new) *message_.add_functions() = std::move(written);
    // The IR versions that brought overloads, and functions.
    message_.set_ir_version(std::max<std::int64_t>(message_.ir_version(), chosen.overload.empty() ? 8 : 10));
    return {};
  }

  Status write(const Node& node, proto::NodeProto& to) {
    write_annotations(node.annotations, to);
    if (node.opset_is_pinned && node.schema) {
      const auto as_saved = spec::find_schema(node.domain, node.op_type, model_.opset(node.domain));
      if (!as_saved || as_saved->row != node.schema->row) {
        return fail_long(Code::invalid_model,
                         "{} came from a function, and would mean something else at the model's opset {}",
                         describe(node), model_.opset(node.domain));
      }
    }
    to.set_op_type(node.op_type);
    if (!node.name.empty()) to.set_name(node.name);
    if (!node.domain.empty()) to.set_domain(node.domain);
    if (!node.overload.empty()) to.set_overload(node.overload);
    const bool specialised = is_portable_fusion(node);  // its function has the attributes built in
    for (const NodeArg* value : node.inputs()) {
      if (value->exists() || !specialised) to.add_input(value->name());
    }
    for (const NodeArg* value : node.outputs()) to.add_output(value->name());
    if (specialised || node.body) TYKE_TRY(write_as_call(node, to));
    if (specialised) return {};
    for (const Attribute& attribute : node.attributes) TYKE_TRY(write(attribute, *to.add_attribute()));
    return {};
  }

  Status write(const Attribute& attribute, proto::AttributeProto& to) {
    const auto is = [&](AttributeKind kind) { return attribute.kind == kind; };
    to.set_name(attribute.name);
    to.set_type(static_cast<proto::AttributeProto::AttributeType>(attribute.kind));
    if (!attribute.doc_string.empty()) to.set_doc_string(attribute.doc_string);
    if (!attribute.reference.empty()) {
      to.set_ref_attr_name(attribute.reference);
      return {};
    }
    if (is(AttributeKind::floating)) to.set_f(attribute.floating);
    if (is(AttributeKind::integer)) to.set_i(attribute.integer);
    if (is(AttributeKind::string)) to.set_s(attribute.string);
    for (const float value : attribute.floats) to.add_floats(value);
    for (const std::int64_t value : attribute.integers) to.add_ints(value);
    for (const std::string& value : attribute.strings) to.add_strings(value);
    for (const TypeInfo& type : attribute.types)
      write_type(type, is(AttributeKind::type) ? *to.mutable_tp() : *to.add_type_protos());
    for (const auto& graph : attribute.graphs) {
      TYKE_TRY(write(*graph, is(AttributeKind::graph) ? *to.mutable_g() : *to.add_graphs()));
    }
    for (const StoredTensor& stored : attribute.tensors) {
      if (stored.sparse) {
        TYKE_TRY(
            write(stored, stored.name,
                  is(AttributeKind::sparse_tensor) ? *to.mutable_sparse_tensor() : *to.add_sparse_tensors()));
      } else {
        TYKE_TRY(write(stored, stored.name, is(AttributeKind::tensor) ? *to.mutable_t() : *to.add_tensors()));
      }
    }
    return {};
  }

  Status write(const StoredTensor& stored, const std::string& name, proto::SparseTensorProto& to) {
    for (const std::int64_t extent : stored.tensor.shape()) to.add_dims(extent);
    TYKE_TRY(write({stored.sparse->indices}, {}, *to.mutable_indices()));
    return write({stored.sparse->values, nullptr, {}, stored.annotations}, name, *to.mutable_values());
  }

  Status write(const StoredTensor& stored, const std::string& name, proto::TensorProto& to) {
    const Tensor& tensor = stored.tensor;
    write_annotations(stored.annotations, to);
    if (!name.empty()) to.set_name(name);
    if (external_.location.empty() || tensor.type() == ElementType::string ||
        tensor.byte_size() < external_.smallest) {
      write_tensor(tensor, to);
      return {};
    }
    write_layout(tensor, to);
    to.set_data_location(proto::TensorProto::EXTERNAL);
    add_entry(*to.mutable_external_data(), "location", external_.location);
    if (external_.file == nullptr) return {};
    OutputFile& file = *external_.file;
    TYKE_TRY(file.write(std::string(round_up(file.size(), buffer_alignment) - file.size(), '\0')));
    add_entry(*to.mutable_external_data(), "offset", formatted("{}", file.size()));
    add_entry(*to.mutable_external_data(), "length", formatted("{}", tensor.byte_size()));
    return file.write(raw_bytes(tensor));
  }

  const Model& model_;
  proto::ModelProto& message_;
  External external_;
  FunctionNames function_names_;
};

}  // namespace tyke::detail
