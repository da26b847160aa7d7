#include "fingerprint.hpp"

#include <functional>
#include <string>
#include <string_view>
#include <unordered_map>

namespace tyke::cli {
namespace {

class GraphHasher {
 public:
  void add(const Graph& graph) {
    for (const NodeArg* input : graph.inputs()) add(*input);
    for (const Node* node : graph.nodes()) {
      add(detail::formatted("{} {} {} {}", node->domain, node->op_type, node->opset, node->inputs().size()));
      for (const Attribute& attribute : node->attributes) add(attribute);
      for (const NodeArg* input : node->inputs()) add(*input);
      for (const NodeArg* output : node->outputs()) add(*output);
    }
    for (const NodeArg* output : graph.outputs()) add(*output);
  }

  std::size_t hash() const { return std::hash<std::string>()(summary_); }

 private:
  void add(std::string_view bytes) { summary_ += std::to_string(std::hash<std::string_view>()(bytes)) + ' '; }

  void add(const Tensor& tensor) {
    add(detail::formatted("{}{}", tensor.type(), tensor.shape()));
    for (const std::string& text : tensor.elements<std::string>()) add(text);
    if (tensor.type() != ElementType::string && tensor.data() != nullptr)
      add(std::string_view(static_cast<const char*>(tensor.data()), tensor.byte_size()));
  }

  void add(const Attribute& attribute) {
    add(detail::formatted("{} {} {} {}", attribute.name, attribute.integer, attribute.integers,
                          attribute.string));
    add(std::string_view(reinterpret_cast<const char*>(&attribute.floating), sizeof(float)));
    add(std::string_view(reinterpret_cast<const char*>(attribute.floats.data()),
                         attribute.floats.size() * sizeof(float)));
    for (const std::string& text : attribute.strings) add(text);
    for (const StoredTensor& stored : attribute.tensors) add(stored.tensor);
  }

  /// A value is known by the order in which it was first seen.
  void add(const NodeArg& value) {
    const auto [entry, is_new] = numbers_.try_emplace(&value, numbers_.size());
    add(std::to_string(entry->second));
    if (is_new && value.constant() != nullptr) add(*value.constant());
  }

  std::unordered_map<const NodeArg*, std::size_t> numbers_;
  std::string summary_;
};

}  // namespace

std::size_t fingerprint_of(Graph& root) {
  GraphHasher hasher;
  for (const Graph* graph : graphs_in(root)) hasher.add(*graph);
  return hasher.hash();
}

}  // namespace tyke::cli
