#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "tyke/compute/move/strided_copy.hpp"
#include "tyke/ops/layout/arguments.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// Every `steps[i]`-th element from `starts[i]` up to `ends[i]` along `axes[i]`.
struct Slice {
  static constexpr OpId id{"Slice"};
  static constexpr Dispatch dispatch = Dispatch::by_size;

  // Before opset 10, in place of the inputs.
  Dims starts{};
  Dims ends{};
  Dims axes{};

  void attributes(AttributeReader& read) {
    read("starts", starts);
    read("ends", ends);
    read("axes", axes);
  }

  using Plan = detail::StridedCopy;

  Status plan(Planner& planner, Plan& copy) const {
    if (!planner.has_input(1)) return plan_ranges(planner, copy, starts, ends, axes, {});
    const std::array lists{planner.integers(1), planner.integers(2), planner.integers(3),
                           planner.integers(4)};
    for (const Result<Dims>& list : lists) TYKE_TRY(list.status());
    return plan_ranges(planner, copy, *lists[0], *lists[1], *lists[2], *lists[3]);
  }

  template <class T>
  static void run(Context& context, const Plan& copy, In<T> data, Out<T> output) {
    detail::copy_strided(context, detail::mover_of<T>, data.data(), output.data(), copy);
  }

 private:
  struct Selection {
    std::int64_t first;
    std::int64_t count;
    std::int64_t step;
  };

  static Selection select(std::int64_t start, std::int64_t end, std::int64_t step, std::int64_t extent) {
    if (extent == 0) return {0, 0, 1};
    step = std::clamp(step, -extent, extent);  // a longer one also takes one element
    const std::int64_t back = step < 0 ? 1 : 0;
    start = std::clamp<std::int64_t>(start < 0 ? start + extent : start, 0, extent - back);
    end = std::clamp(end < 0 ? end + extent : end, -back, extent - back);
    const std::int64_t distance = step < 0 ? start - end : end - start;
    return {start, distance > 0 ? (distance - 1) / (step < 0 ? -step : step) + 1 : 0, step};
  }

  static Status plan_ranges(Planner& planner, Plan& copy, const Dims& firsts, const Dims& limits,
                            const Dims& named, const Dims& steps) {
    const Shape& input = planner.shape(0);
    const std::size_t count = firsts.size();
    TYKE_ASSIGN(const Dims sliced, detail::listed_axes(named, count, input.rank()));
    if (limits.size() != count || sliced.size() != count || (!steps.empty() && steps.size() != count)) {
      return invalid("starts {}, ends {}, axes {} and steps {} differ in length", firsts, limits, named,
                     steps);
    }
    Shape shape;
    for (std::size_t axis = 0; axis < input.rank(); ++axis) {
      Selection taken{0, input[axis], 1};
      for (std::size_t i = 0; i < count; ++i) {
        if (static_cast<std::size_t>(sliced[i]) != axis) continue;
        const std::int64_t step = steps.empty() ? 1 : steps[i];
        if (step == 0) return invalid("steps {} must not hold 0", steps);
        taken = select(firsts[i], limits[i], step, input[axis]);
      }
      const std::ptrdiff_t stride = detail::dense_stride(input, axis);
      shape.push_back(taken.count);
      copy.source_offset += taken.first * stride;
      copy.add_dense(shape.extent(axis), static_cast<std::ptrdiff_t>(taken.step) * stride);
    }
    return copy.plan_output(planner, shape);
  }
};

/// The experimental operator that became Slice in opset 10.
struct DynamicSlice {
  static constexpr OpId id{"DynamicSlice"};
  using Kernel = Slice;
};

}  // namespace tyke::ops::inline TYKE_ISA
