#pragma once

// What reductions keep while they pass over elements. An accumulator starts empty, names its `Element`, and
// has `add(x)`; it may have `add_row(x, count)` to take contiguous elements faster.

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "tyke/compute/math/row.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// What sums and products of T are kept in: double for floats. Integers wrap in their own type.
template <class T>
using Wide = std::conditional_t<std::floating_point<T>, double, T>;

/// A sum of doubles that also keeps what each addition rounds away.
class CompensatedSum {
 public:
  explicit CompensatedSum(double start) : sum_(start) {}

  void add(double term) {
    const double sum = sum_ + term;
    const double taken = sum - sum_;
    lost_ += (sum_ - (sum - taken)) + (term - taken);
    sum_ = sum;
  }

  explicit operator double() const { return lost_ != 0 && std::isfinite(lost_) ? sum_ + lost_ : sum_; }

 private:
  double sum_;
  double lost_ = 0;
};

/// What a sum adds for each element.
namespace term {

struct Itself {
  template <Lanes V>
  V operator()(V x) const {
    return x;
  }
};

struct Magnitude {
  template <Lanes V>
  V operator()(V x) const {
    return math::abs(x);
  }
};

struct Square {
  template <Lanes V>
  V operator()(V x) const {
    return math::multiply(x, x);
  }
};

}  // namespace term

/// The sum of a term of each element. Its error does not grow with the count.
template <class T, class Term = term::Itself, class Number = Wide<T>>
class SumOf {
 public:
  using Element = T;

  void add(T x, Term term = {}) { add_term(term(static_cast<Number>(x))); }

  /// `neutral` is an element whose term is zero.
  [[gnu::flatten]] void add_row(const T* x, std::size_t count, Term term = {}, T neutral = zero<T>) {
    for (std::size_t first = 0; first < count; first += terms_per_float_sum) {
      const std::size_t length = std::min(terms_per_float_sum, count - first);
      if constexpr (std::is_same_v<T, float>) {
        if (add_in_float(x + first, length, term, neutral)) continue;
      }
      for (std::size_t i = first; i < first + length; ++i) add(x[i], term);
    }
  }

  Number result() const { return static_cast<Number>(total_); }

 private:
  /// Of the two zeros, only the negative one leaves both unchanged when it is added.
  template <class Any>
  static constexpr Any zero = static_cast<Any>(-0.0);

  void add_term(Number value) {
    if constexpr (std::is_same_v<T, double>) {
      total_.add(value);
    } else if constexpr (std::floating_point<Number>) {
      total_ += value;
    } else {
      total_ = math::add(total_, value);
    }
  }

  /// Adds a stretch by the vector code, unless that passes the range of float.
  bool add_in_float(const float* x, std::size_t count, Term term, float neutral) {
    const auto accumulate = [term](Batch<float> sum, Batch<float> values) { return sum + term(values); };
    const auto combine = [](Batch<float> a, Batch<float> b) { return a + b; };
    const float sum = sum_lanes(fold_row(x, count, zero<float>, neutral, accumulate, combine));
    if (!std::isfinite(sum) || (std::is_same_v<Term, term::Square> && sum < 1e-30F)) return false;
    add_term(static_cast<Number>(sum));
    return true;
  }

  std::conditional_t<std::is_same_v<T, double>, CompensatedSum, Number> total_{zero<Number>};
};

/// A sum that a root or logarithm will follow, so it must not wrap. On x86 and AArch64 Linux, long double
/// holds every integer exactly.
template <class T, class Term>
using RealSumOf = SumOf<T, Term, std::conditional_t<std::integral<T>, long double, double>>;

template <class T>
class ProductOf {
 public:
  using Element = T;

  void add(T x) { total_ = math::multiply(total_, static_cast<Wide<T>>(x)); }
  Wide<T> result() const { return total_; }

 private:
  Wide<T> total_ = 1;
};

enum class Extreme : std::uint8_t { smallest, largest };

/// The largest or smallest element. NaN propagates.
template <class T, Extreme extreme>
class ExtremeOf {
 public:
  using Element = T;

  void add(T x) { best_ = better(best_, x); }

  void add_row(const T* x, std::size_t count)
    requires std::same_as<T, float>
  {
    const auto keep = [](auto a, auto b) { return better(a, b); };
    const Batch<float> best = fold_row(x, count, worst, worst, keep, keep);
    if (xsimd::any(math::is_nan(best))) return add(std::numeric_limits<T>::quiet_NaN());
    add(extreme == Extreme::largest ? xsimd::reduce_max(best) : xsimd::reduce_min(best));
  }

  T result() const { return best_; }

 private:
  static constexpr T worst = extreme == Extreme::largest ? math::bottom<T> : math::top<T>;

  template <class V>
  static V better(V a, V b) {
    return extreme == Extreme::largest ? math::max(a, b) : math::min(a, b);
  }

  T best_ = worst;
};

/// The first and the last position of the largest or smallest element. NaN beats every number.
template <class T, Extreme extreme>
class PositionOf {
 public:
  using Element = T;

  void add(T x) {
    if (!loses(x)) {
      if (x != best_ && !math::is_nan(best_)) first_ = seen_;
      best_ = x;
      last_ = seen_;
    }
    ++seen_;
  }

  /// Passes over each stretch whose own extreme loses, as nearly all do in a long row.
  void add_row(const T* x, std::size_t count)
    requires std::same_as<T, float>
  {
    constexpr std::size_t stretch = 128;
    for (std::size_t first = 0; first < count; first += stretch) {
      const std::size_t length = std::min(stretch, count - first);
      ExtremeOf<T, extreme> local;
      local.add_row(x + first, length);
      if (loses(local.result())) {
        seen_ += length;
      } else {
        for (std::size_t i = first; i < first + length; ++i) add(x[i]);
      }
    }
  }

  std::size_t first() const { return first_; }
  std::size_t last() const { return last_; }

 private:
  bool loses(T x) const {
    if (math::is_nan(best_)) return !math::is_nan(x);
    return extreme == Extreme::largest ? x < best_ : x > best_;
  }

  T best_ = ExtremeOf<T, extreme>{}.result();
  std::size_t first_ = 0;
  std::size_t last_ = 0;
  std::size_t seen_ = 0;
};

/// Adds a contiguous row, by the accumulator's own fast path if it has one.
template <class Accumulator>
void accumulate_row(Accumulator& total, const typename Accumulator::Element* x, std::size_t count) {
  if constexpr (requires { total.add_row(x, count); }) {
    total.add_row(x, count);
  } else {
    for (std::size_t i = 0; i < count; ++i) total.add(x[i]);
  }
}

}  // namespace tyke::detail::inline TYKE_ISA
