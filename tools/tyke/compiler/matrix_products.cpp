// MatMul, Gemm and their fused forms, where B is a matrix of weights.

#include <algorithm>

#include "products.hpp"

namespace tyke::cli::compiler {
namespace {

/// A product of any of those operators, in common terms.
struct MatrixProduct {
  const Tensor* weights = nullptr;
  bool is_transposed = false;
  Window window;
  FloatEpilogue epilogue;
  const NodeArg* residual = nullptr;

  WeightLayout layout() const {
    return is_transposed ? WeightLayout{*weights, window.channels, 1}
                         : WeightLayout{*weights, 1, window.outputs};
  }

  /// Whether the value is omitted, or known with one number, or one for each column.
  bool is_by_column(const Tracer& tracer, const NodeArg* value) const {
    const Tensor* const tensor = tracer.known(value);
    return value == nullptr ||
           (tensor != nullptr &&
            (tensor->size() == 1 || (tensor->size() == window.outputs &&
                                     tensor->size() == tensor->shape().count(tensor->shape().rank() - 1))));
  }

  /// Takes the term in as the bias or the residual, if it can be either.
  bool add(const Tracer& tracer, const NodeArg* term, const Shape& y) {
    if (term == nullptr) return true;
    if (epilogue.bias.empty() && is_by_column(tracer, term)) {
      epilogue.bias = tracer.known_floats(term);
    } else if (residual == nullptr && tracer.sample(term).size() == y.count() &&
               tracer.type(term) == ElementType::float32) {
      residual = term;
    } else {
      return false;
    }
    return true;
  }

  void scale(float factor) {
    if (factor != 1 && epilogue.factors.empty()) epilogue.factors = {1};
    for (float& each : epilogue.factors) each *= factor;
  }
};

std::optional<MatrixProduct> describe_product(const Tracer& tracer, const Node& node) {
  const auto flag = [&](const char* fused, const char* standard) {
    return node.integer(fused, node.integer(standard, 0)) != 0;
  };
  MatrixProduct product{tracer.known(node.input(1)), flag("trans_b", "transB"), {}, {}};
  const Tensor& a = tracer.sample(node.input(0));
  if (product.weights == nullptr || product.weights->shape().rank() != 2 || a.size() == 0 ||
      flag("trans_a", "transA") || tracer.type(node.output()) != ElementType::float32)
    return std::nullopt;
  const std::size_t depth = product.weights->shape().extent(product.is_transposed ? 1 : 0);
  product.window = matrix_window(a.size() / depth, depth, product.weights->size() / depth);
  product.epilogue.formula = formula_of(fused_activation(node));
  return product.window.batch * product.window.outputs == tracer.sample(node.output()).size()
             ? std::optional(product)
             : std::nullopt;
}

bool translate_floats(Tracer& tracer, const Node& node, MatrixProduct product) {
  enum Input : std::uint8_t { a, b, bias, residual, scale, zero };
  const Shape& y = tracer.shape(node.output());
  const ElementType stored = product.weights->type();
  const auto is_zero = [](float number) { return number == 0; };
  if (!(detail::narrow_floats | ElementSet{ElementType::float32, ElementType::int8}).contains(stored) ||
      node.integer("block_size", 0) != 0 || tracer.type(node.input(a)) != ElementType::float32 ||
      node.floating("beta", 1) != 1 || !product.is_by_column(tracer, node.input(scale)) ||
      !product.is_by_column(tracer, node.input(zero)) ||
      !std::ranges::all_of(tracer.known_floats(node.input(zero)), is_zero) ||
      !product.add(tracer, node.input(bias), y) || !product.add(tracer, node.input(residual), y))
    return false;
  product.epilogue.factors = tracer.known_floats(node.input(scale));
  product.scale(node.floating("alpha", 1));
  if (product.residual != nullptr) product.epilogue.residual = tracer.operand(product.residual);
  const Operand x = tracer.operand(node.input(a));
  emit_float_product(tracer, product.window, x, product.layout(), product.epilogue,
                     tracer.define(node.output()));
  return true;
}

/// The QuantizeLinear that alone reads the node's result, if there is one.
const Node* quantizer_after(const Node& node) {
  const NodeArg& y = *node.output();
  if (y.is_graph_output() || y.consumers().size() != 1 || y.consumers().front().slot != 0) return nullptr;
  return is_op(*y.consumers().front().node, OpName::QuantizeLinear) ? y.consumers().front().node : nullptr;
}

bool translate_bytes(Tracer& tracer, const Node& node, MatrixProduct product) {
  enum Input : std::uint8_t { a, b, a_zero, b_zero, scale, bias, residual };
  const Shape& y = tracer.shape(node.output());
  const std::optional<float> zero =
      node.input(a_zero) != nullptr ? tracer.known_scalar(node.input(a_zero)) : 0;
  if (!zero || !product.is_by_column(tracer, node.input(b_zero)) ||
      !product.is_by_column(tracer, node.input(scale)) || !product.add(tracer, node.input(bias), y) ||
      !product.add(tracer, node.input(residual), y))
    return false;
  auto bytes = ByteProduct::of(product.window, tracer.type(node.input(a)), static_cast<int>(*zero),
                               product.layout(), tracer.known_floats(node.input(b_zero)));
  if (!bytes) return false;
  product.epilogue.factors = tracer.known_floats(node.input(scale));
  const Operand x = tracer.operand(node.input(a));

  const detail::Activation activation = fused_activation(node);
  const Node* const next =
      product.residual == nullptr && activation.only_clamps() ? quantizer_after(node) : nullptr;
  const auto coding = next != nullptr ? Coding::of(tracer, next->output()->value_type().element,
                                                   next->input(1), next->input(2))
                                      : std::nullopt;
  if (ByteProduct to_codes = *bytes;
      coding && to_codes.requantize({}, product.epilogue.factors, product.epilogue.bias, *coding) &&
      tracer.absorb(*next).ok()) {
    to_codes.emit_codes(tracer, x, coding->spell_range(activation.low(), activation.high()),
                        tracer.define(next->output()));
    return true;
  }
  if (product.residual != nullptr) product.epilogue.residual = tracer.operand(product.residual);
  bytes->emit_floats(tracer, x, product.epilogue, tracer.define(node.output()));
  return true;
}

}  // namespace

bool translate_product(Tracer& tracer, const Node& node) {
  using enum OpName;
  if (!is_op(node, {MatMul, Gemm, tyke_FusedMatMul, tyke_DequantizedMatMul, tyke_ScaledMatMulInteger}))
    return false;
  const std::optional<MatrixProduct> product = describe_product(tracer, node);
  return product &&
         (is_op(node, tyke_ScaledMatMulInteger) ? translate_bytes : translate_floats)(tracer, node, *product);
}

}  // namespace tyke::cli::compiler
