#pragma once

// Picking runs of elements by index.

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "tyke/compute/move/mover.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// Takes the runs from each of `planes` parts of the source, which lie `plane_size` elements apart.
[[gnu::noinline]] inline void gather_runs(Context& context, const Mover& mover, const void* source,
                                          void* target, const PickedRuns& runs, std::size_t planes = 1,
                                          std::size_t plane_size = 0, const void* fill = nullptr) {
  if (runs.length == 0 || runs.count == 0) return;
  const auto task = [&](std::size_t begin, std::size_t end, std::size_t) {
    std::size_t plane = begin / runs.count;
    for (std::size_t first = begin % runs.count; begin < end; first = 0, ++plane) {
      const PickedRuns part{runs.picks + first, std::min(runs.count - first, end - begin), runs.length};
      mover.gather(mover.at(source, plane * plane_size), mover.at(target, begin * runs.length), part, fill);
      begin += part.count;
    }
  };
  context.parallel_for(planes * runs.count, runs.length / 4, task);
}

/// Takes the slices at `picks` along an axis of a tensor of this shape.
inline void gather_slices(Context& context, const Mover& mover, const void* source, void* target,
                          const Shape& shape, std::size_t axis, const std::int64_t* picks,
                          std::size_t count) {
  gather_runs(context, mover, source, target, {picks, count, shape.count(axis + 1)}, shape.count(0, axis),
              shape.count(axis));
}

}  // namespace tyke::detail::inline TYKE_ISA
