#pragma once

// Turns the index inputs of the gather and scatter operators into checked picks.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include "tyke/compute/move/gather.hpp"
#include "tyke/compute/move/strided_copy.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// `index` in [0, extent), counted from the end if it is negative.
inline Result<std::int64_t> resolve_index(std::int64_t index, std::int64_t extent) {
  if (index >= -extent && index < extent) return index < 0 ? index + extent : index;
  return fail(Code::run_failed, "index {} is out of range for an axis of {} elements", index, extent);
}

/// `resolve_index` of each element of an int32 or int64 tensor, in scratch.
[[gnu::noinline]] inline Result<std::int64_t*> resolve_indices(Context& context, const TensorView& indices,
                                                               std::int64_t extent) {
  const std::size_t count = indices.size();
  const bool wide = indices.type == ElementType::int64;
  const void* const given = indices.data;
  TYKE_ASSIGN(std::int64_t* const picks, context.scratch<std::int64_t>(count));
  for (std::size_t i = 0; i < count; ++i) {
    const std::int64_t index =
        wide ? static_cast<const std::int64_t*>(given)[i] : static_cast<const std::int32_t*>(given)[i];
    picks[i] = index < 0 ? index + extent : index;
    if (static_cast<std::uint64_t>(picks[i]) >= static_cast<std::uint64_t>(extent)) {
      return resolve_index(index, extent).status();
    }
  }
  return picks;
}

/// Checks indices that replace one coordinate of their own position, as in GatherElements.
inline Status check_element_indices(const Shape& data, const Shape& indices, std::int64_t given_axis) {
  TYKE_ASSIGN(const std::size_t axis, normalize_axis(given_axis, data.rank()));
  bool fits = indices.rank() == data.rank();
  for (std::size_t i = 0; fits && i < data.rank(); ++i) fits = i == axis || indices[i] <= data[i];
  if (fits) return {};
  return invalid("indices of shape {} do not fit data of shape {} off axis {}", indices, data, axis);
}

/// Finds the elements that such indices name, once they are checked.
class ElementPicker {
 public:
  [[gnu::noinline]] ElementPicker(const Shape& data, const TensorView& indices, std::int64_t given_axis)
      : indices_(indices) {
    const std::size_t axis = static_cast<std::size_t>(given_axis) + (given_axis < 0 ? data.rank() : 0);
    extent_ = data[axis];
    stride_ = data.count(axis + 1);
    for (std::size_t i = 0; i < data.rank(); ++i) {
      positions_.add_dense(indices.shape.extent(i), i == axis ? 0 : dense_stride(data, i));
    }
  }

  /// Writes the picks of `count` indices from the `first` on. False if one is out of range.
  [[gnu::noinline]] bool write(std::size_t first, std::size_t count, std::int64_t* picks) const {
    const std::span<const CopyAxis> axes = positions_.axes();
    const CopyAxis last = axes.empty() ? CopyAxis{} : axes.back();
    AxisCursor row(axes.first(axes.empty() ? 0 : axes.size() - 1), first / last.extent);
    for (std::size_t column = first % last.extent; count != 0; column = 0, row.advance()) {
      const std::span<std::int64_t> part(picks, std::min(count, last.extent - column));
      const std::int64_t position = row.source + static_cast<std::ptrdiff_t>(column) * last.source_stride;
      const bool valid = indices_.type == ElementType::int64
                             ? write_row<std::int64_t>(first, position, last.source_stride, part)
                             : write_row<std::int32_t>(first, position, last.source_stride, part);
      if (!valid) return false;
      first += part.size();
      picks += part.size();
      count -= part.size();
    }
    return true;
  }

  /// Names the index that `write` refused.
  Status failure(Context& context) const { return resolve_indices(context, indices_, extent_).status(); }

 private:
  template <class Index>
  bool write_row(std::size_t first, std::int64_t position, std::int64_t step,
                 std::span<std::int64_t> picks) const {
    const Index* given = static_cast<const Index*>(indices_.data) + first;
    const std::int64_t extent = extent_;
    const auto stride = static_cast<std::int64_t>(stride_);
    for (std::int64_t& pick : picks) {
      std::int64_t index = *given++;
      if (static_cast<std::uint64_t>(index) >= static_cast<std::uint64_t>(extent)) [[unlikely]] {
        if (index >= 0 || index < -extent) return false;
        index += extent;
      }
      pick = index * stride + position;
      position += step;
    }
    return true;
  }

  const TensorView& indices_;
  StridedCopy positions_;  ///< Of each index in the data, with 0 on its axis.
  std::int64_t extent_;
  std::size_t stride_;
};

/// The picks of all the indices, in scratch.
[[gnu::noinline]] inline Result<PickedRuns> pick_elements(Context& context, const Shape& data,
                                                          const TensorView& indices, std::int64_t axis) {
  const std::size_t count = indices.size();
  const ElementPicker picker(data, indices, axis);
  TYKE_ASSIGN(std::int64_t* const picks, context.scratch<std::int64_t>(count));
  if (count != 0 && !picker.write(0, count, picks)) return picker.failure(context);
  return PickedRuns{picks, count, 1};
}

/// The shape of the slices that index tuples name, as in GatherND.
inline Result<Shape> shape_of_tuple_slices(const Shape& data, const Shape& indices, std::int64_t batch_dims) {
  if (batch_dims < 0 || batch_dims >= static_cast<std::int64_t>(std::min(data.rank(), indices.rank()))) {
    return invalid("data of shape {} and indices of shape {} must each have more than {} axes", data, indices,
                   batch_dims);
  }
  const auto batch = static_cast<std::size_t>(batch_dims);
  const std::size_t depth = indices.extent(indices.rank() - 1);
  if (depth > data.rank() - batch || !std::ranges::equal(data.axes(0, batch), indices.axes(0, batch))) {
    return invalid("indices of shape {} do not fit data of shape {} with {} batch axes", indices, data,
                   batch);
  }
  Shape shape(indices.axes(0, indices.rank() - 1));
  shape.append(data.axes(batch + depth));
  return shape;
}

/// The slices that such tuples name.
[[gnu::noinline]] inline Result<PickedRuns> pick_tuple_slices(Context& context, const Shape& data,
                                                              const TensorView& indices, std::size_t batch) {
  const std::size_t last = indices.shape.rank() - 1;
  const std::size_t depth = indices.shape.extent(last);
  const std::size_t count = indices.shape.count(0, last);
  const std::size_t per_batch = indices.shape.count(batch, last);
  TYKE_ASSIGN(std::int64_t* const picks, context.scratch<std::int64_t>(count));
  const bool wide = indices.type == ElementType::int64;
  for (std::size_t i = 0, at = 0; i < count; ++i) {
    auto pick = static_cast<std::int64_t>(batch == 0 ? 0 : i / per_batch);
    for (const std::int64_t extent : data.axes(batch, batch + depth)) {
      const std::int64_t given = wide ? static_cast<const std::int64_t*>(indices.data)[at++]
                                      : static_cast<const std::int32_t*>(indices.data)[at++];
      TYKE_ASSIGN(const std::int64_t index, resolve_index(given, extent));
      pick = pick * extent + index;
    }
    picks[i] = pick;
  }
  return PickedRuns{picks, count, data.count(batch + depth)};
}

}  // namespace tyke::detail::inline TYKE_ISA
