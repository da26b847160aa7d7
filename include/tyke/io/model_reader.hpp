#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "tyke/graph/model.hpp"
#include "tyke/io/value_info.hpp"
#include "tyke/io/weight_reader.hpp"

namespace tyke::detail {

/// Turns a parsed ModelProto into a `Model`. It clears the fields that it has read, and keeps the rest as
/// `other_fields`. It recurses only as deep as the message was parsed.
class ModelReader {
 public:
  explicit ModelReader(WeightReader& weights) : weights_(weights) {}

  [[gnu::cold]] Status read(proto::ModelProto& message, Model& model) {
    if (message.ir_version() < 0) return invalid("the IR version is {}", message.ir_version());
    model.ir_version = message.ir_version();
    model.model_version = message.model_version();
    model.producer_name = message.producer_name();
    model.producer_version = message.producer_version();
    model.domain = message.domain();
    TYKE_TRY(read(message.opset_import(), model.opsets));
    if (model.ir_version == 1 || model.ir_version == 2) model.import_opset("", 1);  // they had no imports
    if (model.opsets.empty()) return invalid("the model imports no opset; the file may be truncated");
    model_ = &model;
    TYKE_TRY(read(*message.mutable_graph(), model.graph));
    for (const NodeArg* input : model.graph.inputs()) {
      const TypeInfo& type = input->type();
      if (type.element == ElementType::undefined && type.leaf != TypeInfo::Kind::opaque) {
        return fail_long(Code::invalid_model, "input '{}' has no element type", input->name());
      }
    }
    model.functions = std::vector<Function>(static_cast<std::size_t>(message.functions_size()));
    Function* function = model.functions.data();
    for (proto::FunctionProto& given : *message.mutable_functions()) TYKE_TRY(read(given, *function++));

    message.clear_ir_version();
    message.clear_model_version();
    message.clear_producer_name();
    message.clear_producer_version();
    message.clear_domain();
    message.clear_opset_import();
    message.clear_graph();
    message.clear_functions();
    take_annotations(message, model.annotations);
    return {};
  }

 private:
  template <class Message>
  static void take_annotations(Message& message, Annotations& to) {
    read_annotations(message, to);
    message.clear_doc_string();
    message.clear_metadata_props();
    to.other_fields = message.SerializeAsString();
  }

  static Status read(const Repeated<proto::OperatorSetIdProto>& imports, std::vector<Opset>& opsets) {
    constexpr int max_imports = 1024;  // each node searches them
    if (imports.size() > max_imports)
      return fail(Code::unsupported, "more than {} opsets are imported", max_imports);
    for (const auto& given : imports) {
      if (given.version() < 0)
        return invalid("opset {} of domain '{}' is imported", given.version(), given.domain());
      opsets.push_back({given.domain(), static_cast<int>(std::min<std::int64_t>(given.version(), INT_MAX))});
    }
    return {};
  }

  [[gnu::cold]] Status read(proto::FunctionProto& message, Function& function) {
    function.name = message.name();
    function.domain = message.domain();
    function.overload = message.overload();
    read_annotations(message, function.annotations);
    TYKE_TRY(read(message.opset_import(), function.opsets));
    for (const std::string& name : message.attribute()) function.attribute_names.push_back(name);
    TYKE_TRY(read(*message.mutable_attribute_proto(), function.attribute_defaults));
    Graph& body = function.body;
    for (const std::string& name : message.input()) body.add_input(body.arg(name));
    for (const std::string& name : message.output()) body.add_output(name);
    TYKE_TRY(declare(message.value_info(), body));
    for (proto::NodeProto& node : *message.mutable_node()) TYKE_TRY(read(node, body));
    return {};
  }

  [[gnu::cold]] Status read(proto::GraphProto& message, Graph& graph) {
    graph.name = message.name();
    // The initializers are named first, to keep their order.
    for (const auto& tensor : message.initializer()) graph.arg(tensor.name());
    for (const auto& info : message.input())
      TYKE_TRY(describe_value(info, graph.add_input(graph.arg(info.name()))));
    for (const auto& tensor : message.initializer()) TYKE_TRY(add_initializer(weights_.read(tensor), graph));
    for (const auto& tensor : message.sparse_initializer())
      TYKE_TRY(add_initializer(weights_.read(tensor), graph));
    for (const auto& info : message.output()) TYKE_TRY(describe_value(info, graph.add_output(info.name())));
    TYKE_TRY(declare(message.value_info(), graph));
    for (proto::NodeProto& node : *message.mutable_node()) TYKE_TRY(read(node, graph));

    message.clear_name();
    message.clear_input();
    message.clear_output();
    message.clear_initializer();
    message.clear_sparse_initializer();
    message.clear_value_info();
    message.clear_node();
    take_annotations(message, graph.annotations);
    return {};
  }

  Status add_initializer(const Result<StoredTensor>& stored, Graph& graph) {
    TYKE_TRY(stored.status());
    NodeArg& value = graph.arg(stored->name);
    if (value.initializer() == nullptr) {
      graph.set_initializer(value, *stored);
    } else if (identical(*value.initializer(), *stored)) {
      model_->mended.push_back(invalid("initializer '{}' is stored twice", value.name()));
    } else {
      return fail_long(Code::invalid_model, "duplicate name: there are two different initializers '{}'",
                       value.name());
    }
    return {};
  }

  Status declare(const Repeated<proto::ValueInfoProto>& infos, Graph& graph) {
    for (const auto& info : infos) {
      NodeArg& value = graph.arg(info.name());
      if (!value.exists()) continue;
      graph.declare(value);
      const bool is_typed_model_input = &graph == &model_->graph && value.is_graph_input() &&
                                        value.type().element != ElementType::undefined;
      TYKE_TRY(is_typed_model_input ? compare_with_input(info, value) : describe_value(info, value));
    }
    return {};
  }

  /// An input's own declaration stands. Tools that change it often leave the old one in `value_info`.
  Status compare_with_input(const proto::ValueInfoProto& info, const NodeArg& input) {
    const Result<TypeInfo> type = read_type(info.type());
    if (!type.ok()) return within(formatted("'{}'", info.name()), type.status());
    constexpr std::size_t most_reports = 64;  // spelling out a type takes as long as the type is
    if (model_->mended.size() < most_reports && says_more(*type, input.type())) {
      model_->mended.push_back(invalid("input '{}' is {}, but value_info calls it {}", input.name(),
                                       to_string(input.type()), to_string(*type)));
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
  static Status describe_value(const proto::ValueInfoProto& info, NodeArg& value) {
    Result<TypeInfo> type = read_type(info.type());
    if (!type.ok()) return within(formatted("'{}'", info.name()), type.status());
    if (value.annotations.doc_string.empty() && value.annotations.metadata.empty())
      read_annotations(info, value.annotations);
    if (!value.has_type()) {
      value.set_type(*std::move(type));
      return {};
    }
    if (value.shape() != nullptr) type->shape.reset();
    if (value.initializer() != nullptr && type->leaf == TypeInfo::Kind::sparse_tensor)
      type->leaf = value.type().leaf;
    return value.update_type_and_shape(*type);
  }

  Status read(proto::NodeProto& message, Graph& graph) {
    std::vector<NodeArg*> arguments;
    for (const auto* names : {&message.input(), &message.output()}) {
      for (const std::string& name : *names) arguments.push_back(&graph.arg(name));
    }
    const std::span all(arguments);
    const auto input_count = static_cast<std::size_t>(message.input_size());
    Node& node =
        graph.add_node(message.op_type(), all.first(input_count), all.subspan(input_count), message.domain());
    node.name = message.name();
    node.overload = message.overload();
    if (const Status status = read(*message.mutable_attribute(), node.attributes); !status.ok()) {
      return within(formatted("node '{}' ({})", node.name, node.op_type), status);
    }
    message.clear_input();
    message.clear_output();
    message.clear_op_type();
    message.clear_domain();
    message.clear_name();
    message.clear_overload();
    message.clear_attribute();
    take_annotations(message, node.annotations);
    return {};
  }

  Status read(Repeated<proto::AttributeProto>& messages, std::vector<Attribute>& attributes) {
    constexpr int max_attributes = 1024;  // finding one by name searches them
    if (messages.size() > max_attributes)
      return fail(Code::unsupported, "it has more than {} attributes", max_attributes);
    for (proto::AttributeProto& message : messages) {
      attributes.push_back(Attribute(message.name(), kind_of(message)));
      TYKE_TRY(read(message, attributes.back()));
    }
    return {};
  }

  /// The first IR version left the kind to be told from the field that is set.
  static AttributeKind kind_of(const proto::AttributeProto& message) {
    if (const int code = message.type(); code != 0) {
      return code <= static_cast<int>(AttributeKind::types) ? static_cast<AttributeKind>(code)
                                                            : AttributeKind::undefined;
    }
    return kind_held(message);
  }

  static AttributeKind kind_held(const proto::AttributeProto& message) {
    const bool held[] = {message.has_f(),          message.has_i(),
                         message.has_s(),          message.has_t(),
                         message.has_g(),          message.floats_size() != 0,
                         message.ints_size() != 0, message.strings_size() != 0};
    for (std::size_t i = 0; i < std::size(held); ++i) {
      if (held[i]) return static_cast<AttributeKind>(i + 1);
    }
    return AttributeKind::undefined;
  }

  Status read(proto::AttributeProto& message, Attribute& attribute) {
    if (const AttributeKind held = kind_held(message);
        held != AttributeKind::undefined && held != attribute.kind) {
      return invalid("attribute '{}' is marked as {}, but holds {}", attribute.name, name_of(attribute.kind),
                     name_of(held));
    }
    attribute.reference = message.ref_attr_name();
    attribute.doc_string = message.doc_string();
    attribute.floating = message.f();
    attribute.integer = message.i();
    attribute.string = message.s();
    attribute.floats = std::vector<float>(message.floats().begin(), message.floats().end());
    attribute.integers = std::vector<std::int64_t>(message.ints().begin(), message.ints().end());
    for (const std::string& text : message.strings()) attribute.strings.push_back(text);

    TYKE_TRY(read_tensors(message, attribute.tensors));
    if (message.has_tp()) TYKE_TRY(append(read_type(message.tp()), attribute.types));
    for (const auto& type : message.type_protos()) TYKE_TRY(append(read_type(type), attribute.types));
    if (message.has_g()) TYKE_TRY(append_graph(*message.mutable_g(), attribute));
    for (proto::GraphProto& graph : *message.mutable_graphs()) TYKE_TRY(append_graph(graph, attribute));
    return {};
  }

  /// Sizing the list first spares the code that would grow it.
  Status read_tensors(const proto::AttributeProto& message, std::vector<StoredTensor>& tensors) {
    const int single = int{message.has_t()} + int{message.has_sparse_tensor()};
    tensors = std::vector<StoredTensor>(
        static_cast<std::size_t>(single + message.tensors_size() + message.sparse_tensors_size()));
    StoredTensor* next = tensors.data();
    if (message.has_t()) TYKE_TRY(store(weights_.read(message.t()), *next++));
    for (const auto& tensor : message.tensors()) TYKE_TRY(store(weights_.read(tensor), *next++));
    if (message.has_sparse_tensor()) TYKE_TRY(store(weights_.read(message.sparse_tensor()), *next++));
    for (const auto& tensor : message.sparse_tensors()) TYKE_TRY(store(weights_.read(tensor), *next++));
    return {};
  }

  [[gnu::cold, gnu::noinline]] static Status store(const Result<StoredTensor>& tensor, StoredTensor& to) {
    if (tensor.ok()) to = *tensor;
    return tensor.status();
  }

  static Status append(const Result<TypeInfo>& type, std::vector<TypeInfo>& types) {
    if (type.ok()) types.push_back(*type);
    return type.status();
  }

  [[gnu::cold]] Status append_graph(proto::GraphProto& message, Attribute& attribute) {
    attribute.graphs.push_back(std::make_shared<Graph>());
    return read(message, *attribute.graphs.back());
  }

  WeightReader& weights_;
  Model* model_ = nullptr;  // the one being read
};

}  // namespace tyke::detail
