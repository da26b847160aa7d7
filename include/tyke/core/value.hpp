#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "tyke/core/tensor.hpp"

namespace tyke {

/// What a graph takes, passes on and gives: a tensor, a sequence or a map. An optional is the value that
/// it holds, or `none`. Copies share their contents.
class Value {
 public:
  /// Only a session with `grow_caches` gives a `cache`. It stands for a tensor, which `copy_of_cache` makes.
  enum class Kind : std::uint8_t { none, tensor, sequence, map, cache };

  Value() = default;
  Value(Tensor tensor) : kind_(Kind::tensor), tensor_(std::move(tensor)) {}

  // Out of line, because each would otherwise be expanded wherever one is passed on.
  [[gnu::noinline]] Value(const Value&) = default;
  [[gnu::noinline]] Value(Value&&) noexcept = default;
  [[gnu::noinline]] Value& operator=(const Value&) = default;
  [[gnu::noinline]] Value& operator=(Value&&) noexcept = default;
  [[gnu::noinline]] ~Value() = default;

  /// Makes it `none`.
  [[gnu::noinline]] void clear() {
    kind_ = Kind::none;
    tensor_ = Tensor(TensorView{ElementType::undefined, {0}});
    parts_.reset();
    hidden_bytes_ = room_ = 0;
  }

  /// A sequence of tensors of type `element`, or of maps whose values have that type.
  static Value sequence(ElementType element, std::vector<Value> items) {
    return {Kind::sequence, element, std::move(items)};
  }

  /// A map from `keys[i]`, which are int64 or strings, to `values[i]`. Both have rank 1.
  static Value map(Tensor keys, Tensor values) {
    const ElementType element = values.type();
    return {Kind::map, element, {std::move(keys), std::move(values)}};
  }

  Kind kind() const { return kind_; }
  bool has_value() const { return kind_ != Kind::none; }
  ElementType element_type() const { return tensor_.type(); }

  /// The tensor. That of another kind of value has no elements.
  const Tensor& tensor() const { return tensor_; }

  /// A sequence's items.
  std::span<const Value> items() const {
    return kind_ == Kind::sequence ? std::span<const Value>(*parts_) : std::span<const Value>();
  }

  /// A sequence's items, moved out if no other value shares them and otherwise copied.
  std::vector<Value> take_items() && {
    if (kind_ != Kind::sequence) return {};
    if (parts_.use_count() == 1) return std::move(*parts_);
    return *parts_;
  }

  /// A map's keys and values.
  const Tensor& keys() const { return kind_ == Kind::map ? (*parts_)[0].tensor_ : tensor_; }
  const Tensor& values() const { return kind_ == Kind::map ? (*parts_)[1].tensor_ : tensor_; }

  /// Not for hosts: keeps `token` for as long as this value or a copy of it lives.
  void hold(std::shared_ptr<const void> token) {
    using Owners = std::pair<std::shared_ptr<const void>, std::shared_ptr<const void>>;
    tensor_ = Tensor(tensor_.view(), std::make_shared<Owners>(tensor_.owner(), std::move(token)));
  }

  /// Not for hosts: a tensor that is a part of a larger one, and so keeps `hidden_bytes` more alive.
  static Value part(Tensor tensor, std::size_t hidden_bytes) {
    Value value(std::move(tensor));
    value.hidden_bytes_ = hidden_bytes;
    return value;
  }
  std::size_t hidden_bytes() const { return hidden_bytes_; }

  /// Not for hosts: a tensor of rank 4 whose third axis has `room` places in memory.
  static Value with_room(Tensor tensor, std::size_t room) {
    Value value(std::move(tensor));
    value.room_ = room;
    return value;
  }
  /// 0 for a dense tensor.
  std::size_t room() const { return room_; }
  /// Not for hosts: such a tensor as a host gets it, and back.
  Value as_cache() const { return {Kind::cache, element_type(), {*this}}; }
  const Value& cached() const { return kind_ == Kind::cache ? parts_->front() : *this; }

 private:
  Value(Kind kind, ElementType element, std::vector<Value> parts)
      : kind_(kind),
        tensor_(TensorView{element, {0}}),
        parts_(std::make_shared<std::vector<Value>>(std::move(parts))) {}

  Kind kind_ = Kind::none;
  Tensor tensor_{TensorView{ElementType::undefined, {0}}};
  std::shared_ptr<std::vector<Value>> parts_;
  std::size_t hidden_bytes_ = 0;
  std::size_t room_ = 0;
};

}  // namespace tyke
