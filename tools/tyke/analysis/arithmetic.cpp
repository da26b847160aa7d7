#include <cmath>

#include "arithmetic.hpp"
#include "tyke/graph/node_traits.hpp"
#include "tyke/graph/shapes/shape_rules.hpp"

namespace tyke::cli {

namespace {

/// A figure that rests on an unknown extent is NaN.
class WorkCounter {
 public:
  WorkCounter(const detail::ShapeFacts& facts, const Node& node) : facts_(facts), node_(node) {}

  double multiply_adds() const {
    using enum detail::OpName;
    const auto is = [&](const detail::OpSet& ops) { return detail::is_op(node_, ops); };
    const std::size_t weights =
        is({QLinearConv, QLinearMatMul, com_microsoft_QLinearConv, com_microsoft_QGemm}) ? 3 : 1;
    const NodeArg* const x = node_.input(0);
    const NodeArg* const w = node_.input(weights);
    if (is({Conv, ConvInteger, QLinearConv, com_microsoft_FusedConv, com_microsoft_QLinearConv,
            tyke_FusedConv}))
      return count(node_.output()) * count(w) / extent(w, 0);
    if (is(ConvTranspose)) return count(x) * count(w) / extent(w, 0);
    if (is({Gemm, com_microsoft_FusedGemm, com_microsoft_QGemm}))
      return count(x) * extent(w, node_.integer("transB", 0) != 0 ? 0 : 1);
    if (is({MatMul, MatMulInteger, QLinearMatMul, com_microsoft_DynamicQuantizeMatMul,
            com_microsoft_MatMulIntegerToFloat}))
      return facts_.shape(w).has_size(2) ? count(x) * extent(w, 1)
                                         : count(node_.output()) * extent(x, facts_.shape(x).size() - 1);
    if (is({com_microsoft_MatMulNBits, com_microsoft_MatMulBnb4}))
      return count(x) * static_cast<double>(node_.integer("N", 0));
    if (is({LSTM, GRU, RNN, com_microsoft_DynamicQuantizeLSTM}))
      return extent(x, 0) * extent(x, 1) * (count(w) + count(node_.input(2)));
    return detail::traits_of(node_).multiplies || is(com_microsoft_QAttention) ? NAN : 0;
  }

 private:
  double extent(const NodeArg* value, std::size_t axis) const {
    const detail::Extents shape = facts_.shape(value);
    return axis < shape.size() && shape[axis].is_number() ? static_cast<double>(shape[axis].factor) : NAN;
  }

  double count(const NodeArg* value) const {
    const detail::Extents shape = facts_.shape(value);
    double product = shape ? 1 : NAN;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) product *= extent(value, axis);
    return product;
  }

  const detail::ShapeFacts& facts_;
  const Node& node_;
};

}  // namespace

Arithmetic count_arithmetic(Model& model) {
  Arithmetic total;
  detail::ShapeFacts facts(model.graph);
  for (const Graph* graph : graphs_in(model.graph)) {
    for (const Node* node : graph->nodes()) {
      detail::ShapeRules(facts, *node).apply();
      const double own = WorkCounter(facts, *node).multiply_adds();
      const bool counts = own == 0 || (graph == &model.graph && std::isfinite(own));
      total.multiply_adds += counts ? own : 0;
      total.uncounted_nodes += counts ? 0 : 1;
    }
  }
  return total;
}

}  // namespace tyke::cli
