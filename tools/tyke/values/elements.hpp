#pragma once

#include <cstddef>
#include <cstring>
#include <vector>

#include "tyke/compute/convert/convert.hpp"
#include "tyke/core/tensor.hpp"

namespace tyke::cli {

/// How many elements to ask `numbers_of` for at a time.
inline constexpr std::size_t block_of_numbers = 4096;

/// Of zeros, or of empty strings.
inline Result<Tensor> blank_tensor(ElementType type, const Shape& shape) {
  TYKE_ASSIGN(Tensor tensor, Tensor::allocate(type, shape));
  if (type != ElementType::string) std::memset(tensor.data(), 0, tensor.byte_size());
  return tensor;
}

inline bool is_complex(ElementType type) {
  return type == ElementType::complex64 || type == ElementType::complex128;
}

/// The elements as doubles, two for each complex number.
inline std::vector<double> numbers_of(const Tensor& tensor, std::size_t first, std::size_t count) {
  const std::size_t parts = is_complex(tensor.type()) ? 2 : 1;
  const ElementType part =
      tensor.type() == ElementType::complex64 ? ElementType::float32 : ElementType::float64;
  std::vector<double> numbers(count * parts);
  if (count == 0) return numbers;
  detail::convert(parts == 2 ? part : tensor.type(), tensor.data(), first * parts, ElementType::float64,
                  numbers.data(), 0, numbers.size());
  return numbers;
}

}  // namespace tyke::cli
