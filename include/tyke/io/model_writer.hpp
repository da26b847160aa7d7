#pragma once

#include <algorithm>
#include <climits>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tyke/graph/fused_functions.hpp"
#include "tyke/graph/model.hpp"
#include "tyke/io/function_names.hpp"
#include "tyke/io/output_file.hpp"
#include "tyke/io/tensor_reader.hpp"
#include "tyke/io/type_writer.hpp"

namespace tyke::detail {

/// Turns a `Model` into a serialised ModelProto.
class ModelWriter {
 public:
  /// Where tensors of at least `smallest` bytes go instead of into the message.
  struct External {
    OutputFile* file = nullptr;  ///< Without one their elements are dropped.
    std::string location{};      ///< Without one they stay in the message.
    std::size_t smallest = 0;
  };

  ModelWriter(const Model& model, External external)
      : model_(model),
        external_(std::move(external)),
        function_names_(model),
        ir_version_(model.ir_version) {}

  Result<std::string> write() {
    namespace field = wire::ModelProto;
    for (const Function& function : model_.functions) {
      TYKE_ASSIGN(const std::string body, body_of(function));
      add_function({function.name, function.overload}, body);
    }
    Writer to;
    to.text_unless_empty(field::producer_name, model_.producer_name);
    to.text_unless_empty(field::producer_version, model_.producer_version);
    to.text_unless_empty(field::domain, model_.domain);
    if (model_.model_version != 0) to.integer(field::model_version, model_.model_version);
    TYKE_TRY(write(field::graph, model_.graph, to));
    write(field::opset_import, model_.opsets, to);
    write_annotations(model_.annotations, field::doc_string, field::metadata_props, to);
    to.bytes += functions_.bytes;
    Writer version;  // known only now, but programs that guess a file's kind expect it first
    version.integer(field::ir_version, ir_version_);
    to.bytes.insert(0, version.bytes);
    if (to.bytes.size() > INT_MAX) return fail(Code::run_failed, "the data passes protobuf's limit of 2 GB");
    return std::move(to.bytes);
  }

 private:
  using Writer = wire::Writer;

  static void write(unsigned number, const std::vector<Opset>& opsets, Writer& to) {
    for (const Opset& opset : opsets) {
      const auto message = to.nest(number);
      to.text(wire::OperatorSetIdProto::domain, opset.domain);
      to.integer(wire::OperatorSetIdProto::version, opset.version);
    }
  }

  static void write(unsigned number, const NodeArg& value, Writer& to) {
    const auto message = to.nest(number);
    write_value_info(value, to);
  }

  /// Leaves out the descriptions of values that edits have taken out of the graph.
  static void write_declared(unsigned number, const Graph& graph, Writer& to) {
    const bool edited = graph.node_count() != graph.index_limit();
    for (const NodeArg* value : graph.declared()) {
      const bool live =
          value->producer() != nullptr || value->initializer() != nullptr || !value->consumers().empty();
      if (live || !edited) write(number, *value, to);
    }
  }

  /// All the fields of a function but its name and overload.
  Result<std::string> body_of(const Function& function) {
    namespace field = wire::FunctionProto;
    Writer to;
    for (const NodeArg* value : function.body.inputs()) to.text(field::input, value->name());
    for (const NodeArg* value : function.body.outputs()) to.text(field::output, value->name());
    for (const std::string& name : function.attribute_names) to.text(field::attribute, name);
    for (const NodeArg* value : function.body.initializers()) {  // a function has none in ONNX
      const auto constant = to.nest(field::node);
      to.text(wire::NodeProto::output, value->name());
      to.text(wire::NodeProto::op_type, "Constant");
      TYKE_TRY(write(wire::NodeProto::attribute, Attribute("value", value->initializer()->tensor), to));
    }
    for (const Node* node : function.body.nodes()) TYKE_TRY(write(field::node, *node, to));
    write(field::opset_import, function.opsets, to);
    to.text(field::domain, function.domain);
    for (const Attribute& attribute : function.attribute_defaults)
      TYKE_TRY(write(field::attribute_proto, attribute, to));
    write_declared(field::value_info, function.body, to);
    write_annotations(function.annotations, field::doc_string, field::metadata_props, to);
    return std::move(to.bytes);
  }

  void add_function(const FunctionNames::Name& name, std::string_view body) {
    const auto message = functions_.nest(wire::ModelProto::functions);
    functions_.text(wire::FunctionProto::name, name.name);
    functions_.bytes += body;
    functions_.text_unless_empty(wire::FunctionProto::overload, name.overload);
  }

  Status write(unsigned number, const Graph& graph, Writer& to) {
    namespace field = wire::GraphProto;
    const auto message = to.nest(number);
    for (const Node* node : graph.nodes()) TYKE_TRY(write(field::node, *node, to));
    to.text(field::name, graph.name.empty() ? "graph" : graph.name);  // the standard asks for one
    for (const NodeArg* value : graph.initializers()) {
      const StoredTensor& stored = *value->initializer();
      TYKE_TRY(
          write(stored.sparse ? field::sparse_initializer : field::initializer, stored, value->name(), to));
    }
    for (const NodeArg* value : graph.inputs()) write(field::input, *value, to);
    for (const NodeArg* value : graph.outputs()) write(field::output, *value, to);
    write_declared(field::value_info, graph, to);
    write_annotations(graph.annotations, field::doc_string, field::metadata_props, to);
    return {};
  }

  /// The name of the function that a fused node stands for, which is added unless the model has its like.
  Result<FunctionNames::Name> function_for(const Node& node) {
    TYKE_ASSIGN(const Function function, function_of(node, model_));
    TYKE_ASSIGN(const std::string body, body_of(function));
    const auto [chosen, is_new] = function_names_.name_for(function, body, !node.body);
    if (is_new) add_function(chosen, body);
    // The IR versions that brought overloads, and functions.
    ir_version_ = std::max<std::int64_t>(ir_version_, chosen.overload.empty() ? 8 : 10);
    return chosen;
  }

  Status check_pinned_opset(const Node& node) const {
    if (!node.opset_is_pinned || !node.schema) return {};
    const auto as_saved = spec::find_schema(node.domain, node.op_type, model_.opset(node.domain));
    if (as_saved && as_saved->row == node.schema->row) return {};
    return fail_long(Code::invalid_model,
                     "{} came from a function, and would mean something else at the model's opset {}",
                     describe(node), model_.opset(node.domain));
  }

  Status write(unsigned number, const Node& node, Writer& to) {
    namespace field = wire::NodeProto;
    TYKE_TRY(check_pinned_opset(node));
    const bool specialised = is_portable_fusion(node);  // its function has the attributes built in
    FunctionNames::Name called{node.op_type, node.overload};
    if (specialised || node.body) {
      TYKE_ASSIGN(called, function_for(node));
    }
    const auto message = to.nest(number);
    for (const NodeArg* value : node.inputs()) {
      if (value->exists() || !specialised) to.text(field::input, value->name());
    }
    for (const NodeArg* value : node.outputs()) to.text(field::output, value->name());
    to.text_unless_empty(field::name, node.name);
    to.text(field::op_type, called.name);
    for (const Attribute& attribute : node.attributes) {
      if (!specialised) TYKE_TRY(write(field::attribute, attribute, to));
    }
    to.text_unless_empty(field::domain, node.domain);
    to.text_unless_empty(field::overload, called.overload);
    write_annotations(node.annotations, field::doc_string, field::metadata_props, to);
    return {};
  }

  Status write(unsigned number, const Attribute& attribute, Writer& to) {
    namespace field = wire::AttributeProto;
    const auto message = to.nest(number);
    to.text(field::name, attribute.name);
    if (attribute.reference.empty()) TYKE_TRY(write_value_of(attribute, to));
    to.text_unless_empty(field::doc_string, attribute.doc_string);
    to.integer(field::type, static_cast<std::int64_t>(attribute.kind));
    to.text_unless_empty(field::ref_attr_name, attribute.reference);
    return {};
  }

  Status write_value_of(const Attribute& attribute, Writer& to) {
    namespace field = wire::AttributeProto;
    const auto is = [&](AttributeKind kind) { return attribute.kind == kind; };
    if (is(AttributeKind::floating)) to.real(field::f, attribute.floating);
    if (is(AttributeKind::integer)) to.integer(field::i, attribute.integer);
    if (is(AttributeKind::string)) to.text(field::s, attribute.string);
    for (const float value : attribute.floats) to.real(field::floats, value);
    for (const std::int64_t value : attribute.integers) to.integer(field::ints, value);
    for (const std::string& value : attribute.strings) to.text(field::strings, value);
    for (const TypeInfo& type : attribute.types) {
      const auto message = to.nest(is(AttributeKind::type) ? field::tp : field::type_protos);
      write_type(type, to);
    }
    for (const auto& graph : attribute.graphs)
      TYKE_TRY(write(is(AttributeKind::graph) ? field::g : field::graphs, *graph, to));
    const unsigned sparse = is(AttributeKind::sparse_tensor) ? field::sparse_tensor : field::sparse_tensors;
    const unsigned dense = is(AttributeKind::tensor) ? field::t : field::tensors;
    for (const StoredTensor& stored : attribute.tensors)
      TYKE_TRY(write(stored.sparse ? sparse : dense, stored, stored.name, to));
    return {};
  }

  Status write(unsigned number, const StoredTensor& stored, std::string_view name, Writer& to) {
    if (!stored.sparse) return write(number, stored.tensor, name, stored.annotations, to);
    namespace field = wire::SparseTensorProto;
    const auto message = to.nest(number);
    TYKE_TRY(write(field::values, stored.sparse->values, name, stored.annotations, to));
    TYKE_TRY(write(field::indices, stored.sparse->indices, {}, {}, to));
    for (const std::int64_t extent : stored.tensor.shape()) to.integer(field::dims, extent);
    return {};
  }

  Status write(unsigned number, const Tensor& tensor, std::string_view name, const Annotations& annotations,
               Writer& to) {
    namespace field = wire::TensorProto;
    const auto message = to.nest(number);
    for (const std::int64_t extent : tensor.shape()) to.integer(field::dims, extent);
    to.integer(field::data_type, static_cast<std::int64_t>(tensor.type()));
    for (const std::string& text : tensor.elements<std::string>()) to.text(field::string_data, text);
    to.text_unless_empty(field::name, name);
    write_annotations(annotations, field::doc_string, field::metadata_props, to);
    if (tensor.type() == ElementType::string) return {};
    if (!external_.location.empty() && tensor.byte_size() >= external_.smallest)
      return write_outside(tensor, to);
    to.text(field::raw_data, raw_bytes(tensor));
    return {};
  }

  Status write_outside(const Tensor& tensor, Writer& to) {
    namespace field = wire::TensorProto;
    constexpr int is_external = 1;
    to.integer(field::data_location, is_external);
    write_entry(field::external_data, "location", external_.location, to);
    if (external_.file == nullptr) return {};
    OutputFile& file = *external_.file;
    TYKE_TRY(file.write(std::string(round_up(file.size(), buffer_alignment) - file.size(), '\0')));
    write_entry(field::external_data, "offset", formatted("{}", file.size()), to);
    write_entry(field::external_data, "length", formatted("{}", tensor.byte_size()), to);
    return file.write(raw_bytes(tensor));
  }

  const Model& model_;
  External external_;
  FunctionNames function_names_;
  Writer functions_;
  std::int64_t ir_version_;
};

}  // namespace tyke::detail
