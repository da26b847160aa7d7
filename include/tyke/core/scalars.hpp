#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>

#include "tyke/core/tensor_view.hpp"

namespace tyke::detail {

template <class Target, class Source>
Target element_as(const TensorView& tensor, std::size_t index) {
  return static_cast<Target>(static_cast<const Source*>(tensor.data)[index]);
}

/// Element `index` of a bool or integer tensor of 8 to 64 bits. A uint64 past the range saturates.
[[gnu::noinline]] inline Result<std::int64_t> integer_at(const TensorView& tensor, std::size_t index) {
  using Wide = std::int64_t;
  switch (tensor.type) {
    case ElementType::int64:
      return element_as<Wide, std::int64_t>(tensor, index);
    case ElementType::int32:
      return element_as<Wide, std::int32_t>(tensor, index);
    case ElementType::int16:
      return element_as<Wide, std::int16_t>(tensor, index);
    case ElementType::int8:
      return element_as<Wide, std::int8_t>(tensor, index);
    case ElementType::uint32:
      return element_as<Wide, std::uint32_t>(tensor, index);
    case ElementType::uint16:
      return element_as<Wide, std::uint16_t>(tensor, index);
    case ElementType::uint8:
    case ElementType::boolean:
      return element_as<Wide, std::uint8_t>(tensor, index);
    case ElementType::uint64:
      return static_cast<Wide>(std::min<std::uint64_t>(
          element_as<std::uint64_t, std::uint64_t>(tensor, index), std::numeric_limits<Wide>::max()));
    default:
      return invalid("expected integers, but got {}", tensor.type);
  }
}

/// Fails unless the tensor has exactly one element, at any rank.
inline Status expect_one_element(const TensorView& tensor) {
  if (tensor && tensor.size() == 1) return {};
  return tensor ? invalid("expected a scalar, but got shape {}", tensor.shape)
                : invalid("a scalar input is missing");
}

/// The one element of a bool or integer tensor.
inline Result<std::int64_t> integer_scalar(const TensorView& tensor) {
  TYKE_TRY(expect_one_element(tensor));
  return integer_at(tensor, 0);
}

/// The one element of a float, double or integer tensor.
inline Result<double> number_scalar(const TensorView& tensor) {
  TYKE_TRY(expect_one_element(tensor));
  if (tensor.type == ElementType::float32) return element_as<double, float>(tensor, 0);
  if (tensor.type == ElementType::float64) return element_as<double, double>(tensor, 0);
  TYKE_ASSIGN(const std::int64_t value, integer_at(tensor, 0));
  return static_cast<double>(value);
}

/// The elements of a short integer tensor of rank 0 or 1; none if it is omitted.
[[gnu::noinline]] inline Result<Dims> integer_list(const TensorView& tensor) {
  Dims values;
  if (!tensor) return values;
  if (tensor.shape.rank() > 1) return invalid("expected a list of integers, but got shape {}", tensor.shape);
  if (tensor.size() > Dims::capacity()) {
    return fail(Code::unsupported, "a list of {} integers passes the rank limit, {}", tensor.size(),
                max_rank);
  }
  for (std::size_t i = 0; i < tensor.size(); ++i) {
    TYKE_ASSIGN(const std::int64_t value, integer_at(tensor, i));
    values.push_back(value);
  }
  return values;
}

}  // namespace tyke::detail
