#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "tyke/compute/move/mover.hpp"
#include "tyke/ops/sort/order.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// The `k` largest or smallest elements along `axis` and their indices, always sorted. Ties keep their order.
struct TopK {
  static constexpr OpId id{"TopK"};

  std::int64_t axis = -1;
  bool largest = true;
  std::int64_t k = 0;  ///< Before opset 10, in place of the input.

  void attributes(AttributeReader& read) {
    read("axis", axis);
    read("largest", largest);
    read("k", k);
    read.ignore("sorted");
  }

  struct Plan {
    std::size_t axis;
    std::size_t k;
  };

  Status plan(Planner& planner, Plan& plan) const {
    Shape shape = planner.shape(0);
    TYKE_ASSIGN(plan.axis, detail::normalize_axis(axis, shape.rank()));
    TYKE_ASSIGN(const std::int64_t count, planner.has_input(1) ? planner.integer(1) : k);
    if (count < 0 || count > shape[plan.axis]) {
      return invalid("k is {}, but axis {} of shape {} allows 0 to {}", count, plan.axis, shape,
                     shape[plan.axis]);
    }
    shape[plan.axis] = count;
    plan.k = shape.extent(plan.axis);
    TYKE_TRY(planner.output(0, shape));
    return planner.output(1, shape);
  }

  template <class T>
  Status run(Context& context, const Plan& plan) const {
    return select(context, plan, detail::mover_of<T>, &write_keys<T>);
  }

 private:
  static constexpr std::size_t block = 256;

  using KeyWriter = void (*)(const void* first, std::size_t stride, std::size_t count, std::uint64_t* keys);

  template <class T>
  static void write_keys(const void* first, std::size_t stride, std::size_t count, std::uint64_t* keys) {
    const auto* const values = static_cast<const T*>(first);
    if (std::is_same_v<T, float> && stride == 1 &&
        count == block) {  // a fixed length, which compilers vectorise
      for (std::size_t i = 0; i < block; ++i) keys[i] = detail::order_key(values[i]);
      return;
    }
    for (std::size_t i = 0; i < count; ++i) keys[i] = detail::order_key(values[i * stride]);
  }

  /// Keeps the best of a stream of elements in linear time: whenever its room fills, it drops all but the
  /// best `k`, and from then on admits only what beats the worst of those.
  struct Shortlist {
    detail::RankedElement* entries;
    std::size_t k;
    std::size_t size = 0;
    std::uint64_t least_key = 0;

    static std::size_t room(std::size_t count) { return 2 * count + 16; }

    void offer(std::uint64_t key, std::size_t index) {
      if (key < least_key) return;
      entries[size++] = {key, static_cast<std::int64_t>(index)};
      if (size == room(k)) trim();
    }

    [[gnu::noinline]] void trim() {
      std::nth_element(entries, entries + k - 1, entries + size);
      size = k;
      least_key = std::max(entries[k - 1].key, entries[k - 1].key + 1);
    }
  };

  [[gnu::noinline]] Status select(Context& context, const Plan& plan, const detail::Mover& mover,
                                  KeyWriter write) const {
    const In<> x = context.input(0);
    const Out<> values = context.output(0);
    const Out<int64> indices = context.output<int64>(1);
    const std::size_t length = x.shape().extent(plan.axis);
    const std::size_t stride = x.shape().count(plan.axis + 1);
    const std::size_t lines = x.size() / length;
    const std::size_t room = std::min(Shortlist::room(plan.k), length);
    TYKE_ASSIGN(auto* const entries, context.scratch<detail::RankedElement>(room * context.concurrency()));
    TYKE_ASSIGN(std::int64_t* const picks, context.scratch<std::int64_t>(lines * plan.k));
    const std::uint64_t flip = largest ? 0 : ~std::uint64_t{0};

    context.parallel_for(lines, 4 * length, [&](std::size_t begin, std::size_t end, std::size_t worker) {
      std::array<std::uint64_t, block> keys;
      for (std::size_t line = begin; line < end; ++line) {
        const std::size_t source = line / stride * length * stride + line % stride;
        Shortlist best{entries + worker * room, plan.k};
        for (std::size_t done = 0; done < length; done += keys.size()) {
          const std::size_t count = std::min(keys.size(), length - done);
          write(mover.at(x.data(), source + done * stride), stride, count, keys.data());
          for (std::size_t i = 0; i < count; ++i) best.offer(keys[i] ^ flip, done + i);
        }
        best.trim();
        std::sort(best.entries, best.entries + plan.k);
        std::size_t target = line / stride * plan.k * stride + line % stride;
        for (std::size_t i = 0; i < plan.k; ++i, target += stride) {
          const std::int64_t index = best.entries[i].index;
          picks[target] = static_cast<std::int64_t>(source + static_cast<std::size_t>(index) * stride);
          if (indices) indices[target] = index;
        }
      }
    });
    if (values) mover.gather(x.data(), values.data(), {picks, lines * plan.k, 1}, nullptr);
    return {};
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
