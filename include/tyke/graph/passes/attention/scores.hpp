#pragma once

// Reads what happens to the scores between the product of queries and keys and the Softmax, as a formula for
// the fused operator. A mask with an element for each query and key becomes part of the formula as far as it
// is computed elementwise, so that it need not be stored.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "tyke/core/score_formula.hpp"
#include "tyke/graph/passes/attention/stacks.hpp"

namespace tyke::detail {

class AttentionScores {
 public:
  /// An input of the formula: a value of the graph, or else a constant that is yet to be added to it.
  struct Input {
    NodeArg* value = nullptr;
    Tensor constant{};
  };

  /// A mask, bias or other operand that meets the scores, with the shape that they have there.
  struct Meeting {
    Extents operand;
    Extents scores;
  };

  Node* product = nullptr;  ///< Null if none was found, and then the rest means nothing.
  std::vector<Node*> path;  ///< The nodes from there to the Softmax, without either.
  double scale = 1;         ///< The factors that come straight after the product.
  ScoreFormula formula;     ///< All that follows those.
  std::vector<Input> inputs;
  std::vector<Meeting> meetings;

  /// `type` is that of the queries.
  AttentionScores(const Rewriter& r, NodeArg& softmax_input, ElementType type, bool takes_scale)
      : r_(r), type_(type) {
    if (!find_path(softmax_input, most_path_nodes)) return;
    scaled_ = product->output();
    for (const Node* node : path) {
      const Rewriter::Scaled scaling = takes_scale ? r.as_scaling(node) : Rewriter::Scaled{};
      if (scaling.value != scaled_) break;
      scale *= scaling.factor;
      scaled_ = node->output();
    }
    spare_steps_ = ScoreFormula::capacity() - 1 - 3 * path.size();
    write_scores(softmax_input);
  }

  /// The operands, and the values of the graph that the formula reads.
  std::vector<const NodeArg*> with_inputs(const std::vector<NodeArg*>& operands) const {
    std::vector<const NodeArg*> all(operands.begin(), operands.end());
    for (const Input& input : inputs) all.push_back(input.value);
    return all;
  }

  /// Gives the formula and its inputs to a fused node that has Q, K and V. New constants are named after
  /// `related`.
  void add_formula(Rewriter& r, Replacement& fused, const NodeArg& related) const {
    if (formula.size() == 1) return;
    std::vector<std::string> steps;
    for (const ScoreStep step : formula) steps.emplace_back(name_of_step(step));
    fused.set({"formula", std::move(steps)});
    fused.inputs.push_back(nullptr);  // the mask
    for (const Input& input : inputs)
      fused.inputs.push_back(input.value != nullptr ? input.value : r.add_constant(related, input.constant));
  }

 private:
  static constexpr std::size_t most_path_nodes = 12;

  /// Whether the formula's numbers may have this type. Narrow queries may have their scores in float.
  bool is_real(const NodeArg* value) const {
    const ElementType type = element_type_of_value(value);
    return type == type_ || (type == ElementType::float32 && narrow_floats.contains(type_));
  }
  static bool is_bool(const NodeArg* value) { return element_type_of_value(value) == ElementType::boolean; }
  static bool is_int64(const NodeArg* value) { return element_type_of_value(value) == ElementType::int64; }

  /// The step that does the node's work without losing precision, if there is one.
  std::optional<ScoreStep> step_of(const Node& node) const {
    constexpr std::pair<OpName, ScoreStep> steps[] = {
        {OpName::Add, ScoreStep::add},         {OpName::Sum, ScoreStep::add},
        {OpName::Sub, ScoreStep::subtract},    {OpName::Mul, ScoreStep::multiply},
        {OpName::Div, ScoreStep::divide},      {OpName::Max, ScoreStep::maximum},
        {OpName::Tanh, ScoreStep::tanh},       {OpName::Where, ScoreStep::where},
        {OpName::Not, ScoreStep::logical_not}, {OpName::And, ScoreStep::logical_and},
        {OpName::Or, ScoreStep::logical_or},   {OpName::Equal, ScoreStep::equal},
        {OpName::Less, ScoreStep::less},       {OpName::LessOrEqual, ScoreStep::less_or_equal},
        {OpName::Greater, ScoreStep::greater}, {OpName::GreaterOrEqual, ScoreStep::greater_or_equal}};
    const NodeArg* const x = node.input(0);
    const NodeArg* const result = node.output();
    if (!r_.may_rewrite(node) || !(is_real(x) || is_bool(x) || is_int64(x))) return std::nullopt;
    if (is_op(node, {OpName::Expand, OpName::ConstantOfShape}) &&
        (is_real(result) || is_bool(result) || is_int64(result)))
      return ScoreStep::expand;
    if (!is_real(result) && !is_bool(result)) return std::nullopt;
    if (is_op(node, OpName::Trilu))
      return node.integer("upper", 1) != 0 ? ScoreStep::upper_triangle : ScoreStep::lower_triangle;
    if (is_op(node, OpName::Cast)) {
      const ElementType type = element_type_of_value(result);
      if (is_bool(result)) return ScoreStep::to_bool;
      if (narrow_floats.contains(type) && !is_bool(x)) return std::nullopt;
      return type == type_ ? ScoreStep::to_query_type : ScoreStep::to_float;
    }
    for (const auto& [op, step] : steps) {
      if (is_op(node, op) && node.inputs().size() == operand_count(step)) return step;
    }
    return std::nullopt;
  }

  /// Searches upwards for the product, through values whose elements have one reader. A reader of their
  /// shape is for the caller to judge.
  bool find_path(const NodeArg& value, std::size_t nodes_left) {
    const auto reads_elements = [](const NodeArg::Use& use) {
      return !traits_of(*use.node).reads_shape_only;
    };
    Node* const node = value.producer();
    if (node == nullptr || !is_real(&value) || Rewriter::is_pinned(value) ||
        std::ranges::count_if(value.consumers(), reads_elements) != 1)
      return false;
    if (r_.matches(node, OpName::MatMul)) {
      if (element_type_of_value(&value) == type_) product = node;
      return product != nullptr;
    }
    const std::optional<ScoreStep> step = step_of(*node);
    if (nodes_left == 0 || (step ? takes_parameter(*step) : !is_restacked(r_, value))) return false;
    for (const NodeArg* input : node->inputs()) {
      if (!find_path(*input, nodes_left - 1)) continue;
      path.push_back(node);
      return true;
    }
    return false;
  }

  bool is_on_path(const NodeArg& value) const {
    return value.producer() == product || std::ranges::find(path, value.producer()) != path.end();
  }

  /// Writes the formula for a value on the path.
  void write_scores(const NodeArg& value) {
    if (&value == scaled_) return formula.push_back(ScoreStep::scores);
    const Node& node = *value.producer();
    if (is_op(node, OpName::Reshape)) return write_scores(*node.input(0));
    const Extents stacked = stacked_shape_at(node);
    for (NodeArg* input : node.inputs()) {
      if (is_on_path(*input)) {
        write_scores(*input);
      } else {
        meetings.push_back({r_.facts.shape(input), stacked});
        write_mask(*input, stacked);
      }
    }
    formula.push_back(*step_of(node));
  }

  /// The shape that the product, or else the last Reshape before this node of the path, gave the scores.
  Extents stacked_shape_at(const Node& node) const {
    const Node* shaper = product;
    for (auto each = path.begin(); *each != &node; ++each)
      shaper = is_op(**each, OpName::Reshape) ? *each : shaper;
    return r_.facts.shape(shaper->output());
  }

  /// Writes the formula for a value that will be broadcast with scores of shape `scores`.
  void write_mask(NodeArg& value, const Extents& scores) {
    const Node* const node = value.producer();
    const std::optional<ScoreStep> step = is_worth_computing(value) ? step_of(*node) : std::nullopt;
    if (!step || spare_steps_ < operand_count(*step)) return write_input({&value});
    spare_steps_ -= operand_count(*step);

    if (*step == ScoreStep::expand) {
      NodeArg* const extents = node->inputs().back();
      if (is_op(*node, OpName::Expand)) {
        write_mask(*node->input(0), scores);
      } else if (const Result<Tensor> filler = filler_of(*node); filler.ok()) {
        write_input({nullptr, *filler});
      } else {
        return write_input({&value});
      }
      // An Expand to the scores' own shape adds nothing, and may well have taken it from them.
      if (covers(scores, r_.facts.elements(extents))) return;
      write_input({extents});
    } else if (takes_parameter(*step)) {
      const Result<Tensor> zero = Tensor::from<std::int64_t>({}, std::vector<std::int64_t>{0});
      if (!zero.ok()) return write_input({&value});
      write_mask(*node->input(0), {});  // a triangle depends on its operand's whole shape
      write_input({node->input(1), *zero});
    } else {
      for (NodeArg* input : node->inputs()) write_mask(*input, scores);
    }
    formula.push_back(*step);
  }

  void write_input(Input input) {
    inputs.push_back(std::move(input));
    formula.push_back(ScoreStep::input);
  }

  /// A small value costs little to store, and arithmetic after a product is left to that product's fusion.
  bool is_worth_computing(const NodeArg& value) const {
    const auto is_product = [](const NodeArg* input) {
      return input->producer() != nullptr && traits_of(*input->producer()).product;
    };
    const Node* const node = value.producer();
    return node != nullptr && may_be_quadratic(r_.facts.shape(&value)) &&
           std::ranges::none_of(node->inputs(), is_product);
  }

  /// Whether broadcasting `whole` with `part` gives `whole`.
  bool covers(const Extents& whole, const Extents& part) const {
    if (!whole || !part || part.size() > whole.size()) return false;
    for (std::size_t axis = 0; axis < part.size(); ++axis) {
      if (!part.from_end(axis).is(1) && !r_.facts.symbols.covers(whole.from_end(axis), part.from_end(axis)))
        return false;
    }
    return true;
  }

  /// The one element of a ConstantOfShape.
  static Result<Tensor> filler_of(const Node& node) {
    const Attribute* const given = node.attribute("value");
    if (given == nullptr) return number_tensor(ElementType::float32, 0);
    const Tensor& filler = given->tensors[0].tensor;
    if (filler.size() == 1 && filler.shape().rank() <= 1) return filler;
    return invalid("the value is not one element");
  }

  const Rewriter& r_;
  ElementType type_;
  const NodeArg* scaled_ = nullptr;  // the value for which the formula's `scores` stands
  std::size_t spare_steps_ = 0;      // that masks may take, beyond one each
};

}  // namespace tyke::detail
