#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "tyke/compute/move/slices.hpp"
#include "tyke/core/operator.hpp"
#include "tyke/core/text_bytes.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// Fails unless a graph attribute takes and gives these numbers of values.
[[gnu::noinline]] inline Status check_body(const char* name, const Subgraph* body, std::size_t inputs,
                                           std::size_t outputs) {
  if (body == nullptr) return invalid("attribute '{}' is missing", name);
  if (body->input_count == inputs && body->outputs.size() == outputs) return {};
  return invalid("'{}' has {} inputs and {} outputs, but the node needs {} and {}", name, body->input_count,
                 body->outputs.size(), inputs, outputs);
}

/// Joins the tensors that a body gives, one on each trip, along a new axis. Positions left unwritten are
/// zero.
class TripStack {
 public:
  /// `length` is the number of positions, or a first guess if they are filled by `append`.
  TripStack(std::int64_t axis, std::size_t length) : axis_(axis), length_(length) {}

  [[gnu::noinline]] Status put(ValueHost& host, std::size_t position, const Value& item) {
    if (item.kind() != Value::Kind::tensor) return invalid("a scan output must be a tensor");
    const Tensor& tensor = item.tensor();
    if (!stacked_.view()) {
      item_shape_ = tensor.shape();
      TYKE_TRY(allocate(host, tensor.type()));
    } else if (tensor.type() != stacked_.type() || tensor.shape() != item_shape_) {
      return fail(Code::run_failed, "a scan output changed between trips, from {} {} to {} {}",
                  stacked_.type(), item_shape_, tensor.type(), tensor.shape());
    }
    if (tensor.type() == ElementType::string) TYKE_TRY(host.check_room(text_ += text_bytes(tensor.view())));
    const TensorView slice{tensor.type(), with_axis_inserted(item_shape_, position_axis_, 1),
                           tensor.view().data};
    copy_along_axis(slice, 0, stacked_.view(), position, position_axis_, 1);
    return {};
  }

  /// `put` for a stack on axis 0 that is filled in order, and grows as needed.
  Status append(ValueHost& host, std::size_t position, const Value& item) {
    if (position == length_) {
      const Tensor full = stacked_;
      length_ *= 2;
      TYKE_TRY(allocate(host, full.type()));
      copy_along_axis(full.view(), 0, stacked_.view(), 0, 0, position);
    }
    return put(host, position, item);
  }

  /// The stack. If no trip ran, items have the type and shape that the body declares, with 0 for each open
  /// dimension.
  [[gnu::noinline]] Result<Tensor> finish(ValueHost& host, const Subgraph::Output& declared) {
    if (stacked_.view()) return stacked_;
    if (declared.shape) {
      for (const std::int64_t extent : *declared.shape) item_shape_.push_back(extent < 0 ? 0 : extent);
    } else {
      axis_ = 0;
    }
    TYKE_TRY(allocate(host, declared.type.element));
    return stacked_;
  }

 private:
  [[gnu::noinline]] Status allocate(ValueHost& host, ElementType type) {
    TYKE_ASSIGN(position_axis_, normalize_axis(axis_, item_shape_.rank() + 1));
    TYKE_ASSIGN(stacked_, make_zeros(host, type, with_axis_inserted(item_shape_, position_axis_, length_)));
    return {};
  }

  std::int64_t axis_;
  std::size_t length_;
  std::size_t position_axis_ = 0;
  std::uint64_t text_ = 0;
  Shape item_shape_;
  Tensor stacked_;
};

}  // namespace tyke::detail::inline TYKE_ISA
