// host MODEL: runs a compiled model on the bytes of standard input, and writes its output's bytes.

#include <cstdio>
#include <string_view>

#include "cnn_float16.hpp"
#include "encoder.hpp"
#include "quantized.hpp"

namespace {

template <class T, std::size_t count>
const T* read(T (&buffer)[count]) {
  return std::fread(buffer, sizeof buffer, 1, stdin) == 1 ? buffer : nullptr;
}

template <class T, std::size_t count>
int finish(const tyke::Status& status, const T (&output)[count]) {
  if (status.ok()) std::fwrite(output, sizeof output, 1, stdout);
  if (!status.ok()) std::fwrite(status.message().data(), 1, status.message().size(), stderr);
  return static_cast<int>(status.code());
}

}  // namespace

int main(int argc, char** argv) {
  const std::string_view model = argc == 2 ? argv[1] : "";
  if (model == "encoder") {
    alignas(64) static std::byte arena[encoder::arena_bytes];
    static std::int64_t ids[2 * 5], mask[2 * 5];
    static float states[2 * 5 * 8];
    return read(ids) && read(mask) ? finish(encoder::run(ids, mask, states, arena), states) : 1;
  }
  if (model == "cnn_float16") {  // its weights follow the input
    alignas(64) static std::byte arena[cnn_float16::arena_bytes], weights[cnn_float16::weights_bytes];
    static tyke::float16 images[2 * 3 * 12 * 12], scores[2 * 4];
    return read(images) && read(weights) ? finish(cnn_float16::run(images, scores, arena, weights), scores) : 1;
  }
  alignas(64) static std::byte arena[quantized::arena_bytes];
  static float images[2 * 4 * 6 * 6], scores[2 * 4];
  return model == "quantized" && read(images) ? finish(quantized::run(images, scores, arena), scores) : 1;
}
