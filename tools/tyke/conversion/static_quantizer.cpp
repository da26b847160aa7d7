#include <algorithm>
#include <cmath>
#include <map>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "integer_weights.hpp"
#include "static_quantizer.hpp"
#include "tyke/graph/node_traits.hpp"

namespace tyke::cli {

namespace {

using detail::is_op;

/// Their results have the codes of their first input.
constexpr detail::OpSet moves_codes{
    OpName::DepthToSpace, OpName::Flatten, OpName::GlobalMaxPool, OpName::MaxPool,   OpName::Reshape,
    OpName::Slice,        OpName::Split,   OpName::Squeeze,       OpName::Transpose, OpName::Unsqueeze};

/// They work on codes if all their operands come so.
constexpr detail::OpSet follows_codes{
    OpName::Add,         OpName::AveragePool, OpName::Concat,    OpName::GlobalAveragePool,
    OpName::HardSigmoid, OpName::HardSwish,   OpName::LeakyRelu, OpName::Mul,
    OpName::Resize,      OpName::Sigmoid};

bool is_computed_float(const NodeArg* value) {
  return value->exists() && value->constant() == nullptr && value->initializer() == nullptr &&
         value->value_type() == ValueType{ElementType::float32};
}

/// Whether quantising its result to the range that it had does all that the node does.
bool only_clamps(const Node& node) {
  const auto bound = [&](std::size_t slot, float absent) {
    const Tensor* const given = node.input(slot) != nullptr ? node.input(slot)->constant() : nullptr;
    return node.input(slot) == nullptr              ? absent
           : given != nullptr && given->size() == 1 ? given->elements<float>().front()
                                                    : NAN;
  };
  return is_op(node, OpName::Relu) || (is_op(node, OpName::Clip) && bound(1, -1) == 0 && bound(2, 1) > 0);
}

class StaticQuantizer {
 public:
  StaticQuantizer(Converted& done, const ValueRanges& ranges, const detail::KeptNodes& kept,
                  const ConversionSettings& settings)
      : done_(done),
        graph_(done.model.graph),
        names_(graph_),
        ranges_(ranges),
        kept_(kept),
        settings_(settings) {}

  Status run() {
    std::vector<NodeIndex> order;
    for (const Node* node : graph_.nodes()) order.push_back(node->index());
    for (const NodeIndex index : order) {
      Node* const node = graph_.node(index);
      if (node != nullptr && !detail::is_kept(*node, kept_)) TYKE_TRY(visit(*node));
    }
    return {};
  }

 private:
  struct Coding {
    float scale;
    NodeArg* scale_arg;
    NodeArg* zero_arg;
  };

  /// A value as it comes out of its DequantizeLinear.
  struct Rounded {
    NodeArg* value;
    Coding coding;
  };

  bool has_range(const NodeArg* value) const { return value != nullptr && ranges_.contains(value->name()); }

  Status visit(Node& node) {
    if (detail::traits_of(node).product) return quantize_product(node);
    const bool moves = is_op(node, moves_codes) ||
                       (is_op(node, OpName::Resize) && node.string("mode", "nearest") == "nearest");
    if (!moves && !is_op(node, follows_codes)) return {};
    const std::span<NodeArg* const> operands =
        node.inputs().first(moves || is_op(node, OpName::Resize) ? 1 : node.inputs().size());
    const auto comes_rounded = [&](const NodeArg* value) {
      return rounded_.contains(value) && rounded_.at(value).value == value;
    };
    if (!std::ranges::all_of(operands, comes_rounded)) return {};
    if (!moves) return quantize_result(node);
    const Coding coding = rounded_.at(operands.front()).coding;
    for (std::size_t slot = 0; slot < node.outputs().size(); ++slot) {
      if (is_computed_float(node.outputs()[slot]) && !node.outputs()[slot]->is_graph_output())
        round_output(node, slot, coding);
    }
    return {};
  }

  Status quantize_product(Node& node) {
    NodeArg& weights = *node.input(1);
    const Tensor* const stored = weights.constant();
    if (!has_range(node.input(0)) || (stored == nullptr && (!node.is("MatMul") || !has_range(&weights))))
      return {};
    const std::size_t axis = stored != nullptr ? channel_axis(node, stored->shape()) : 0;
    std::optional<std::vector<float>> scales =
        stored != nullptr ? channel_scales(*stored, axis, settings_.reduce_range) : std::nullopt;
    if (stored != nullptr && !scales) return {};
    TYKE_ASSIGN(const Coding x, round_input(node, 0));
    if (!scales) {
      TYKE_TRY(round_input(node, 1).status());
    } else {
      TYKE_TRY(quantize_constants(node, axis, *scales, x.scale));
    }
    // A matrix product has a form that gives floats, so it is rounded only for another product.
    const NodeArg* result = node.output();
    if (const Node* clamp = clamp_after(*result)) result = clamp->output();
    const auto multiplies = [&](const NodeArg::Use& use) {
      return detail::traits_of(*use.node).product && !detail::is_kept(*use.node, kept_);
    };
    const bool is_matrix = node.is("MatMul") || node.is("Gemm");
    return is_matrix && !std::ranges::all_of(result->consumers(), multiplies) ? Status()
                                                                              : quantize_result(node);
  }

  /// A channel's scale grows if its bias would not fit in the sums' 32 bits.
  Status quantize_constants(Node& node, std::size_t axis, std::vector<float>& scales, float x_scale) {
    NodeArg& weights = *node.input(1);
    NodeArg* const bias = node.input(2);
    const Tensor* const offsets = bias != nullptr ? bias->constant() : nullptr;
    const bool has_bias =
        offsets != nullptr && offsets->shape() == Shape{std::ssize(scales)} &&
        node.floating("alpha", 1) == 1 && node.floating("beta", 1) == 1 &&
        std::ranges::all_of(offsets->elements<float>(), [](float each) { return std::isfinite(each); });
    if (has_bias) {
      std::vector<float> bias_scales;
      for (std::size_t i = 0; i < scales.size(); ++i) {
        scales[i] = std::max(scales[i], std::abs(offsets->elements<float>()[i]) / x_scale * 0x1p-30F);
        bias_scales.push_back(scales[i] * x_scale);
      }
      NodeArg& codes = names_.add(graph_, bias->name());
      TYKE_TRY(add_codes_by_channel(graph_, names_, *offsets, 0, bias_scales, ElementType::int32, codes));
      replace_constant(node, 2, codes);
    }
    NodeArg* own = nullptr;
    NodeArg*& codes = has_bias ? own : shared_weights_[{&weights, axis}];
    if (codes == nullptr) {
      codes = &names_.add(graph_, weights.name());
      TYKE_TRY(
          add_codes_by_channel(graph_, names_, *weights.constant(), axis, scales, ElementType::int8, *codes));
      ++done_.report.constants;
    }
    replace_constant(node, 1, *codes);
    return {};
  }

  void replace_constant(Node& node, std::size_t slot, NodeArg& codes) {
    NodeArg& old = *node.input(slot);
    graph_.set_node_input(node, slot, codes);
    if (old.consumers().empty() && !old.is_graph_output()) graph_.remove_initializer(old);
  }

  /// The Relu or Clip that alone reads a value, if rounding can stand for it.
  Node* clamp_after(const NodeArg& value) const {
    Node* const reader =
        value.consumers().size() == 1 && !value.is_graph_output() ? value.consumers().front().node : nullptr;
    if (reader == nullptr || !only_clamps(*reader) || detail::is_kept(*reader, kept_)) return nullptr;
    const NodeArg* const result = reader->output();
    return has_range(result) && !result->is_graph_output() && ranges_.at(result->name()).most > 0 ? reader
                                                                                                  : nullptr;
  }

  Status quantize_result(Node& node) {
    if (Node* const clamp = clamp_after(*node.output())) {
      const std::vector outputs{clamp->output()};
      const std::vector<NodeArg*> bounds(clamp->inputs().begin() + 1, clamp->inputs().end());
      graph_.remove_node(*clamp);
      graph_.set_node_outputs(node, outputs);
      for (NodeArg* bound : bounds) {
        if (bound->consumers().empty() && !bound->is_graph_output()) graph_.remove_initializer(*bound);
      }
    }
    if (!has_range(node.output()) || node.output()->is_graph_output()) return {};
    TYKE_ASSIGN(const Coding coding, coding_for(*node.output()));
    round_output(node, 0, coding);
    return {};
  }

  Result<Coding> coding_for(const NodeArg& value) {
    const auto [least, most] = ranges_.at(value.name());
    const float scale = most > least ? std::max((most - least) / 255, 1e-15F) : 1;
    TYKE_ASSIGN(const Tensor factor, Tensor::from<float>({}, {scale}));
    TYKE_ASSIGN(const Tensor zero,
                Tensor::from<std::uint8_t>({}, {static_cast<std::uint8_t>(std::nearbyint(-least / scale))}));
    return Coding{scale, &names_.add_constant(graph_, value.name() + "_scale", factor),
                  &names_.add_constant(graph_, value.name() + "_zero", zero)};
  }

  void add_rounding(NodeArg& exact, const Coding& coding, NodeArg& result) {
    NodeArg& codes = names_.add(graph_, exact.name() + "_codes");
    detail::add_step(graph_, "QuantizeLinear", {&exact, coding.scale_arg, coding.zero_arg}, codes);
    detail::add_step(graph_, "DequantizeLinear", {&codes, coding.scale_arg, coding.zero_arg}, result);
    ++done_.quantized_values;
  }

  /// The rounded value takes the output's name, so that every reader gets it.
  void round_output(Node& node, std::size_t slot, const Coding& coding) {
    std::vector<NodeArg*> outputs(node.outputs().begin(), node.outputs().end());
    NodeArg& value = *std::exchange(outputs[slot], &names_.add(graph_, outputs[slot]->name() + "_exact"));
    graph_.set_node_outputs(node, outputs);
    add_rounding(*outputs[slot], coding, value);
    rounded_.emplace(&value, Rounded{&value, coding});
  }

  /// Other readers of a value that comes unrounded keep it so.
  Result<Coding> round_input(Node& node, std::size_t slot) {
    NodeArg& value = *node.input(slot);
    if (!rounded_.contains(&value)) {
      TYKE_ASSIGN(const Coding coding, coding_for(value));
      NodeArg& result = names_.add(graph_, value.name() + "_rounded");
      add_rounding(value, coding, result);
      rounded_.emplace(&value, Rounded{&result, coding});
    }
    graph_.set_node_input(node, slot, *rounded_.at(&value).value);
    return rounded_.at(&value).coding;
  }

  Converted& done_;
  Graph& graph_;
  detail::FreshNames names_;
  const ValueRanges& ranges_;
  const detail::KeptNodes& kept_;
  const ConversionSettings& settings_;
  std::unordered_map<const NodeArg*, Rounded> rounded_;
  std::map<std::pair<const NodeArg*, std::size_t>, NodeArg*> shared_weights_;
};

}  // namespace

std::vector<const NodeArg*> values_to_calibrate(const Graph& graph) {
  std::vector<const NodeArg*> values;
  std::unordered_set<const NodeArg*> seen;
  const auto add = [&](const NodeArg* value) {
    if (value != nullptr && is_computed_float(value) && seen.insert(value).second) values.push_back(value);
  };
  for (const Node* node : graph.nodes()) {
    const bool multiplies = detail::traits_of(*node).product;
    if (multiplies) add(node->input(0)), add(node->input(1));
    if (multiplies || is_op(*node, follows_codes) || is_op(*node, {OpName::Relu, OpName::Clip}))
      add(node->output());
  }
  return values;
}

Status quantize_statically(Converted& done, const ValueRanges& ranges, const detail::KeptNodes& kept,
                           const ConversionSettings& settings) {
  return StaticQuantizer(done, ranges, kept, settings).run();
}

}  // namespace tyke::cli
