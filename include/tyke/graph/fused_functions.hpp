#pragma once

// Each fused node as a function of standard operators, so that a saved model runs in any runtime.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <limits>
#include <numbers>
#include <numeric>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tyke/core/score_formula.hpp"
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
    NodeArg* inputs[6]{};
    for (std::size_t i = 0; i < std::min<std::size_t>(node_.inputs().size(), node_.op_type == "Attention" ? 4 : 6); ++i) {
      if (node_.input(i) != nullptr)
        inputs[i] = &body_.add_input(body_.arg(spec::text_of(node_.schema->input(i)->name)));
    }
    const auto [first, second, third, fourth, scale, shift] = inputs;
    NodeArg* result = nullptr;
    if (node_.op_type == "Attention") {
      result = attention(first, second, third, fourth);
    } else if (node_.op_type == "FusedConv") {
      result = activated(plus(rescaled(convolution(first, second, third), scale, shift), fourth));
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

  /// x * scale + shift, in float. Both may be null.
  NodeArg* rescaled(NodeArg* x, NodeArg* scale, NodeArg* shift) {
    if (scale == nullptr) return x;
    const auto cast = [&](NodeArg* value, ElementType to) {
      return type_ == ElementType::float32 ? value : op("Cast", {value}, {{"to", to}});
    };
    return cast(plus(op("Mul", {cast(x, ElementType::float32), scale}), shift), type_);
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

  NodeArg* cast(NodeArg* x, ElementType type) { return op("Cast", {x}, {{"to", type}}); }

  NodeArg* extents_of(NodeArg* x, const std::vector<std::int64_t>& axes) {
    return op("Gather", {op("Shape", {x}), list(axes)});
  }

  /// A Reshape to computed extents, of which any may be 0.
  NodeArg* reshaped_exactly(NodeArg* x, NodeArg* shape) {
    return opset_ < 14 ? op("Reshape", {x, shape}) : op("Reshape", {x, shape}, {{"allowzero", 1}});
  }

  /// Attention's `heads`, or 0 if no operand is packed.
  std::int64_t packed_heads() const {
    return std::clamp<std::int64_t>(node_.integer("heads", 0), 0, INT32_MAX);
  }
  bool is_packed(std::size_t input) { return packed_heads() != 0 && shape_of(input, 3).size() == 3; }

  /// The order in which the axes of Q, K or V (inputs 0 to 2) are read.
  std::vector<std::int64_t> axis_order(std::size_t input) {
    if (is_packed(input)) return {0, 2, 1, 3};
    const auto perm = node_.integers(input == 0 ? "q_perm" : input == 1 ? "k_perm" : "v_perm");
    if (perm.size() >= 2) return {perm.begin(), perm.end()};
    std::vector<std::int64_t> order(shape_of(input, 2).size());
    std::iota(order.begin(), order.end(), 0);
    return order;
  }

  /// The size of a head of Q, K or V. It is -1, for Reshape to deduce, if it is not declared; but Reshape
  /// cannot do that for an empty batch.
  std::int64_t head_size(std::size_t input) {
    const std::int64_t last = shape_of(input, 2).back().extent();
    return last <= 0 || last > INT32_MAX ? -1 : is_packed(input) ? last / packed_heads() : last;
  }

  /// Q, K or V as MatMul takes it.
  NodeArg* attention_operand(NodeArg* x, std::size_t input) {
    if (is_packed(input)) x = op("Reshape", {x, list({0, 0, packed_heads(), head_size(input)})});
    std::vector<std::int64_t> order = axis_order(input);
    const std::int64_t repeats = input == 0 ? 1 : node_.integer("repeats", 1);
    if (repeats != 1) {
      if (order.size() != 4)
        status_ = fail(Code::unsupported, "it cannot be saved unless input {} has 4 axes", input);
      x = repeated_heads(std::ranges::is_sorted(order) ? x : transposed(x, order), repeats);
      order = {0, 1, 2, 3};
    }
    if (input == 1) std::swap(order.back(), order[order.size() - 2]);
    return std::ranges::is_sorted(order) ? x : transposed(x, order);
  }

  NodeArg* repeated_heads(NodeArg* x, std::int64_t repeats) {
    NodeArg* const spread = opset_ < 13 ? op("Unsqueeze", {x}, {{"axes", std::vector<std::int64_t>{2}}})
                                        : op("Unsqueeze", {x, list({2})});
    NodeArg* const shape = op("Mul", {op("Shape", {x}), list({1, repeats, 1, 1})});
    return reshaped_exactly(op("Expand", {spread, list({1, 1, repeats, 1, 1})}), shape);
  }

  /// Spells out Attention's formula, and adds its inputs to the body. Sets `in_float` if it ends in float
  /// though the node's type is another.
  NodeArg* score_formula(NodeArg* scores, bool& in_float) {
    const Attribute* const steps = node_.attribute("formula");
    if (steps == nullptr || steps->strings.empty()) return scores;
    const Result<ScoreFormula> formula = parse_score_formula(steps->strings);
    if (!formula.ok()) return status_ = formula.status(), scores;
    std::vector<NodeArg*> pending;
    std::size_t score_position = SIZE_MAX;  // in `pending`, of the value that comes from the scores
    for (const ScoreStep step : *formula) {
      std::array<NodeArg*, 3> x{};
      for (std::size_t i = operand_count(step); i-- > 0; pending.pop_back()) x[i] = pending.back();
      const bool on_scores =
          step == ScoreStep::scores || (score_position != SIZE_MAX && score_position >= pending.size());
      if (on_scores) score_position = pending.size();
      if (step == ScoreStep::scores) {
        pending.push_back(scores);
      } else if (step == ScoreStep::input) {
        pending.push_back(&body_.add_input(body_.new_arg("term")));
      } else if (is_cast(step)) {
        const ElementType type = step == ScoreStep::to_bool    ? ElementType::boolean
                                 : step == ScoreStep::to_float ? ElementType::float32
                                                               : type_;
        if (on_scores) in_float = type != type_;
        pending.push_back(cast(x[0], type));
      } else if (step == ScoreStep::lower_triangle || step == ScoreStep::upper_triangle) {
        pending.push_back(op("Trilu", {x[0], x[1]}, {{"upper", step == ScoreStep::upper_triangle ? 1 : 0}}));
      } else {
        pending.push_back(x[2] != nullptr ? op(name_of_step(step), {x[0], x[1], x[2]})
                                          : op(name_of_step(step), {x[0], x[1]}));
      }
    }
    return pending.back();
  }

  [[gnu::cold]] NodeArg* attention(NodeArg* q, NodeArg* k, NodeArg* v, NodeArg* mask) {
    const auto rank = static_cast<std::int64_t>(std::max(axis_order(0).size(), axis_order(1).size()));
    // Scaling Q first keeps narrow scores in range.
    q = times(attention_operand(q, 0), node_.floating("scale", 1));
    NodeArg* const product = op("MatMul", {q, attention_operand(k, 1)});
    bool in_float = false;
    NodeArg* scores = nullptr;
    if (const auto stack = node_.integers("stack"); !stack.empty()) {
      NodeArg* const shape =
          op("Concat", {list({stack.begin(), stack.end()}), extents_of(product, {rank - 2, rank - 1})},
             {{"axis", 0}});
      scores =
          reshaped_exactly(score_formula(op("Reshape", {product, shape}), in_float), op("Shape", {product}));
    } else {
      scores = score_formula(product, in_float);
    }
    if (mask != nullptr && in_float) mask = cast(mask, ElementType::float32);
    weights_ = op("Softmax", {plus(scores, mask)}, {{"axis", rank - 1}});
    if (in_float) weights_ = cast(weights_, type_);
    if (node_.integer("nan_to_zero", 0) != 0)
      weights_ = op("Where", {op("IsNaN", {weights_}), number(0), weights_});

    NodeArg* const mixed = op("MatMul", {weights_, attention_operand(v, 2)});
    if (const auto perm = node_.integers("y_perm"); !perm.empty()) {
      return std::ranges::is_sorted(perm) ? mixed : transposed(mixed, {perm.begin(), perm.end()});
    }
    if (!is_packed(0)) return mixed;
    const std::int64_t hidden = head_size(2) < 0 ? -1 : packed_heads() * head_size(2);
    return op("Reshape", {transposed(mixed, {0, 2, 1, 3}), list({0, 0, hidden})});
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
