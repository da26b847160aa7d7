#include "tyke/tyke.hpp"

tyke::Result<float> first_score(std::span<const float> image) {
  TYKE_ASSIGN(tyke::Model model, tyke::load_model("resnet50.onnx"));
  TYKE_ASSIGN(const auto session, tyke::Session::create(std::move(model), tyke::builtin_kernels(), {.threads = 2}));
  TYKE_ASSIGN(const auto input, tyke::Tensor::borrow({1, 3, 224, 224}, image));
  TYKE_ASSIGN(const auto outputs, session.run_named({{"input", input}}));
  return outputs[0].tensor().elements<float>()[0];
}
