#pragma once

// Follows a graph node by node. What weights and shapes alone decide becomes a weight, and the rest becomes
// steps.

#include <cstddef>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "evaluation.hpp"
#include "plan.hpp"
#include "tyke/graph/graph.hpp"
#include "tyke/graph/node_traits.hpp"

namespace tyke::cli::compiler {

using detail::is_op, detail::OpName;

inline constexpr ElementSet byte_types{ElementType::int8, ElementType::uint8};

/// A copy is a state to go back to.
class Tracer : public PlanBuilder {
 public:
  struct Traced {
    Tensor sample;  ///< The value if it is known, and otherwise what it is when the inputs are zeros.
    std::optional<Operand> place{};  ///< Where a value that is not known lies.
  };

  /// The lowered operator whose node has made `trace` fail, if one has.
  std::string refused_lowering;
  /// The element counts and widths of the tensors whose elements were stored.
  std::set<std::pair<std::size_t, std::size_t>> stored_weights;

  explicit Tracer(const Evaluator& evaluator) : evaluator_(&evaluator) {}

  Status trace(const Graph& graph);

  const Evaluator& evaluator() const { return *evaluator_; }
  Traced traced(const NodeArg* value) const;
  void set(const NodeArg* value, Traced what) { values_[value] = std::move(what); }

  // An omitted value has no type, and is not known.
  const Tensor& sample(const NodeArg* value) const;
  const Shape& shape(const NodeArg* value) const { return sample(value).shape(); }
  ElementType type(const NodeArg* value) const { return sample(value).type(); }
  const Tensor* known(const NodeArg* value) const;
  /// The elements of a known tensor of numbers.
  std::vector<float> known_floats(const NodeArg* value) const;
  std::optional<float> known_scalar(const NodeArg* value) const;

  /// Stores the value if it is known.
  Operand operand(const Traced& value);
  Operand operand(const NodeArg* value) { return operand(traced(value)); }

  /// Gives a result of the current node a buffer, or says where it lies.
  Operand define(const NodeArg* output) { return place(output, temporary(type(output), shape(output))); }
  Operand place(const NodeArg* output, const Operand& where) { return *(values_[output].place = where); }

  /// Takes in a later node, whose result the caller then defines.
  Status absorb(const Node& node);

  Result<Evaluation> evaluate(const Node& node) const;
  void note_stored(const Tensor& weight) { stored_weights.emplace(weight.size(), bits_of(weight.type())); }

 private:
  Status trace(const Node& node);
  Status translate(const Node& node, const Evaluation& evaluation);
  bool is_decided(const Node& node, const Evaluation& evaluation) const;

  const Evaluator* evaluator_;
  std::unordered_map<const NodeArg*, Traced> values_;
  std::set<const Node*> absorbed_;
};

Status not_compilable(std::string_view reason);

/// Fails for a type that needs a heap.
Status check_type(const NodeArg& value);

// Each of these adds the steps of a node whose results have samples, or changes nothing and returns false.
bool translate_convolution(Tracer& tracer, const Node& node);
bool translate_product(Tracer& tracer, const Node& node);
bool translate_recurrence(Tracer& tracer, const Node& node);
bool translate_elementwise(Tracer& tracer, const Node& node);
bool translate_movement(Tracer& tracer, const Node& node);
bool translate_reduction(Tracer& tracer, const Node& node);
bool translate_trees(Tracer& tracer, const Node& node);

/// A call of the operator's general kernel.
Status translate_in_general(Tracer& tracer, const Node& node, const Evaluation& evaluation);

/// If and Loop, which need no samples.
Status translate_control_flow(Tracer& tracer, const Node& node);

}  // namespace tyke::cli::compiler
