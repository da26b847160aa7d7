// Adds a typed operator of the host's own, and runs a model that uses it in float and in bfloat16.

#include <cstdio>
#include <string>

#include "tyke/ops/math/arithmetic.hpp"
#include "tyke/registry/registry.hpp"
#include "tyke/runtime/session.hpp"

/// y = x * x + offset. Narrow floats reach `run<float>`, and are rounded once afterwards.
struct SquarePlus {
  static constexpr tyke::OpId id{"SquarePlus", "com.example"};

  float offset = 0;

  void attributes(tyke::AttributeReader& read) { read("offset", offset); }

  static tyke::Status plan(tyke::Planner& planner) { return planner.output(0, planner.shape(0)); }

  template <class T>
  void run(tyke::Context& /*context*/, tyke::In<T> x, tyke::Out<T> y) const {
    for (std::size_t i = 0; i < x.size(); ++i) y[i] = x[i] * x[i] + static_cast<T>(offset);
  }
};

using Floats = tyke::List<float, tyke::bfloat16>;
using Kernels = tyke::Registry<tyke::Use<SquarePlus, Floats>, tyke::Use<tyke::ops::Add, Floats>>;

template <class T>
tyke::Status show() {
  tyke::Model model;
  model.import_opset("", 21);
  model.import_opset("com.example", 1);
  model.graph.add_input("x", tyke::TypeInfo::tensor(tyke::element_type_of<T>));
  model.graph.add_node("SquarePlus", {"x"}, {"square"}, {{"offset", 0.5F}}, "com.example");
  model.graph.add_node("Add", {"square", "x"}, {"y"});
  model.graph.add_output("y");

  TYKE_ASSIGN(const tyke::Session session, tyke::Session::create(std::move(model), Kernels()));
  TYKE_ASSIGN(const tyke::Tensor x, tyke::Tensor::from<T>({2}, {T(2.0F), T(3.0F)}));
  TYKE_ASSIGN(const std::vector<tyke::Value> outputs, session.run({x}));
  const auto y = outputs[0].tensor().elements<T>();
  std::printf("%s: %g %g\n", std::string(name_of(x.type())).c_str(), static_cast<double>(y[0]),
              static_cast<double>(y[1]));
  return {};
}

int main() {
  for (const tyke::Status& status : {show<float>(), show<tyke::bfloat16>()}) {
    if (status.ok()) continue;
    std::fprintf(stderr, "%s\n", std::string(status.message()).c_str());
    return static_cast<int>(status.code());
  }
}
