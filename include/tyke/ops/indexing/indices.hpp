#pragma once

// Turns the index inputs of the gather and scatter operators into checked picks.

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "tyke/compute/gather.hpp"
#include "tyke/compute/strided_copy.hpp"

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

/// The elements that such indices name.
[[gnu::noinline]] inline Result<PickedRuns> pick_elements(Context& context, const Shape& data,
                                                          const TensorView& indices,
                                                          std::int64_t given_axis) {
  TYKE_ASSIGN(const std::size_t axis, normalize_axis(given_axis, data.rank()));
  TYKE_ASSIGN(std::int64_t* const picks, resolve_indices(context, indices, data[axis]));
  const std::size_t count = indices.size();
  if (count == 0) return PickedRuns{};
  StridedCopy positions;
  for (std::size_t i = 0; i < data.rank(); ++i) {
    positions.add_dense(indices.shape.extent(i), i == axis ? 0 : dense_stride(data, i));
  }
  const std::span<const CopyAxis> axes = positions.axes();
  const CopyAxis last = axes.empty() ? CopyAxis{} : axes.back();
  const std::ptrdiff_t stride = dense_stride(data, axis);
  context.parallel_for(count / last.extent, last.extent,
                       [&](std::size_t begin, std::size_t end, std::size_t) {
                         for (CopyCursor row(axes.first(axes.empty() ? 0 : axes.size() - 1), begin);
                              begin < end; ++begin, row.advance()) {
                           std::int64_t position = row.source;
                           for (std::int64_t& pick : std::span(picks + row.target, last.extent)) {
                             pick = pick * stride + position;
                             position += last.source_stride;
                           }
                         }
                       });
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
  const auto* coordinate = static_cast<const std::int64_t*>(indices.data);
  for (std::size_t i = 0; i < count; ++i) {
    auto pick = static_cast<std::int64_t>(batch == 0 ? 0 : i / per_batch);
    for (const std::int64_t extent : data.axes(batch, batch + depth)) {
      TYKE_ASSIGN(const std::int64_t index, resolve_index(*coordinate++, extent));
      pick = pick * extent + index;
    }
    picks[i] = pick;
  }
  return PickedRuns{picks, count, data.count(batch + depth)};
}

/// `gather_runs`, unless finding the runs failed.
[[gnu::noinline]] inline Status gather_picked(Context& context, const Mover& mover, const void* source,
                                              void* target, const Result<PickedRuns>& runs) {
  if (runs.ok()) gather_runs(context, mover, source, target, *runs);
  return runs.status();
}

}  // namespace tyke::detail::inline TYKE_ISA
