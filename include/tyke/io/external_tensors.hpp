#pragma once

// Finds the tensors of an ONNX message whose data lies in other files.

#include <string>
#include <vector>

#include "tyke/io/protobuf.hpp"

namespace tyke::detail {

struct LocationFinder {
  std::vector<std::string*> locations;

  void visit(proto::TensorProto& tensor) {
    if (tensor.data_location() != proto::TensorProto::EXTERNAL) return;
    for (auto& entry : *tensor.mutable_external_data()) {
      if (entry.key() == "location") locations.push_back(entry.mutable_value());
    }
  }
  void visit(proto::SparseTensorProto& tensor) {
    if (tensor.has_values()) visit(*tensor.mutable_values());
    if (tensor.has_indices()) visit(*tensor.mutable_indices());
  }
  void visit(proto::AttributeProto& attribute) {
    if (attribute.has_t()) visit(*attribute.mutable_t());
    if (attribute.has_sparse_tensor()) visit(*attribute.mutable_sparse_tensor());
    if (attribute.has_g()) visit(*attribute.mutable_g());
    visit(*attribute.mutable_tensors());
    visit(*attribute.mutable_sparse_tensors());
    visit(*attribute.mutable_graphs());
  }
  void visit(proto::NodeProto& node) { visit(*node.mutable_attribute()); }
  void visit(proto::GraphProto& graph) {
    visit(*graph.mutable_initializer());
    visit(*graph.mutable_sparse_initializer());
    visit(*graph.mutable_node());
  }
  void visit(proto::FunctionProto& function) {
    visit(*function.mutable_attribute_proto());
    visit(*function.mutable_node());
  }
  template <class Message>
  void visit(Repeated<Message>& messages) {
    for (Message& message : messages) visit(message);
  }
};

/// The `location` of each such tensor, as it stands in the message.
inline std::vector<std::string*> external_locations(proto::ModelProto& model) {
  LocationFinder finder;
  if (model.has_graph()) finder.visit(*model.mutable_graph());
  finder.visit(*model.mutable_functions());
  return finder.locations;
}

}  // namespace tyke::detail
