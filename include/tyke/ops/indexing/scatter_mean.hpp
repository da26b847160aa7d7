#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <type_traits>
#include <utility>

#include "tyke/compute/convert/operands.hpp"
#include "tyke/ops/indexing/indices.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// The type that holds every value of T's kind.
template <class T>
using MeanCarrier = std::conditional_t<std::is_floating_point_v<T>, double,
                                       std::conditional_t<std::is_signed_v<T>, std::int64_t, std::uint64_t>>;

/// The mean of `count` numbers, whose sum may lie outside their type. That of integers is rounded down.
template <class T>
class ExactMean {
 public:
  explicit ExactMean(std::size_t count) : count_(static_cast<T>(count)) {}

  void add(T value) {
    if constexpr (std::is_floating_point_v<T>) {
      whole_ += value * headroom;
      rest_ += value;
    } else {
      const bool below = std::cmp_less(value % count_, 0);
      rest_ += value % count_ + (below ? count_ : 0);
      const bool carry = rest_ >= count_;
      rest_ -= carry ? count_ : 0;
      whole_ =
          static_cast<T>(static_cast<std::uint64_t>(whole_) + static_cast<std::uint64_t>(value / count_) -
                         std::uint64_t{below} + std::uint64_t{carry});
    }
  }

  T result() const {
    if constexpr (std::is_floating_point_v<T>) {
      return std::isfinite(rest_) ? rest_ / count_ : whole_ / count_ / headroom;
    } else {
      return whole_;
    }
  }

 private:
  static constexpr double headroom = 0x1p-64;

  T count_;
  T whole_ = 0;  // of floats, their sum times `headroom`; of integers, that of their quotients
  T rest_ = 0;   // of floats, their plain sum; of integers, that of their remainders
};

/// Orders updates by their place, and then by their own order.
struct ByPick {
  const std::int64_t* picks;

  bool operator()(std::int64_t a, std::int64_t b) const {
    return picks[a] != picks[b] ? picks[a] < picks[b] : a < b;
  }
};

/// Gives output 0 the elements of input 0, each averaged with those of input 2 that `runs` send to it.
template <class T>
[[gnu::noinline]] Status scatter_means(Context& context, const Mover& mover, const PickedRuns& runs) {
  const In<> data = context.input(0);
  const Out<> output = context.output(0);
  if (output.data() != data.data()) copy_in_parallel(context, mover, data.data(), output.data(), data.size());
  TYKE_ASSIGN(const T* const updates, read_as<T>(context, context.input(2)));
  TYKE_ASSIGN(T* const values, context.scratch<T>(runs.length));
  TYKE_ASSIGN(std::int64_t* const order, context.scratch<std::int64_t>(runs.count));
  std::iota(order, order + runs.count, std::int64_t{0});
  std::make_heap(order, order + runs.count, ByPick{runs.picks});  // a fraction of std::sort's code
  std::sort_heap(order, order + runs.count, ByPick{runs.picks});
  const Converter widen(data.type(), element_type_of<T>);
  const Converter narrow(element_type_of<T>, data.type());
  for (std::size_t first = 0, end = 0; first < runs.count; first = end) {
    const std::int64_t pick = runs.picks[order[first]];
    while (end < runs.count && runs.picks[order[end]] == pick) ++end;
    const std::size_t start = static_cast<std::size_t>(pick) * runs.length;
    widen(output.data(), start, values, 0, runs.length);
    for (std::size_t column = 0; column < runs.length; ++column) {
      ExactMean<T> mean(end - first + 1);
      mean.add(values[column]);
      for (std::size_t i = first; i < end; ++i)
        mean.add(updates[static_cast<std::size_t>(order[i]) * runs.length + column]);
      values[column] = mean.result();
    }
    narrow(values, 0, output.data(), start, runs.length);
  }
  return {};
}

}  // namespace tyke::detail::inline TYKE_ISA
