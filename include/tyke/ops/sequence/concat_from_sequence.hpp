#pragma once

#include <cstddef>
#include <cstdint>

#include "tyke/compute/move/slices.hpp"
#include "tyke/core/joined_shape.hpp"
#include "tyke/core/operator.hpp"
#include "tyke/core/text_bytes.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// Joins a sequence's tensors along one of their axes, or along a new one.
struct ConcatFromSequence {
  static constexpr OpId id{"ConcatFromSequence"};
  static constexpr Dispatch dispatch = Dispatch::as_stored;

  std::int64_t axis = 0;
  bool new_axis = false;

  void attributes(AttributeReader& read) {
    read("axis", axis);
    read("new_axis", new_axis);
  }

  Status run(Context& context, Out<> result) const {
    TYKE_ASSIGN(ValueHost* const host, context.values());
    const auto items = host->input(0).items();
    if (items.empty()) return fail(Code::run_failed, "the sequence is empty");
    const Shape& first = items[0].tensor().shape();
    std::size_t inserted = 0;
    if (new_axis) {
      TYKE_ASSIGN(inserted, detail::normalize_axis(axis, first.rank() + 1));
      TYKE_TRY(detail::checked_count(detail::with_axis_inserted(first, inserted, 1)).status());
    }
    for (const Value& item : items) {
      if (item.element_type() != result.type() || (new_axis && item.tensor().shape() != first)) {
        return invalid("{} {} and {} {} cannot be joined on axis {}", result.type(), first,
                       item.element_type(), item.tensor().shape(), axis);
      }
    }
    const auto part_of = [&](const Value& item) {
      TensorView part = item.tensor().view();
      if (new_axis) part.shape = detail::with_axis_inserted(part.shape, inserted, 1);
      return part;
    };

    detail::JoinedShape joined;
    const auto shape_of = [&](std::size_t i) { return part_of(items[i]).shape; };
    TYKE_TRY(detail::join_shapes(items.size(), shape_of, axis, joined));
    TYKE_TRY(detail::checked_count(joined.shape).status());
    TYKE_TRY(context.allocate_output(0, joined.shape));
    const std::size_t along = joined.axis;
    std::uint64_t text = 0;
    for (const Value& item : items) text += detail::text_bytes(item.tensor().view());
    TYKE_TRY(host->check_room(text));
    std::size_t done = 0;
    for (const Value& item : items) {
      const TensorView part = part_of(item);
      if (part.size() == 0) continue;
      detail::copy_along_axis(part, 0, result, done, along, part.shape.extent(along));
      done += part.shape.extent(along);
    }
    return {};
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
