#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "tyke/graph/graph.hpp"

namespace tyke::detail {

/// Makes values whose names occur nowhere else in a model, as ONNX demands even of nested graphs.
class FreshNames {
 public:
  explicit FreshNames(Graph& root) : graphs_(graphs_in(root)) {}

  NodeArg& add(Graph& graph, std::string_view hint) {
    std::string name;
    const auto has_name = [&name](const Graph* each) { return each->find_arg(name) != nullptr; };
    do {
      name = formatted("{}_{}", hint, count_++);
    } while (std::ranges::any_of(graphs_, has_name));
    return graph.arg(name);
  }

  NodeArg& add_constant(Graph& graph, std::string_view hint, const Tensor& tensor) {
    return graph.set_initializer(add(graph, hint), tensor);
  }

 private:
  std::vector<Graph*> graphs_;
  std::size_t count_ = 0;
};

/// Adds a node of the default domain with one output.
inline Node& add_step(Graph& graph, std::string_view op, const std::vector<NodeArg*>& inputs,
                      NodeArg& output) {
  NodeArg* const outputs[] = {&output};
  return graph.add_node(op, inputs, outputs);
}

}  // namespace tyke::detail
