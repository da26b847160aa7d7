#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string_view>
#include <utility>
#include <vector>

#include "tyke/graph/graph.hpp"
#include "tyke/graph/rewrite/numbers.hpp"

namespace tyke::detail {

/// Writes the body of standard operators that one fused node is saved with. The body has the node's type and
/// attributes built in. After a failure writing goes on, and `status` reports it at the end.
class FunctionWriter {
 public:
  const Node& node;
  int opset;         ///< Of the standard operators.
  ElementType type;  ///< Of the node's data.
  Graph& body;
  Status status{};

  /// Makes one of the node's inputs the body's next. Null if the node omits it.
  NodeArg* input(std::size_t index) {
    if (node.input(index) == nullptr) return nullptr;
    return &body.add_input(body.arg(spec::text_of(node.schema->input(index)->name)));
  }

  /// Adds a node and gives its result. The last input may be null, and is then omitted.
  [[gnu::noinline]] NodeArg* op(std::string_view name, std::initializer_list<NodeArg*> inputs,
                                std::vector<Attribute> attributes = {}) {
    NodeArg* const result = &body.new_arg(name);
    const std::size_t count = inputs.size() - (inputs.end()[-1] == nullptr ? 1 : 0);
    body.add_node(name, {inputs.begin(), count}, {&result, 1}).attributes.swap(attributes);
    return result;
  }

  NodeArg* number(double value) { return constant(number_tensor(type, value)); }
  NodeArg* list(const std::vector<std::int64_t>& values) {
    return constant(Tensor::from<std::int64_t>({std::ssize(values)}, values));
  }

  NodeArg* cast(NodeArg* x, ElementType to) { return op("Cast", {x}, {{"to", to}}); }
  NodeArg* times(NodeArg* x, double factor) { return factor != 1 ? op("Mul", {x, number(factor)}) : x; }
  NodeArg* transposed(NodeArg* x, std::vector<std::int64_t> order) {
    return op("Transpose", {x}, {{"perm", std::move(order)}});
  }

  /// The declared shape of one of the node's inputs.
  const SymbolicShape& shape_of(std::size_t index, std::size_t least_rank) {
    static const SymbolicShape stand_in(4);
    const SymbolicShape* const shape = node.input(index)->shape();
    if (shape != nullptr && shape->size() >= least_rank) return *shape;
    status = fail(Code::unsupported, "it cannot be saved unless the rank of input {} is declared", index);
    return stand_in;
  }

 private:
  NodeArg* constant(const Result<Tensor>& tensor) {
    if (!tensor.ok()) status = tensor.status();
    return &body.set_initializer(body.new_arg("constant"), tensor.ok() ? *tensor : Tensor());
  }
};

}  // namespace tyke::detail
