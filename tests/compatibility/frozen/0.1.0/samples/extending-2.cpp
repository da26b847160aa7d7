#include "tyke/registry/kernel_registry.hpp"

tyke::Status replace_relu(tyke::KernelRegistry& kernels) {
  const tyke::KernelDef def =
      tyke::KernelDefBuilder("Relu").since(14).type_constraint("T", {tyke::ElementType::float32}).build();
  return kernels.add(def, [](tyke::AttributeReader&) -> tyke::Result<tyke::KernelFunction> {
    return tyke::KernelFunction([](tyke::Context& context) {
      const auto x = context.input<float>(0);
      TYKE_TRY(context.allocate_output(0, x.shape()));
      for (std::size_t i = 0; i < x.size(); ++i) context.output<float>(0)[i] = x[i] < 0 ? 0 : x[i];
      return tyke::Status();
    });
  });
}
