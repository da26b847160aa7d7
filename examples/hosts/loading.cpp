// A host that reads a model and counts its nodes.

#include <cstdio>
#include <string>

#include "tyke/io/load_model.hpp"

int main(int argc, char** argv) {
  const tyke::Result<tyke::Model> model = tyke::load_model(argc > 1 ? argv[1] : "model.onnx");
  if (model.ok()) std::printf("%zu nodes\n", model->graph.node_count());
  if (!model.ok()) std::fprintf(stderr, "%s\n", std::string(model.status().message()).c_str());
  return static_cast<int>(model.status().code());
}
