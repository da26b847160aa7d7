#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "tyke/compute/move/strided_copy.hpp"
#include "tyke/ops/layout/arguments.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// Cuts a tensor along `axis`, into parts of the given lengths or else into equal ones.
struct Split {
  static constexpr OpId id{"Split"};
  static constexpr Dispatch dispatch = Dispatch::by_size;

  std::int64_t axis = 0;
  std::optional<std::int64_t> num_outputs{};  ///< Lets the last parts be shorter.
  std::span<const std::int64_t> split{};      ///< Before opset 13, in place of the input.

  void attributes(AttributeReader& read) {
    read("axis", axis);
    read("num_outputs", num_outputs);
    read("split", split);
  }

  struct Plan {
    std::size_t axis;
  };

  Status plan(Planner& planner, Plan& plan) const {
    const Shape& input = planner.shape(0);
    TYKE_ASSIGN(plan.axis, detail::normalize_axis(axis, input.rank()));
    const std::size_t count = planner.output_count();
    const std::int64_t extent = input[plan.axis];
    const TensorView given = lengths(planner.values(1));
    TYKE_TRY(check_parts(given, count, extent, planner.version()));

    const bool contiguous = input.count(0, plan.axis) == 1;
    Shape shape = input;
    std::int64_t start = 0;
    for (std::size_t i = 0; i < count; start += shape[plan.axis], ++i) {
      shape[plan.axis] = length_of(given, i, count, extent, start);
      const std::size_t offset = static_cast<std::size_t>(start) * input.count(plan.axis + 1);
      TYKE_TRY(contiguous ? planner.alias(i, 0, shape, offset) : planner.output(i, shape));
    }
    return {};
  }

  template <class T>
  void run(Context& context, const Plan& plan) const {
    cut(context, detail::mover_of<T>, plan.axis);
  }

 private:
  /// Those of the input or else the attribute; omitted if neither has any.
  TensorView lengths(const TensorView& input) const {
    if (input && input.size() != 0) return input;
    if (split.empty()) return {};
    return {ElementType::int64, {static_cast<int64>(split.size())}, const_cast<std::int64_t*>(split.data())};
  }

  static std::int64_t length_of(const TensorView& given, std::size_t part, std::size_t count,
                                std::int64_t extent, std::int64_t start) {
    if (given) return detail::whole_number_at(given, part);
    const std::size_t equal = detail::ceil_div(static_cast<std::size_t>(extent), count);
    return std::min(static_cast<std::int64_t>(equal), extent - start);
  }

  Status check_parts(const TensorView& given, std::size_t count, std::int64_t extent, int version) const {
    if (version >= 18 && static_cast<bool>(given) == num_outputs.has_value()) {
      return invalid("exactly one of split and num_outputs must be given");
    }
    const std::int64_t parts = given ? static_cast<int64>(given.size()) : num_outputs.value_or(count);
    if (parts < 1 || parts != static_cast<int64>(count))
      return invalid("{} parts go to {} outputs", parts, count);
    if (!given) {
      if (num_outputs || extent % parts == 0) return {};
      return invalid("an axis of {} elements has no {} equal parts", extent, parts);
    }
    std::int64_t left = extent;
    for (std::size_t i = 0; i < count && left >= 0; ++i) {
      const std::int64_t length = detail::whole_number_at(given, i);
      if (length < 0) return invalid("part {} has the negative length {}", i, length);
      left -= length;
    }
    return left == 0 ? Status() : invalid("the parts' lengths do not add up to the axis's {}", extent);
  }

  [[gnu::noinline]] void cut(Context& context, const detail::Mover& mover, std::size_t along) const {
    const In<> input = context.input(0);
    const Shape& shape = input.shape();
    const TensorView given = lengths(context.input(1));
    const std::size_t count = context.output_count();
    const std::ptrdiff_t stride = detail::dense_stride(shape, along);
    std::int64_t start = 0;
    for (std::size_t i = 0; i < count; ++i) {
      const std::int64_t extent = length_of(given, i, count, shape[along], start);
      const detail::CopyAxis rows{shape.count(0, along), static_cast<std::ptrdiff_t>(shape[along]) * stride,
                                  static_cast<std::ptrdiff_t>(extent) * stride};
      if (const Out<> part = context.output(i)) {
        detail::copy_matrix(context, mover, mover.at(input.data(), start * stride), part.data(), rows,
                            static_cast<std::size_t>(extent * stride));
      }
      start += extent;
    }
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
