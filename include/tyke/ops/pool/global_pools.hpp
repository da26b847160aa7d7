#pragma once

#include <cstddef>

#include "tyke/compute/conv/pool.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// The mean of each channel.
struct GlobalAveragePool {
  static constexpr OpId id{"GlobalAveragePool"};

  static Status plan(Planner& planner) { return detail::plan_global_pool(planner); }

  template <class T>
  static void run(Context& context, In<T> x, Out<T> y) {
    detail::pool_planes(context, x, y, [](const T* plane, std::size_t count) {
      return count == 0 ? 0 : detail::fold_all<detail::SumFold>(plane, count) / static_cast<double>(count);
    });
  }
};

/// The largest element of each channel. NaN wins.
struct GlobalMaxPool {
  static constexpr OpId id{"GlobalMaxPool"};

  static Status plan(Planner& planner) { return detail::plan_global_pool(planner); }

  template <class T>
  static void run(Context& context, In<T> x, Out<T> y) {
    detail::pool_planes(context, x, y, detail::fold_all<detail::MaxFold, T>);
  }
};

/// The p-norm of each channel.
struct GlobalLpPool {
  static constexpr OpId id{"GlobalLpPool"};

  double p = 2;

  void attributes(AttributeReader& read) { detail::LpNorm::read_order(read, p); }

  static Status plan(Planner& planner) { return detail::plan_global_pool(planner); }

  template <class T>
  void run(Context& context, In<T> x, Out<T> y) const {
    detail::pool_planes(context, x, y, [this](const T* plane, std::size_t count) {
      detail::LpNorm norm(p);
      for (std::size_t i = 0; i < count; ++i) norm.add(plane[i]);
      return norm.result();
    });
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
