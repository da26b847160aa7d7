// A host that loads a model and runs it on a tensor from a .pb or .npy file. It links nothing.

#include <algorithm>
#include <cstdio>
#include <string>

#include "tyke/tyke.hpp"

namespace {

tyke::Status classify(const char* model_path, const char* input_path) {
  TYKE_ASSIGN(tyke::Model model, tyke::load_model(model_path));
  TYKE_ASSIGN(const tyke::Session session, tyke::Session::create(std::move(model), tyke::builtin_kernels()));
  TYKE_ASSIGN(const tyke::Value input, tyke::load_value(input_path));
  TYKE_ASSIGN(const auto outputs, session.run({input}));
  const auto scores = outputs[0].tensor().elements<float>();
  std::printf("class %d\n", static_cast<int>(std::ranges::max_element(scores) - scores.begin()));
  return {};
}

}  // namespace

int main(int argc, char** argv) {
  const tyke::Status status = argc == 3
                                  ? classify(argv[1], argv[2])
                                  : tyke::Status(tyke::Code::bad_argument, "usage: running MODEL INPUT");
  if (!status.ok()) std::fprintf(stderr, "%s\n", std::string(status.message()).c_str());
  return static_cast<int>(status.code());
}
