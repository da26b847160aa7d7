#pragma once

#include <cstddef>
#include <cstdint>

#include "tyke/compute/move/slices.hpp"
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
    TYKE_ASSIGN(const std::size_t along, detail::normalize_axis(axis, first.rank() + (new_axis ? 1 : 0)));
    const auto part_of = [&](const Value& item) {
      TensorView part = item.tensor().view();
      if (new_axis) part.shape = detail::with_axis_inserted(part.shape, along, 1);
      return part;
    };

    Shape shape = part_of(items[0]).shape;
    TYKE_TRY(detail::checked_count(shape).status());
    shape[along] = 0;
    for (const Value& item : items) {
      Shape other = part_of(item).shape;
      const std::int64_t extent = other[along];
      other[along] = shape[along];
      if (item.tensor().shape().rank() != first.rank() || other != shape ||
          item.element_type() != result.type()) {
        return invalid("{} {} and {} {} cannot be joined on axis {}", result.type(), first,
                       item.element_type(), item.tensor().shape(), axis);
      }
      shape[along] += extent;
      TYKE_TRY(detail::checked_count(shape).status());
    }
    TYKE_TRY(context.allocate_output(0, shape));
    std::uint64_t text = 0;
    for (const Value& item : items) text += detail::text_bytes(item.tensor().view());
    TYKE_TRY(host->check_room(text));
    std::size_t done = 0;
    for (const Value& item : items) {
      const TensorView part = part_of(item);
      detail::copy_along_axis(part, 0, result, done, along, part.shape.extent(along));
      done += part.shape.extent(along);
    }
    return {};
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
