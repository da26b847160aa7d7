#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <initializer_list>
#include <memory>
#include <new>
#include <span>
#include <string>
#include <utility>

#include "tyke/core/tensor_view.hpp"
#include "tyke/types/elements.hpp"

namespace tyke {
namespace detail {

/// Uninitialised aligned memory. Failing to get it is `run_failed`.
[[gnu::noinline]] inline Result<std::shared_ptr<void>> allocate_bytes(std::size_t bytes) {
  constexpr std::align_val_t alignment{buffer_alignment};
  void* const memory = ::operator new(std::max<std::size_t>(bytes, 1), alignment, std::nothrow);
  if (memory == nullptr) return fail(Code::run_failed, "out of memory: cannot allocate {} bytes", bytes);
  return std::shared_ptr<void>(memory, [](void* block) { ::operator delete(block, alignment); });
}

}  // namespace detail

/// A dense row-major tensor. Copies share their elements, as copies of a `std::shared_ptr` do.
class Tensor {
 public:
  Tensor() = default;

  /// Elements that `owner` keeps alive. Without an owner they are borrowed, and must outlive the tensor.
  explicit Tensor(const TensorView& view, std::shared_ptr<const void> owner = {})
      : view_(view), owner_(std::move(owner)) {}

  /// A tensor whose numbers are not initialised, and whose strings are empty.
  [[gnu::noinline]] static Result<Tensor> allocate(ElementType type, const Shape& shape) {
    if (type == ElementType::undefined) return fail(Code::bad_argument, "a tensor needs an element type");
    TYKE_ASSIGN(const std::size_t count, detail::checked_count(shape, Code::bad_argument));
    if (type == ElementType::string) {
      const std::shared_ptr<std::string[]> strings(new (std::nothrow) std::string[count]);
      if (!strings) return fail(Code::run_failed, "out of memory: cannot allocate {} strings", count);
      return Tensor({type, shape, strings.get()}, strings);
    }
    TYKE_ASSIGN(const std::shared_ptr<void> memory, detail::allocate_bytes(detail::byte_size(type, count)));
    return Tensor({type, shape, memory.get()}, memory);
  }

  /// A tensor over the caller's elements, without a copy. tyke never writes to them.
  template <class T>
  static Result<Tensor> borrow(const Shape& shape, std::span<const T> elements) {
    static_assert(!detail::packed_types.contains(element_type_of<T>), "give packed elements as a TensorView");
    TYKE_ASSIGN(const std::size_t count, detail::checked_count(shape, Code::bad_argument));
    if (count != elements.size()) {
      return fail(Code::bad_argument, "shape {} needs {} elements, not {}", shape, count, elements.size());
    }
    return Tensor({element_type_of<T>, shape, const_cast<T*>(elements.data())});
  }

  /// A tensor with a copy of the elements.
  template <class T>
  static Result<Tensor> from(const Shape& shape, std::span<const T> elements) {
    TYKE_ASSIGN(const Tensor borrowed, borrow(shape, elements));
    return borrowed.clone();
  }
  template <class T>
  static Result<Tensor> from(const Shape& shape, std::initializer_list<T> elements) {
    return from(shape, std::span<const T>(elements.begin(), elements.size()));
  }

  /// A copy that shares nothing.
  [[gnu::noinline]] Result<Tensor> clone() const {
    TYKE_ASSIGN(Tensor copy, allocate(type(), shape()));
    if (type() == ElementType::string) {
      std::ranges::copy(elements<std::string>(), copy.elements<std::string>().begin());
    } else if (byte_size() != 0) {
      std::memcpy(copy.data(), data(), byte_size());
    }
    return copy;
  }

  ElementType type() const { return view_.type; }
  const Shape& shape() const { return view_.shape; }
  std::size_t size() const { return view_.size(); }
  std::size_t byte_size() const { return detail::byte_size(type(), size()); }
  const TensorView& view() const { return view_; }
  const std::shared_ptr<const void>& owner() const { return owner_; }
  void* data() { return view_.data; }
  const void* data() const { return view_.data; }

  /// The elements, or none if they are not of type T. Read packed types through `data()`.
  template <class T>
  std::span<T> elements() {
    static_assert(!detail::packed_types.contains(element_type_of<T>), "read packed elements through data()");
    return {static_cast<T*>(view_.data), type() == element_type_of<T> ? size() : 0};
  }
  template <class T>
  std::span<const T> elements() const {
    return const_cast<Tensor*>(this)->elements<T>();
  }

 private:
  TensorView view_;
  std::shared_ptr<const void> owner_;
};

}  // namespace tyke
