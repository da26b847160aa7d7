#pragma once

// Reads arithmetic as a polynomial, whose terms exporters group in more ways than a pattern could list.

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>

#include "tyke/graph/rewrite/rewriter.hpp"

namespace tyke::detail {

/// The coefficients of 1, x, x^2 and x^3.
using Cubic = std::array<double, 4>;

inline bool is_about(const Cubic& found, const Cubic& ideal, ElementType type) {
  return std::ranges::equal(found, ideal, [type](double a, double b) { return is_about(a, b, type); });
}

/// Nothing if the degree would pass 3.
inline std::optional<Cubic> product_of(const Cubic& a, const Cubic& b) {
  Cubic result{};
  for (std::size_t i = 0; i < a.size(); ++i) {
    for (std::size_t j = 0; j < b.size(); ++j) {
      if (i + j < result.size()) {
        result[i + j] += a[i] * b[j];
      } else if (a[i] != 0 && b[j] != 0) {
        return std::nullopt;
      }
    }
  }
  return result;
}

/// `value` as a polynomial in `x`, if at most `depth` layers of arithmetic make it from x and numbers.
inline std::optional<Cubic> as_cubic(const Rewriter& r, const NodeArg* value, const NodeArg* x,
                                     int depth = 6) {
  if (value == x) return Cubic{0, 1};
  if (const std::optional<double> number = r.scalar(value, x)) return Cubic{*number};
  const Node* const node = r.producer(value, {OpName::Add, OpName::Mul, OpName::Div, OpName::Pow});
  if (node == nullptr || depth == 0) return std::nullopt;
  std::optional<Cubic> a = as_cubic(r, node->input(0), x, depth - 1);
  const std::optional<Cubic> b = as_cubic(r, node->input(1), x, depth - 1);
  if (!a || !b) return std::nullopt;

  if (is_op(*node, OpName::Mul)) return product_of(*a, *b);
  if (is_op(*node, OpName::Add)) {
    for (std::size_t i = 0; i < a->size(); ++i) (*a)[i] += (*b)[i];
    return a;
  }
  const double number = (*b)[0];
  if (*b != Cubic{number}) return std::nullopt;
  if (is_op(*node, OpName::Div)) return number != 0 ? product_of(*a, {1 / number}) : std::nullopt;
  const std::optional<Cubic> squared = product_of(*a, *a);
  if (number == 2) return squared;
  return squared && number == 3 ? product_of(*squared, *a) : std::nullopt;
}

}  // namespace tyke::detail
