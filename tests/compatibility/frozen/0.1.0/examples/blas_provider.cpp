// A provider that hands each float MatMul by constant weights, with the bias that follows it, to a BLAS.

#include <cblas.h>

#include <algorithm>
#include <climits>
#include <cstdio>
#include <memory>
#include <string>

#include "tyke/ops/activation/relu.hpp"
#include "tyke/registry/registry.hpp"
#include "tyke/runtime/session.hpp"

class BlasProvider : public tyke::Provider {
 public:
  std::string_view name() const override { return "blas"; }

  std::vector<tyke::IndexedSubGraph> claim(const tyke::Graph& graph) override {
    std::vector<tyke::IndexedSubGraph> parts;
    for (const tyke::Node* product : graph.nodes()) {
      const tyke::Node* const sum = bias_after(*product);
      if (sum == nullptr) continue;
      const tyke::MetaDef definition{
          .name = "Dense",
          .domain = "com.example",
          .inputs = {product->input(0)->name(), product->input(1)->name(), sum->input(1)->name()},
          .outputs = {sum->output()->name()}};
      parts.push_back({{product->index(), sum->index()}, definition});
    }
    return parts;
  }

  tyke::Result<tyke::KernelFunction> compile(const tyke::Node& /*node*/) override {
    return tyke::KernelFunction(dense);
  }

 private:
  static bool is_float_constant(const tyke::NodeArg& value, std::size_t rank) {
    const tyke::Tensor* const tensor = value.constant();
    return tensor != nullptr && tensor->type() == tyke::ElementType::float32 &&
           tensor->shape().rank() == rank && tensor->size() != 0;
  }

  /// The Add that alone reads this MatMul and adds a bias for each column, or null.
  static const tyke::Node* bias_after(const tyke::Node& product) {
    if (!product.is("MatMul") || !is_float_constant(*product.input(1), 2)) return nullptr;
    const tyke::NodeArg& result = *product.output();
    if (result.is_graph_output() || result.consumers().size() != 1) return nullptr;
    const tyke::Node& sum = *result.consumers()[0].node;
    if (!sum.is("Add") || !is_float_constant(*sum.input(1), 1)) return nullptr;
    return sum.input(1)->constant()->shape()[0] == product.input(1)->constant()->shape()[1] ? &sum : nullptr;
  }

  static tyke::Status dense(tyke::Context& context) {
    const auto x = context.input<float>(0);
    const auto weights = context.input<float>(1);
    const auto bias = context.input<float>(2);
    tyke::Shape shape = x.shape();
    if (shape.rank() == 0 || shape.back() != weights.shape()[0])
      return tyke::invalid("cannot multiply {} by {}", shape, weights.shape());
    if (std::max(x.size(), weights.size()) > INT_MAX)
      return tyke::fail(tyke::Code::run_failed, "too large for the BLAS");
    shape.back() = weights.shape()[1];
    TYKE_TRY(context.allocate_output(0, shape));
    const auto y = context.output<float>(0);
    for (std::size_t at = 0; at < y.size(); at += bias.size()) std::copy_n(bias.data(), bias.size(), &y[at]);
    const auto rows = static_cast<int>(y.size() / bias.size());
    const auto depth = static_cast<int>(weights.shape()[0]);
    const auto columns = static_cast<int>(bias.size());
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, rows, columns, depth, 1, x.data(), depth,
                weights.data(), columns, 1, y.data(), columns);
    return {};
  }
};

tyke::Status run_dense_layer() {
  TYKE_ASSIGN(const tyke::Tensor weights, tyke::Tensor::from<float>({2, 3}, {1, 2, 3, 4, 5, 6}));
  TYKE_ASSIGN(const tyke::Tensor bias, tyke::Tensor::from<float>({3}, {-20, 0, 20}));
  tyke::Model model;
  model.import_opset("", 21);
  model.graph.add_input("x", tyke::TypeInfo::tensor(tyke::ElementType::float32));
  model.graph.add_initializer("weights", weights);
  model.graph.add_initializer("bias", bias);
  model.graph.add_node("MatMul", {"x", "weights"}, {"product"});
  model.graph.add_node("Add", {"product", "bias"}, {"sum"});
  model.graph.add_node("Relu", {"sum"}, {"y"});
  model.graph.add_output("y");

  // Relu is the only kernel of tyke's that this program needs.
  using Kernels = tyke::Registry<tyke::Use<tyke::ops::Relu, float>>;
  const tyke::SessionOptions options{.providers = {std::make_shared<BlasProvider>()}};
  TYKE_ASSIGN(const tyke::Session session, tyke::Session::create(std::move(model), Kernels(), options));
  for (const tyke::Node* node : session.graph().nodes()) std::printf("%s ", node->op_type.c_str());

  TYKE_ASSIGN(const tyke::Tensor x, tyke::Tensor::from<float>({1, 2}, {1, 2}));
  TYKE_ASSIGN(const std::vector<tyke::Value> outputs, session.run({x}));
  const auto y = outputs[0].tensor().elements<float>();
  std::printf("-> %g %g %g\n", static_cast<double>(y[0]), static_cast<double>(y[1]),
              static_cast<double>(y[2]));
  return {};
}

int main() {
  const tyke::Status status = run_dense_layer();
  if (!status.ok()) std::fprintf(stderr, "%s\n", std::string(status.message()).c_str());
  return static_cast<int>(status.code());
}
