#pragma once

#include <cmath>
#include <cstddef>
#include <string_view>

#include "tyke/compute/math/row.hpp"
#include "tyke/core/operator.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// The distance from each row of A to each row of B. It sums squared differences, so near rows lose no
/// digits.
struct com_microsoft_CDist {
  static constexpr OpId id{"CDist", "com.microsoft"};
  std::string_view metric = "sqeuclidean";

  void attributes(AttributeReader& read) { read("metric", metric); }

  Status plan(Planner& planner) const {
    if (metric != "sqeuclidean" && metric != "euclidean")
      return fail(Code::unsupported, "the metric '{}' is not handled, only euclidean and sqeuclidean",
                  metric);
    const Shape& a = planner.shape(0);
    const Shape& b = planner.shape(1);
    if (a.rank() != 2 || b.rank() != 2 || a[1] != b[1])
      return invalid("shapes {} and {} are not rows of one length", a, b);
    return planner.output(0, {a[0], b[0]});
  }

  template <class T>
  void run(Context& context, In<T> a, In<T> b, Out<T> y) const {
    const std::size_t length = a.shape().extent(1);
    const std::size_t others = b.shape().extent(0);
    const bool root = metric == "euclidean";
    context.parallel_for_until_stopped(
        y.size(), length + 4, [&](std::size_t begin, std::size_t end, std::size_t /*worker*/) {
          for (std::size_t i = begin; i < end; ++i) {
            const T sum =
                squared_distance(a.data() + i / others * length, b.data() + i % others * length, length);
            y[i] = root ? std::sqrt(sum) : sum;
          }
        });
  }

 private:
  template <class T>
  static T squared_distance(const T* a, const T* b, std::size_t length) {
    using V = detail::RowStep<T>;
    constexpr std::size_t width = detail::lane_count<V>;
    V sums(T{0});
    for (; length >= width; length -= width, a += width, b += width) {
      const V gap = detail::load<V>(a) - detail::load<V>(b);
      sums += gap * gap;
    }
    const V gap = detail::load_first<V>(a, length, T{0}) - detail::load_first<V>(b, length, T{0});
    return detail::sum_lanes(sums + gap * gap);
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
