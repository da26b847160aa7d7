#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <limits>
#include <random>
#include <string>

#include "tyke/core/tensor_view.hpp"
#include "tyke/io/protobuf.hpp"
#include "tyke/spec/spec.hpp"

namespace tyke::fuzzing {

namespace proto = detail::proto;
namespace spec = detail::spec;

/// Changes one part of a model, and keeps its encoding valid.
class ModelMutator {
 public:
  explicit ModelMutator(unsigned seed) : random_(seed) {}

  void change(proto::ModelProto& model) {
    if (below(20) == 0 && model.opset_import_size() != 0)
      return pick(*model.mutable_opset_import()).set_version(below(28));
    for (int left = 1 + below(2); left > 0; --left) change(*model.mutable_graph());
  }

 private:
  int below(int count) { return static_cast<int>(random_() % static_cast<unsigned>(count)); }

  template <class List>
  typename List::value_type& pick(List& list) {
    return *list.Mutable(below(list.size()));
  }

  std::int64_t integer() {
    constexpr std::array<std::int64_t, 7> edges{INT32_MAX, INT32_MIN, 1LL << 31, 1LL << 32,
                                                1LL << 62, INT64_MAX, INT64_MIN};
    return below(3) == 0 ? edges[random_() % edges.size()] : below(14) - 5;
  }

  float floating() {
    using Limits = std::numeric_limits<float>;
    constexpr std::array<float, 8> edges{
        0, -1, 0.5F, 1e-30F, 3e9F, -3e9F, Limits::infinity(), Limits::quiet_NaN()};
    return edges[random_() % edges.size()];
  }

  template <class List, class Item>
  void change_list(List& list, Item item) {
    if (list.empty() || below(4) == 0) {
      list.Add(std::move(item));
    } else if (below(3) == 0) {
      list.RemoveLast();
    } else {
      pick(list) = std::move(item);
    }
  }

  void change(proto::GraphProto& graph) {
    if (graph.input_size() != 0 && below(8) == 0) return change(pick(*graph.mutable_input()));
    if (graph.initializer_size() != 0 && below(24) == 0) return make_overridable(graph);
    if (graph.initializer_size() != 0 && below(5) < 2) return change(pick(*graph.mutable_initializer()));
    if (graph.node_size() == 0) return;
    proto::NodeProto& node = pick(*graph.mutable_node());
    if (below(6) == 0) return add_attribute(node);
    if (below(24) == 0) return become_another_operator(node);
    if (below(24) == 0) return append_reader(graph, node);
    if (node.attribute_size() != 0 && below(4) != 0) return change(pick(*node.mutable_attribute()));
    const proto::NodeProto& other = pick(*graph.mutable_node());
    const std::string name =
        other.input_size() == 0 || below(3) == 0 ? "" : other.input(below(other.input_size()));
    change_list(below(4) == 0 ? *node.mutable_output() : *node.mutable_input(), name);
  }

  /// An initializer that is also an input is no constant.
  void make_overridable(proto::GraphProto& graph) {
    const proto::TensorProto& tensor = pick(*graph.mutable_initializer());
    proto::ValueInfoProto& input = *graph.add_input();
    input.set_name(tensor.name());
    input.mutable_type()->mutable_tensor_type()->set_elem_type(tensor.data_type());
  }

  void change(proto::ValueInfoProto& input) {
    auto& axes = *input.mutable_type()->mutable_tensor_type()->mutable_shape()->mutable_dim();
    proto::TensorShapeProto::Dimension axis;
    below(4) == 0 ? axis.set_dim_param("n") : axis.set_dim_value(below(4) == 0 ? integer() : below(20));
    change_list(axes, axis);
  }

  void add_attribute(proto::NodeProto& node) {
    const auto versions = spec::versions_of(node.domain(), node.op_type());
    if (versions.empty()) return;
    const auto known = spec::Schema{&versions[random_() % versions.size()]}.attributes();
    if (known.empty()) return;
    const spec::AttributeRow& row = known[random_() % known.size()];
    proto::AttributeProto& attribute = *node.add_attribute();
    attribute.set_name(std::string(spec::text_of(row.name)));
    attribute.set_type(static_cast<proto::AttributeProto::AttributeType>(row.kind));
    if (row.kind == AttributeKind::integer) attribute.set_i(0);
    if (row.kind == AttributeKind::floating) attribute.set_f(0);
    for (int left = 1 + below(4); left > 0; --left) change(attribute);
  }

  void become_another_operator(proto::NodeProto& node) {
    const spec::Schema schema{&spec::schemas[random_() % std::size(spec::schemas)]};
    node.set_op_type(std::string(schema.name()));
    node.set_domain(std::string(schema.domain()));
    if (below(2) == 0) node.clear_attribute();
  }

  /// Passes a node's first output through a copy of it, or through another operator.
  void append_reader(proto::GraphProto& graph, proto::NodeProto& node) {
    if (node.input_size() == 0 || node.output_size() == 0) return;
    proto::NodeProto reader = node;
    node.set_output(0, node.output(0) + "'");
    reader.set_input(below(node.input_size()), node.output(0));
    while (reader.output_size() > 1) reader.mutable_output()->RemoveLast();
    if (below(2) == 0) become_another_operator(reader);
    *graph.add_node() = reader;
  }

  void change(proto::AttributeProto& attribute) {
    if (attribute.has_g()) return change(*attribute.mutable_g());
    if (attribute.has_t()) return change(*attribute.mutable_t());
    if (attribute.has_i()) attribute.set_i(integer());
    if (attribute.has_f()) attribute.set_f(floating());
    if (attribute.type() == proto::AttributeProto::INTS) change_list(*attribute.mutable_ints(), integer());
    if (attribute.type() == proto::AttributeProto::FLOATS)
      change_list(*attribute.mutable_floats(), floating());
  }

  void change(proto::TensorProto& tensor) {
    if (!tensor.has_raw_data()) return;
    std::string& bytes = *tensor.mutable_raw_data();
    if (const std::int64_t value = integer(); below(2) == 0 && bytes.size() >= sizeof value) {
      std::memcpy(&bytes[random_() % (bytes.size() / sizeof value) * sizeof value], &value, sizeof value);
      return;
    }
    if (below(6) == 0) tensor.set_data_type(1 + below(26));
    change_list(*tensor.mutable_dims(), below(12) == 0 ? integer() : below(below(4) == 0 ? 40 : 6));
    const Shape shape(std::span(tensor.dims().data(), static_cast<std::size_t>(tensor.dims_size())));
    const Result<std::size_t> count = detail::checked_count(shape);
    if (count.ok() && *count < 4096)
      bytes.resize(detail::byte_size(element_type_from_code(tensor.data_type()), *count), 1);
  }

  std::minstd_rand random_;
};

}  // namespace tyke::fuzzing
