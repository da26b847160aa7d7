// Any bytes as ONNX Runtime's config. What is read must write, and read back with the same operators.

#include <cstdint>
#include <cstdlib>

#include "../../tools/tyke/selection/ort_config.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data,
                                      std::size_t size) {  // NOLINT(readability-identifier-naming)
  tyke::cli::Requirements first;
  if (!tyke::cli::read_ort_config({reinterpret_cast<const char*>(data), size}, first).ok()) return 0;
  tyke::cli::Requirements second;
  if (!tyke::cli::read_ort_config(tyke::cli::write_ort_config(first), second).ok() ||
      second.size() != first.size())
    std::abort();
  return 0;
}
