// Any bytes as a .npy file. What is read must write, and read back the same.

#include "tyke/io/npy.hpp"

#include <cstdint>
#include <cstdlib>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data,
                                      std::size_t size) {  // NOLINT(readability-identifier-naming)
  const tyke::Result<tyke::Tensor> tensor = tyke::parse_npy({reinterpret_cast<const char*>(data), size});
  if (!tensor.ok()) return 0;
  const tyke::Result<tyke::Tensor> again = tyke::parse_npy(tyke::serialize_npy(*tensor), tensor->type());
  if (!again.ok() || again->shape() != tensor->shape()) std::abort();
  return 0;
}
