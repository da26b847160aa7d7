// Runs under Wine, in a folder that the test has filled. windows.h comes first, as in many hosts.

#if defined(_WIN32)
#include <windows.h>
#endif

#include <cstdio>
#include <string>

#include "tyke/tyke.hpp"

namespace {

tyke::Status run() {
  const std::string folder = "模型 é";
  TYKE_ASSIGN(tyke::Model model, tyke::load_model(folder + "\\модель.onnx"));
  TYKE_ASSIGN(const auto session,
              tyke::Session::create(std::move(model), tyke::builtin_kernels(), {.threads = 3}));
  TYKE_ASSIGN(const tyke::Value input, tyke::load_value(folder + "/x.pb"));
  TYKE_ASSIGN(const auto outputs, session.run({input}));
  TYKE_TRY(tyke::save_value(outputs[0], folder + "/ß.npy"));
  for (const char* name : {"", "/missing.onnx", "/climbing.onnx"})
    std::puts(std::string(tyke::load_model(folder + name).status().message()).c_str());
  return {};
}

}  // namespace

int main() {
  const tyke::Status status = run();
  std::fputs(std::string(status.message()).c_str(), stderr);
  return static_cast<int>(status.code());
}
