// Loads an .onnx file, runs it once on inputs of zeros and prints its outputs' shapes.
//
//   run_model MODEL

#include <cstdio>
#include <cstring>
#include <string>
#include <vector>

#include "tyke/graph/printable.hpp"
#include "tyke/io/load_model.hpp"
#include "tyke/registry/builtin.hpp"
#include "tyke/runtime/session.hpp"

namespace {

/// A tensor of the declared type and shape, with 1 for each extent that the model leaves open.
tyke::Result<tyke::Tensor> zeros_for(const tyke::NodeArg& input) {
  tyke::Shape shape;
  if (input.shape() != nullptr) {
    for (const tyke::Dimension& axis : *input.shape()) shape.push_back(axis.is_number() ? axis.extent() : 1);
  }
  TYKE_ASSIGN(tyke::Tensor tensor, tyke::Tensor::allocate(input.value_type().element, shape));
  if (tensor.type() != tyke::ElementType::string) std::memset(tensor.data(), 0, tensor.byte_size());
  return tensor;
}

tyke::Status run(const char* path) {
  TYKE_ASSIGN(tyke::Model model, tyke::load_model(path));
  TYKE_ASSIGN(const tyke::Session session, tyke::Session::create(std::move(model), tyke::builtin_kernels()));

  std::vector<tyke::Value> inputs;
  for (const tyke::NodeArg* input : session.inputs()) {
    TYKE_ASSIGN(inputs.emplace_back(), zeros_for(*input));
  }
  TYKE_ASSIGN(const std::vector<tyke::Value> outputs, session.run(inputs));

  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const tyke::Tensor& tensor = outputs[i].tensor();
    const auto type = tyke::TypeInfo::tensor(tensor.type(), tyke::symbolic_shape(tensor.shape()));
    std::printf("output %zu: %s\n", i, tyke::to_string(type).c_str());
  }
  return {};
}

}  // namespace

int main(int argc, char** argv) {
  const tyke::Status status =
      argc == 2 ? run(argv[1]) : tyke::Status(tyke::Code::bad_argument, "usage: run_model MODEL");
  if (!status.ok()) std::fprintf(stderr, "%s\n", tyke::printable(status.message(), true).c_str());
  return static_cast<int>(status.code());
}
