// The demo's network for a web page. JavaScript fetches the model and draws the pixels.

#include <emscripten/bind.h>
#include <emscripten/val.h>

#include <string>
#include <utility>
#include <vector>

#include "tyke/tyke.hpp"

namespace {

using emscripten::val;

class Classifier {
 public:
  /// Takes the bytes of an .onnx file.
  explicit Classifier(const std::string& bytes) : session_(open(bytes)) {}

  /// Takes 8 by 8 pixels from 0 to 1. Gives the probability of each digit, or else a message.
  val classify(const val& pixels) const {
    const auto probabilities = run(emscripten::convertJSArrayToNumberVector<float>(pixels));
    return probabilities.ok() ? val::array(*probabilities)
                              : val(std::string(probabilities.status().message()));
  }

 private:
  static tyke::Result<tyke::Session> open(const std::string& bytes) {
    TYKE_ASSIGN(tyke::Model model, tyke::parse_model(bytes));
    return tyke::Session::create(std::move(model), tyke::builtin_kernels());
  }

  tyke::Result<std::vector<float>> run(const std::vector<float>& pixels) const {
    TYKE_TRY(session_.status());
    TYKE_ASSIGN(const tyke::Tensor image, tyke::Tensor::from<float>({1, 1, 8, 8}, pixels));
    TYKE_ASSIGN(const auto outputs, session_->run({image}));
    const auto probabilities = outputs[0].tensor().elements<float>();
    return std::vector<float>(probabilities.begin(), probabilities.end());
  }

  tyke::Result<tyke::Session> session_;
};

}  // namespace

EMSCRIPTEN_BINDINGS(digits) {
  emscripten::class_<Classifier>("Classifier")
      .constructor<std::string>()
      .function("classify", &Classifier::classify);
}
