#pragma once

#include <algorithm>
#include <climits>
#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tyke/graph/model.hpp"
#include "tyke/io/attribute_reader.hpp"
#include "tyke/io/type_reader.hpp"
#include "tyke/io/weight_reader.hpp"

namespace tyke::detail {

/// Reads a ModelProto whose form is good into a `Model`. The fields that it does not model become
/// `other_fields`.
class ModelReader {
 public:
  ModelReader(WeightReader& weights, Model& model) : weights_(weights), model_(model) {}

  [[gnu::cold]] Status read(const wire::Message& message) {
    namespace field = wire::ModelProto;
    model_.ir_version = message.integer(field::ir_version);
    if (model_.ir_version < 0) return invalid("the IR version is {}", model_.ir_version);
    model_.model_version = message.integer(field::model_version);
    model_.producer_name = message.text(field::producer_name);
    model_.producer_version = message.text(field::producer_version);
    model_.domain = message.text(field::domain);
    TYKE_TRY(read_opsets(message.all(field::opset_import), model_.opsets));
    if (model_.ir_version == 1 || model_.ir_version == 2) model_.import_opset("", 1);  // they had no imports
    if (model_.opsets.empty()) return invalid("the model imports no opset; the file may be truncated");
    TYKE_TRY(read_graph(message.child(field::graph), model_.graph));
    for (const NodeArg* input : model_.graph.inputs()) {
      const TypeInfo& type = input->type();
      if (type.element == ElementType::undefined && type.leaf != TypeInfo::Kind::opaque) {
        return fail_long(Code::invalid_model, "input '{}' has no element type", input->name());
      }
    }
    const Texts functions = message.all(field::functions);
    model_.functions = std::vector<Function>(functions.size());
    for (std::size_t i = 0; i < functions.size(); ++i)
      TYKE_TRY(read_function(wire::Message(functions[i]), model_.functions[i]));

    read_annotations(message, field::doc_string, field::metadata_props, model_.annotations);
    model_.annotations.other_fields =
        message.fields_but({field::producer_name, field::producer_version, field::domain, field::opset_import,
                            field::graph, field::functions, field::doc_string, field::metadata_props},
                           {field::ir_version, field::model_version});
    return {};
  }

 private:
  using Texts = std::vector<std::string_view>;

  static Status read_opsets(const Texts& imports, std::vector<Opset>& opsets) {
    constexpr std::size_t max_imports = 1024;  // each node searches them
    if (imports.size() > max_imports)
      return fail(Code::unsupported, "more than {} opsets are imported", max_imports);
    for (const std::string_view bytes : imports) {
      const wire::Message given(bytes);
      const std::string_view domain = given.text(wire::OperatorSetIdProto::domain);
      const std::int64_t version = given.integer(wire::OperatorSetIdProto::version);
      if (version < 0) return invalid("opset {} of domain '{}' is imported", version, domain);
      opsets.push_back({std::string(domain), static_cast<int>(std::min<std::int64_t>(version, INT_MAX))});
    }
    return {};
  }

  [[gnu::cold]] Status read_function(const wire::Message& message, Function& function) {
    namespace field = wire::FunctionProto;
    function.name = message.text(field::name);
    function.domain = message.text(field::domain);
    function.overload = message.text(field::overload);
    read_annotations(message, field::doc_string, field::metadata_props, function.annotations);
    TYKE_TRY(read_opsets(message.all(field::opset_import), function.opsets));
    for (const std::string_view name : message.all(field::attribute))
      function.attribute_names.emplace_back(name);
    TYKE_TRY(read_attributes(message.all(field::attribute_proto), function.attribute_defaults));
    Graph& body = function.body;
    for (const std::string_view name : message.all(field::input)) body.add_input(body.arg(name));
    for (const std::string_view name : message.all(field::output)) body.add_output(name);
    TYKE_TRY(declare(message.all(field::value_info), body));
    for (const std::string_view node : message.all(field::node))
      TYKE_TRY(read_node(wire::Message(node), body));
    return {};
  }

  [[gnu::cold]] Status read_graph(const wire::Message& message, Graph& graph) {
    namespace field = wire::GraphProto;
    graph.name = message.text(field::name);
    // The initializers are named first, to keep their order.
    const Texts initializers = message.all(field::initializer);
    for (const std::string_view tensor : initializers)
      graph.arg(wire::Message(tensor).text(wire::TensorProto::name));
    for (const std::string_view bytes : message.all(field::input)) {
      const wire::Message info(bytes);
      TYKE_TRY(describe_value(info, graph.add_input(graph.arg(name_in(info)))));
    }
    for (const std::string_view tensor : initializers)
      TYKE_TRY(add_initializer(weights_.read(wire::Message(tensor), true), graph));
    for (const std::string_view tensor : message.all(field::sparse_initializer))
      TYKE_TRY(add_initializer(weights_.read_sparse(wire::Message(tensor)), graph));
    for (const std::string_view bytes : message.all(field::output)) {
      const wire::Message info(bytes);
      TYKE_TRY(describe_value(info, graph.add_output(name_in(info))));
    }
    TYKE_TRY(declare(message.all(field::value_info), graph));
    for (const std::string_view node : message.all(field::node))
      TYKE_TRY(read_node(wire::Message(node), graph));

    read_annotations(message, field::doc_string, field::metadata_props, graph.annotations);
    graph.annotations.other_fields = message.fields_but(
        {field::name, field::input, field::output, field::initializer, field::sparse_initializer,
         field::value_info, field::node, field::doc_string, field::metadata_props});
    return {};
  }

  Status add_initializer(const Result<StoredTensor>& stored, Graph& graph) {
    TYKE_TRY(stored.status());
    NodeArg& value = graph.arg(stored->name);
    if (value.initializer() == nullptr) {
      graph.set_initializer(value, *stored);
    } else if (identical(*value.initializer(), *stored)) {
      model_.mended.push_back(invalid("initializer '{}' is stored twice", value.name()));
    } else {
      return fail_long(Code::invalid_model, "duplicate name: there are two different initializers '{}'",
                       value.name());
    }
    return {};
  }

  // `info` is a ValueInfoProto.

  static std::string_view name_in(const wire::Message& info) { return info.text(wire::ValueInfoProto::name); }

  static Result<TypeInfo> type_in(const wire::Message& info) {
    Result<TypeInfo> type = read_type(info.child(wire::ValueInfoProto::type));
    if (!type.ok()) return within(formatted("'{}'", name_in(info)), type.status());
    return type;
  }

  Status declare(const Texts& infos, Graph& graph) {
    for (const std::string_view bytes : infos) {
      const wire::Message info(bytes);
      NodeArg& value = graph.arg(name_in(info));
      if (!value.exists()) continue;
      graph.declare(value);
      const bool is_typed_model_input =
          &graph == &model_.graph && value.is_graph_input() && value.type().element != ElementType::undefined;
      TYKE_TRY(is_typed_model_input ? compare_with_input(info, value) : describe_value(info, value));
    }
    return {};
  }

  /// An input's own declaration stands. Tools that change it often leave the old one in `value_info`.
  Status compare_with_input(const wire::Message& info, const NodeArg& input) {
    TYKE_ASSIGN(const TypeInfo type, type_in(info));
    constexpr std::size_t most_reports = 64;  // spelling out a type takes as long as the type is
    if (model_.mended.size() < most_reports && says_more(type, input.type())) {
      model_.mended.push_back(invalid("input '{}' is {}, but value_info calls it {}", input.name(),
                                      to_string(input.type()), to_string(type)));
    }
    return {};
  }

  /// Whether `type` states an element type, a rank or an extent that `other` does not.
  static bool says_more(const TypeInfo& type, const TypeInfo& other) {
    if (type.element != ElementType::undefined && type.value_type() != other.value_type()) return true;
    if (!type.shape) return false;
    const auto no_more = [](const Dimension& a, const Dimension& b) {
      return !a.is_number() || a.number == b.number;
    };
    return !other.shape || !std::ranges::equal(*type.shape, *other.shape, no_more);
  }

  /// Of several descriptions of one value the first stands, and the others must have its type.
  static Status describe_value(const wire::Message& info, NodeArg& value) {
    TYKE_ASSIGN(TypeInfo type, type_in(info));
    if (value.annotations.doc_string.empty() && value.annotations.metadata.empty())
      read_annotations(info, wire::ValueInfoProto::doc_string, wire::ValueInfoProto::metadata_props,
                       value.annotations);
    if (!value.has_type()) {
      value.set_type(std::move(type));
      return {};
    }
    if (value.shape() != nullptr) type.shape.reset();
    if (value.initializer() != nullptr && type.leaf == TypeInfo::Kind::sparse_tensor)
      type.leaf = value.type().leaf;
    return value.update_type_and_shape(type);
  }

  Status read_node(const wire::Message& message, Graph& graph) {
    namespace field = wire::NodeProto;
    std::vector<NodeArg*> inputs;
    std::vector<NodeArg*> outputs;
    for (const std::string_view name : message.all(field::input)) inputs.push_back(&graph.arg(name));
    for (const std::string_view name : message.all(field::output)) outputs.push_back(&graph.arg(name));
    Node& node = graph.add_node(message.text(field::op_type), inputs, outputs, message.text(field::domain));
    node.name = message.text(field::name);
    node.overload = message.text(field::overload);
    if (const Status status = read_attributes(message.all(field::attribute), node.attributes); !status.ok()) {
      return within(formatted("node '{}' ({})", node.name, node.op_type), status);
    }
    read_annotations(message, field::doc_string, field::metadata_props, node.annotations);
    node.annotations.other_fields =
        message.fields_but({field::input, field::output, field::op_type, field::domain, field::name,
                            field::overload, field::attribute, field::doc_string, field::metadata_props});
    return {};
  }

  Status read_attributes(const Texts& messages, std::vector<Attribute>& attributes) {
    constexpr std::size_t max_attributes = 1024;  // finding one by name searches them
    if (messages.size() > max_attributes)
      return fail(Code::unsupported, "it has more than {} attributes", max_attributes);
    const auto read_subgraph = [this](const wire::Message& message, Graph& graph) {
      return read_graph(message, graph);
    };
    for (const std::string_view bytes : messages) {
      Attribute& attribute = attributes.emplace_back("", AttributeKind::undefined);
      TYKE_TRY(read_attribute(wire::Message(bytes), weights_, read_subgraph, attribute));
    }
    return {};
  }

  WeightReader& weights_;
  Model& model_;
};

}  // namespace tyke::detail
