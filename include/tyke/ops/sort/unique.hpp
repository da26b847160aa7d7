#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <optional>

#include "tyke/compute/move/gather.hpp"
#include "tyke/ops/sort/order.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// The distinct slices along `axis`, or else the distinct elements; where each first occurs, which of them
/// each slice of the input is, and how often each occurs.
struct Unique {
  static constexpr OpId id{"Unique"};

  std::optional<std::int64_t> axis{};
  bool sorted = true;  ///< Else in the order of first occurrence.

  void attributes(AttributeReader& read) {
    read("axis", axis);
    read("sorted", sorted);
  }

  template <class T>
  Status run(Context& context) const {
    return find(context, detail::mover_of<T>, &compare_runs<T>, true);
  }

 private:
  friend struct com_microsoft_Unique;
  using RunComparer = int (*)(const void* a, const void* b, std::size_t length);

  template <class T>
  static int compare_runs(const void* a, const void* b, std::size_t length) {
    int order = 0;
    for (std::size_t i = 0; i < length && order == 0; ++i) {
      order = detail::compare_elements(static_cast<const T*>(a)[i], static_cast<const T*>(b)[i]);
    }
    return order;
  }

  using SliceComparer = FunctionRef<int(std::int64_t a, std::int64_t b)>;

  /// Sets `leaders[i]` to the first slice that equals slice i. Lists those that lead at the start of
  /// `firsts`, in the output's order, and returns their number.
  std::size_t group(SliceComparer compare, std::size_t count, std::int64_t* firsts,
                    std::int64_t* leaders) const {
    std::iota(firsts, firsts + count, std::int64_t{0});
    std::sort(firsts, firsts + count, [&](std::int64_t a, std::int64_t b) {
      const int order = compare(a, b);
      return order != 0 ? order < 0 : a < b;
    });
    std::size_t groups = 0;
    for (std::size_t i = 0; i < count; ++i) {
      const std::int64_t slice = firsts[i];
      if (groups == 0 || compare(firsts[groups - 1], slice) != 0) firsts[groups++] = slice;
      leaders[slice] = firsts[groups - 1];
    }
    for (std::int64_t slice = 0; !sorted && slice < static_cast<std::int64_t>(count); ++slice) {
      if (leaders[slice] == slice) *firsts++ = slice;
    }
    return groups;
  }

  /// Without `gives_firsts`, the outputs after that one move up.
  [[gnu::noinline]] Status find(Context& context, const detail::Mover& mover, RunComparer compare,
                                bool gives_firsts) const {
    const In<> x = context.input(0);
    const Shape source = axis ? x.shape() : Shape{static_cast<int64>(x.size())};
    TYKE_ASSIGN(const std::size_t along, detail::normalize_axis(axis.value_or(0), source.rank()));
    const std::size_t count = source.extent(along);
    const std::size_t length = source.count(along + 1);
    const std::size_t size = x.size();
    const auto compare_slices = [&](std::int64_t a, std::int64_t b) {
      const auto run = [&](std::size_t plane, std::int64_t slice) {
        return mover.at(x.data(), plane + static_cast<std::size_t>(slice) * length);
      };
      int order = 0;
      for (std::size_t plane = 0; plane < size && order == 0; plane += count * length) {
        order = compare(run(plane, a), run(plane, b), length);
      }
      return order;
    };
    TYKE_ASSIGN(std::int64_t* const firsts, context.scratch<std::int64_t>(3 * count));
    std::int64_t* const leaders = firsts + count;
    std::int64_t* const places = leaders + count;  // of each leader in the output
    const std::size_t groups = group(compare_slices, count, firsts, leaders);

    Shape shape = source;
    shape[along] = static_cast<std::int64_t>(groups);
    TYKE_TRY(context.allocate_output(0, shape));
    const std::size_t inverse_output = gives_firsts ? 2 : 1;
    for (std::size_t i = 1; i < inverse_output + 2; ++i)
      TYKE_TRY(context.allocate_output(i, {(i == inverse_output ? source : shape)[along]}));
    if (const Out<> y = context.output(0)) {
      detail::gather_slices(context, mover, x.data(), y.data(), source, along, firsts, groups);
    }
    const auto indices = gives_firsts ? context.output<int64>(1) : Out<int64>(detail::omitted_tensor);
    const auto inverse = context.output<int64>(inverse_output);
    const auto counts = context.output<int64>(inverse_output + 1);
    for (std::size_t place = 0; place < groups; ++place) {
      places[firsts[place]] = static_cast<std::int64_t>(place);
      if (indices) indices[place] = firsts[place];
      if (counts) counts[place] = 0;
    }
    for (std::size_t slice = 0; slice < count; ++slice) {
      if (inverse) inverse[slice] = places[leaders[slice]];
      if (counts) ++counts.data()[places[leaders[slice]]];
    }
    return {};
  }
};

/// The distinct elements of a list in their order, which of them each element is, and how often each occurs.
struct com_microsoft_Unique {
  static constexpr OpId id{"Unique", "com.microsoft"};

  template <class T>
  static Status run(Context& context, In<T> x) {
    if (x.shape().rank() != 1) return invalid("the input must be a list, but has shape {}", x.shape());
    return Unique{.sorted = false}.find(context, detail::mover_of<T>, &Unique::compare_runs<T>, false);
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
