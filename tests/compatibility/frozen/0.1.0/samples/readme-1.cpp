#include "tyke/tyke.hpp"

tyke::Result<std::vector<tyke::Value>> classify(std::span<const float> pixels) {
  TYKE_ASSIGN(tyke::Model model, tyke::load_model("resnet50.onnx"));
  TYKE_ASSIGN(const tyke::Session session, tyke::Session::create(std::move(model), tyke::builtin_kernels()));
  TYKE_ASSIGN(const tyke::Tensor image, tyke::Tensor::borrow({1, 3, 224, 224}, pixels));
  return session.run({image});
}
