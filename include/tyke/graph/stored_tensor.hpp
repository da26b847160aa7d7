#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <string>

#include "tyke/core/tensor.hpp"
#include "tyke/graph/annotations.hpp"

namespace tyke {

/// A tensor that is part of a model: an initializer, or the value of an attribute.
struct StoredTensor {
  /// The values that are not zero, and their int64 indices: flat, or one row of coordinates each.
  struct Sparse {
    Tensor values;
    Tensor indices;
  };

  Tensor tensor;  ///< If it is sparse, it has only a type and a shape until the model is resolved.
  std::shared_ptr<const Sparse> sparse{};
  std::string name{};  ///< Of an attribute's tensor. An initializer has the name of its `NodeArg`.
  Annotations annotations{};
};

namespace detail {

/// Whether two dense tensors have the same type, shape and bits.
inline bool identical(const Tensor& a, const Tensor& b) {
  if (a.type() != b.type() || a.shape() != b.shape()) return false;
  if (a.type() == ElementType::string)
    return std::ranges::equal(a.elements<std::string>(), b.elements<std::string>());
  return a.byte_size() == 0 || std::memcmp(a.data(), b.data(), a.byte_size()) == 0;
}

/// Whether two tensors hold the same, and are stored in the same way.
inline bool identical(const StoredTensor& a, const StoredTensor& b) {
  if (!a.sparse || !b.sparse) return !a.sparse && !b.sparse && identical(a.tensor, b.tensor);
  return a.tensor.shape() == b.tensor.shape() && identical(a.sparse->values, b.sparse->values) &&
         identical(a.sparse->indices, b.sparse->indices);
}

/// Gives a sparse tensor its dense elements, and takes their size from `bytes_left`.
[[gnu::cold]] inline Status densify(StoredTensor& stored, std::size_t& bytes_left) {
  if (!stored.sparse || stored.tensor.data() != nullptr) return {};
  const Tensor& values = stored.sparse->values;
  const Shape& shape = stored.tensor.shape();
  const Shape& index_shape = stored.sparse->indices.shape();
  const auto indices = stored.sparse->indices.elements<std::int64_t>();
  const std::size_t width = index_shape.rank() == 2 ? shape.rank() : 1;
  TYKE_ASSIGN(const std::size_t count, checked_count(shape));
  if (values.shape().rank() != 1 || index_shape.rank() > 2 || indices.size() != values.size() * width) {
    return invalid("a sparse tensor of shape {} has values of shape {} but {} indices of shape {}", shape,
                   values.shape(), stored.sparse->indices.type(), index_shape);
  }
  const std::size_t bytes = byte_size(values.type(), count);
  if (bytes > bytes_left) {
    return fail(Code::run_failed, "a sparse tensor of shape {} passes the memory limit when dense", shape);
  }
  bytes_left -= bytes;
  TYKE_ASSIGN(Tensor dense, Tensor::allocate(values.type(), shape));
  const std::size_t bits = bits_of(values.type());
  auto* const to = static_cast<std::uint8_t*>(dense.data());
  const auto* const from = static_cast<const std::uint8_t*>(values.data());
  if (bits != 0) std::memset(to, 0, bytes);
  for (std::size_t i = 0; i < values.size(); ++i) {
    std::size_t at = 0;
    for (std::size_t axis = 0; axis < width; ++axis) {
      const std::int64_t index = indices[i * width + axis];
      const std::size_t extent = index_shape.rank() == 2 ? shape.extent(axis) : count;
      if (static_cast<std::uint64_t>(index) >= extent) {
        return invalid("index {} of a sparse tensor is outside its shape {}", index, shape);
      }
      at = at * extent + static_cast<std::size_t>(index);
    }
    if (bits == 0) {
      dense.elements<std::string>()[at] = values.elements<std::string>()[i];
    } else if (bits < 8) {
      set_packed_code(bits, to, at, get_packed_code(bits, from, i));
    } else {
      std::memcpy(to + at * (bits / 8), from + i * (bits / 8), bits / 8);
    }
  }
  stored.tensor = std::move(dense);
  return {};
}

}  // namespace detail
}  // namespace tyke
