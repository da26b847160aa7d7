// Prints the instruction set that a build chooses, and then each with which it can negate a tensor.

#include <cstdio>
#include <string>
#include <vector>

#include "tyke/registry/builtin.hpp"
#include "tyke/runtime/session.hpp"

namespace {

using namespace tyke;

Result<float> negate_with(const char* isa) {
  TYKE_ASSIGN(const KernelRegistry* const kernels, builtin_kernels_for(isa));
  Model model;
  model.import_opset("", 21);
  model.graph.add_input("x", TypeInfo::tensor(ElementType::float32, SymbolicShape{100}));
  model.graph.add_node("Neg", {"x"}, {"y"});
  model.graph.add_output("y");
  TYKE_ASSIGN(const Session session, Session::create(std::move(model), *kernels, {.threads = 1}));
  TYKE_ASSIGN(const Tensor x, Tensor::from<float>({100}, std::vector<float>(100, 2)));
  TYKE_ASSIGN(const auto outputs, session.run({x}));
  return outputs[0].tensor().elements<float>()[99];
}

}  // namespace

int main() {
  std::puts(std::string(builtin_kernels().isa()).c_str());
  for (const char* isa : {"avx512vnni", "avx512", "avx2", "sse2", "neon"}) {
    if (const Result<float> y = negate_with(isa); y.ok() && *y == -2) std::puts(isa);
  }
}
