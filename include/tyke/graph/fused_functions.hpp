#pragma once

// Each fused node as a function of standard operators, so that a saved model runs in any runtime.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <limits>
#include <numbers>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tyke/graph/model.hpp"
#include "tyke/graph/resolve/type_rules.hpp"
#include "tyke/graph/rewrite/numbers.hpp"

namespace tyke::detail {

/// Whether the node is one of the operators that the portable passes make.
inline bool is_portable_fusion(const Node& node) {
  return node.schema && node.domain == "tyke" &&
         is_among(node.op_type, "Attention FusedConv FusedMatMul Gelu LayerNormalization RMSNormalization");
}

/// Writes the body for one such node: for its type, its attributes and the inputs that it has.
class FusedBodyWriter {
 public:
  FusedBodyWriter(const Node& node, int opset, Graph& body)
      : node_(node), opset_(opset), type_(node.input(0)->value_type().element), body_(body) {}

  [[gnu::cold]] Status write() {
    if (!fusable_floats.contains(type_)) return fail(Code::unsupported, "it cannot be saved for {}", type_);
    NodeArg* inputs[4]{};
    for (std::size_t i = 0; i < node_.inputs().size(); ++i) {
      if (node_.input(i) != nullptr)
        inputs[i] = &body_.add_input(body_.arg(spec::text_of(node_.schema->input(i)->name)));
    }
    const auto [first, second, third, fourth] = inputs;
    NodeArg* result = nullptr;
    if (node_.op_type == "Attention") {
      result = attention(first, second, third, fourth);
    } else if (node_.op_type == "FusedConv") {
      result = activated(plus(convolution(first, second, third), fourth));
    } else if (node_.op_type == "FusedMatMul") {
      NodeArg* const product =
          op("MatMul", {maybe_transposed(first, 0, "trans_a"), maybe_transposed(second, 1, "trans_b")});
      result = activated(plus(plus(times(product, node_.floating("alpha", 1)), third), fourth));
    } else if (node_.op_type == "Gelu") {
      result = gelu(first, node_.string("approximate") == "tanh");
    } else {
      result = plus(op("Mul", {normalized(first), second}), third);
    }
    body_.add_output(*result);
    if (node_.outputs().size() == 2) body_.add_output(*weights_);
    return status_;
  }

 private:
  [[gnu::cold]] NodeArg* op(std::string_view name, std::initializer_list<NodeArg*> inputs,
                            std::vector<Attribute> attributes = {}) {
    NodeArg* const result = &body_.new_arg(name);
    const std::size_t count = inputs.size() - (inputs.end()[-1] == nullptr ? 1 : 0);
    body_.add_node(name, {inputs.begin(), count}, {&result, 1}).attributes.swap(attributes);
    return result;
  }

  [[gnu::cold]] NodeArg* constant(const Result<Tensor>& tensor) {
    if (!tensor.ok()) status_ = tensor.status();
    return &body_.set_initializer(body_.new_arg("constant"), tensor.ok() ? *tensor : Tensor());
  }
  NodeArg* number(double value) { return constant(number_tensor(type_, value)); }
  NodeArg* list(const std::vector<std::int64_t>& values) {
    return constant(Tensor::from<std::int64_t>({static_cast<std::int64_t>(values.size())}, values));
  }

  NodeArg* plus(NodeArg* x, NodeArg* term) { return term != nullptr ? op("Add", {x, term}) : x; }
  NodeArg* times(NodeArg* x, double factor) { return factor != 1 ? op("Mul", {x, number(factor)}) : x; }
  NodeArg* transposed(NodeArg* x, std::vector<std::int64_t> order) {
    return op("Transpose", {x}, {{"perm", std::move(order)}});
  }

  [[gnu::cold]] const SymbolicShape& shape_of(std::size_t input, std::size_t least_rank) {
    const SymbolicShape* const shape = node_.input(input)->shape();
    if (shape != nullptr && shape->size() >= least_rank) return *shape;
    status_ = fail(Code::unsupported, "it cannot be saved unless the rank of input {} is declared", input);
    return stand_in_;
  }

  [[gnu::cold]] NodeArg* maybe_transposed(NodeArg* x, std::size_t input, std::string_view flag) {
    if (node_.integer(flag, 0) == 0) return x;
    std::vector<std::int64_t> order(shape_of(input, 2).size());
    for (std::size_t axis = 0; axis < order.size(); ++axis) order[axis] = static_cast<std::int64_t>(axis);
    std::swap(order.back(), order[order.size() - 2]);
    return transposed(x, order);
  }

  [[gnu::cold]] NodeArg* convolution(NodeArg* x, NodeArg* weights, NodeArg* bias) {
    NodeArg* const result = op("Conv", {x, weights, bias}, node_.attributes);
    result->producer()->remove_attribute("activation");
    result->producer()->remove_attribute("activation_params");
    return result;
  }

  [[gnu::cold]] NodeArg* gelu(NodeArg* x, bool by_tanh) {
    if (opset_ >= 20) return op("Gelu", {x}, {{"approximate", std::string_view(by_tanh ? "tanh" : "none")}});
    NodeArg* curve = nullptr;
    if (by_tanh) {
      NodeArg* const cubic = plus(x, times(op("Mul", {op("Mul", {x, x}), x}), 0.044715));
      curve = op("Tanh", {times(cubic, std::numbers::sqrt2 * std::numbers::inv_sqrtpi)});
    } else {
      curve = op("Erf", {op("Div", {x, number(std::numbers::sqrt2)})});
    }
    return times(op("Mul", {x, plus(curve, number(1))}), 0.5);
  }

  [[gnu::cold]] NodeArg* activated(NodeArg* x) {
    const std::string_view name = node_.string("activation");
    const Attribute* const given = node_.attribute("activation_params");
    const auto parameter = [&](std::size_t i, float fallback) {
      return given != nullptr && i < given->floats.size() ? given->floats[i] : fallback;
    };
    if (name.empty()) return x;
    if (name.starts_with("Gelu")) return gelu(x, name == "GeluTanh");
    if (name == "Swish") return op("Mul", {x, op("Sigmoid", {times(x, parameter(0, 1))})});
    if (name == "HardSwish" && opset_ < 14)
      return op("Mul", {x, op("HardSigmoid", {x}, {{"alpha", 1.0F / 6}})});
    if (name == "HardSigmoid")
      return op(name, {x}, {{"alpha", parameter(0, 0.2F)}, {"beta", parameter(1, 0.5F)}});
    if (name == "LeakyRelu") return op(name, {x}, {{"alpha", parameter(0, 0.01F)}});
    if (name != "Clip") return op(name, {x});
    const float low = parameter(0, -std::numeric_limits<float>::infinity());
    const float high = parameter(1, std::numeric_limits<float>::infinity());
    return opset_ < 11 ? op(name, {x}, {{"min", low}, {"max", high}})
                       : op(name, {x, number(low), number(high)});
  }

  [[gnu::cold]] NodeArg* normalized(NodeArg* x) {
    const std::int64_t first = node_.integer("axis", -1);
    const std::int64_t end = first < 0 ? 0 : static_cast<std::int64_t>(shape_of(0, 1).size());
    std::vector<std::int64_t> axes;
    for (std::int64_t axis = first; axis < end && axes.size() <= max_rank; ++axis) axes.push_back(axis);
    const auto mean = [&](NodeArg* of) {
      return opset_ < 18 ? op("ReduceMean", {of}, {{"axes", axes}}) : op("ReduceMean", {of, list(axes)});
    };
    if (node_.op_type == "LayerNormalization") x = op("Sub", {x, mean(x)});
    NodeArg* const variance = mean(op("Mul", {x, x}));
    return op("Div", {x, op("Sqrt", {plus(variance, number(node_.floating("epsilon", 1e-5F)))})});
  }

  [[gnu::cold]] NodeArg* attention(NodeArg* q, NodeArg* k, NodeArg* v, NodeArg* mask) {
    const std::int64_t heads = std::clamp<std::int64_t>(node_.integer("heads", 1), 1, INT32_MAX);
    const auto is_packed = [&](std::size_t input) { return shape_of(input, 3).size() == 3; };
    const auto head_size = [&](std::size_t input) {  // -1, which Reshape deduces, cannot serve an empty batch
      const std::int64_t last = shape_of(input, 3).back().extent();
      return last <= 0 || last > INT32_MAX ? -1 : is_packed(input) ? last / heads : last;
    };
    const auto split = [&](NodeArg* x, std::size_t input) {
      return op("Reshape", {x, list({0, 0, heads, head_size(input)})});
    };
    if (is_packed(0)) q = transposed(split(q, 0), {0, 2, 1, 3});
    k = is_packed(1) ? transposed(split(k, 1), {0, 2, 3, 1}) : transposed(k, {0, 1, 3, 2});
    if (is_packed(2)) v = transposed(split(v, 2), {0, 2, 1, 3});
    // Scaling Q first keeps narrow scores in range.
    NodeArg* const scores = plus(op("MatMul", {times(q, node_.floating("scale", 1)), k}), mask);
    weights_ = op("Softmax", {scores}, {{"axis", 3}});
    NodeArg* const mixed = op("MatMul", {weights_, v});
    if (!is_packed(0)) return mixed;
    NodeArg* const by_position = transposed(mixed, {0, 2, 1, 3});
    return op("Reshape", {by_position, list({0, 0, head_size(2) < 0 ? -1 : heads * head_size(2)})});
  }

  const Node& node_;
  int opset_;
  ElementType type_;
  Graph& body_;
  Status status_;
  NodeArg* weights_ = nullptr;                 // Attention's second output
  SymbolicShape stand_in_ = SymbolicShape(4);  // lets writing go on after a failure
};

/// The function that a node which `fuse` or a pass made stands for.
[[gnu::cold]] inline Result<Function> function_of(const Node& node, const Model& model) {
  Function function;
  function.name = node.op_type;
  function.domain = node.domain;
  function.opsets = model.opsets;
  const bool experimental = node.meta_def && node.meta_def->status == OperatorStatus::experimental;
  function.annotations.metadata = {
      {"status", experimental ? "experimental" : "stable"},
      {"since_version", formatted("{}", node.meta_def ? node.meta_def->since_version : 1)}};
  if (node.body && node.meta_def) {
    function.body = *node.body;
    function.annotations.doc_string = node.meta_def->doc_string;
    for (const Attribute& attribute : node.attributes) function.attribute_names.push_back(attribute.name);
  } else if (const Status status = FusedBodyWriter(node, model.opset(), function.body).write();
             !status.ok()) {
    return within(describe(node), status);
  }
  return function;
}

}  // namespace tyke::detail
