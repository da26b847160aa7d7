#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>

#include "tyke/ops/indexing/indices.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// Each output element is the one of `data` at the same place, but at its index along `axis`.
struct GatherElements {
  static constexpr OpId id{"GatherElements"};
  static constexpr Dispatch dispatch = Dispatch::by_size;

  std::int64_t axis = 0;

  void attributes(AttributeReader& read) { read("axis", axis); }

  Status plan(Planner& planner) const {
    TYKE_TRY(detail::check_element_indices(planner.shape(0), planner.shape(1), axis));
    return planner.output(0, planner.shape(1));
  }

  template <class T>
  Status run(Context& context, In<T> data, In<> indices, Out<T> output) const {
    return move(context, detail::mover_of<T>, data, indices, output.data());
  }

 private:
  /// A block at a time, so that the picks stay in cache.
  [[gnu::noinline]] Status move(Context& context, const detail::Mover& mover, const TensorView& data,
                                const TensorView& indices, void* output) const {
    const detail::ElementPicker picker(data.shape, indices, axis);
    std::atomic<bool> failed = false;
    context.parallel_for(indices.size(), 2, [&](std::size_t begin, std::size_t end, std::size_t) {
      std::array<std::int64_t, 512> picks;
      for (; begin < end; begin += picks.size()) {
        const std::size_t count = std::min(picks.size(), end - begin);
        if (!picker.write(begin, count, picks.data())) return failed.store(true, std::memory_order_relaxed);
        mover.gather(data.data, mover.at(output, begin), {picks.data(), count, 1}, nullptr);
      }
    });
    return failed.load(std::memory_order_relaxed) ? picker.failure(context) : Status();
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
