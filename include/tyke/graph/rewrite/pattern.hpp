#pragma once

// Patterns, which are written as the expressions that they find: `x / sqrt(mean + epsilon)`. The arithmetic
// here also finds the other usual spellings of each operation. docs/adding-a-fusion.md is the guide.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "tyke/graph/rewrite/rewriter.hpp"

namespace tyke::detail {

/// A description of a value. Copies of a pattern are the same pattern: wherever they stand in a larger one,
/// they match the same value, and a `Match` says which.
class Pattern {
 public:
  using Condition = bool (*)(const Rewriter&, const NodeArg&);

  enum class Kind : std::uint8_t {
    any,      ///< Any value that is not omitted.
    number,   ///< A constant of one element that adds no axes to the operand beside it.
    inverse,  ///< Such a constant that is 1 over the number `parts[0]`.
    node,     ///< The first output of one of `ops`, whose first inputs match `parts`.
    choice,   ///< What one of `parts` matches.
  };

  struct Term {
    Kind kind = Kind::any;
    OpSet ops{};
    std::vector<Pattern> parts{};
    std::optional<double> literal{};  ///< The one number that matches.
    Condition condition = nullptr;
    bool is_anchor = false;
    bool is_shared = false;
    std::vector<Pattern> inverse_spellings{};  ///< Of 1 over this value, besides those that any value has.

    // These cover the parts too, and the constructor fills them in.
    OpSet all_ops{};
    OpSet anchor_ops{};
    std::size_t depth = 0;  ///< The most nodes on a path from a leaf to the result.
  };

  /// Exactly this number.
  Pattern(double literal) : Pattern(Term{.kind = Kind::number, .literal = literal}) {}

  explicit Pattern(Term term) {
    for (const Pattern& part : term.parts) {
      if (term.kind == Kind::choice) term.ops |= part->ops;
      term.all_ops |= part->all_ops;
      term.anchor_ops |= part->anchor_ops;
      term.depth = std::max(term.depth, part->depth);
    }
    term.all_ops |= term.ops;
    if (term.is_anchor) term.anchor_ops = term.ops;
    if (term.kind == Kind::node) ++term.depth;
    term_ = std::make_shared<const Term>(std::move(term));
  }

  // Out of line, because a pattern's expression copies and destroys dozens.
  [[gnu::noinline]] Pattern(const Pattern&) = default;
  [[gnu::noinline]] Pattern& operator=(const Pattern&) = default;
  [[gnu::noinline]] ~Pattern() = default;

  const Term* operator->() const { return term_.get(); }
  const Term* term() const { return term_.get(); }

  /// The same, for values that meet a condition.
  Pattern where(Condition condition) const {
    return Pattern({.kind = Kind::choice, .parts = {*this}, .condition = condition});
  }

 private:
  std::shared_ptr<const Term> term_;
};

/// Any value.
struct Any : Pattern {
  Any() : Pattern(Term{}) {}
};

/// A value that is the same in every run.
struct AnyConstant : Pattern {
  AnyConstant()
      : Pattern(Term{.condition = [](const Rewriter&, const NodeArg& value) {
          return value.constant() != nullptr;
        }}) {}
};

/// A constant number, which `Match::number` gives.
struct AnyNumber : Pattern {
  AnyNumber() : Pattern(Term{.kind = Kind::number}) {}
};

/// The result of one of these operators. Inputs past those that are given may be anything, or omitted. A
/// commutative operator must have two, which match in either order.
inline Pattern result_of(const OpSet& ops, std::vector<Pattern> inputs = {}) {
  return Pattern({.kind = Pattern::Kind::node, .ops = ops, .parts = std::move(inputs)});
}

/// The first of these that leads to a match which the fusion accepts.
inline Pattern either(std::vector<Pattern> choices) {
  return Pattern({.kind = Pattern::Kind::choice, .parts = std::move(choices)});
}

/// Marks the node from which the search starts. A pattern needs that if its end is optional, so that the
/// longest match is found. Without an anchor the search starts from the last node.
inline Pattern anchor(const Pattern& pattern) {
  return Pattern({.kind = Pattern::Kind::choice, .parts = {pattern}, .is_anchor = true});
}

/// Lets the values inside a pattern have other readers, for which their nodes then stay. Elsewhere such a
/// reader ends the match, since the fused node would repeat work.
inline Pattern shared(const Pattern& pattern) {
  return Pattern({.kind = Pattern::Kind::choice, .parts = {pattern}, .is_shared = true});
}

/// `first`, with `step` applied to it up to `most` times. More steps are tried before fewer.
inline Pattern repeated(const Pattern& first, std::size_t most, Pattern (*step)(const Pattern&)) {
  Pattern run = first;
  for (std::size_t i = 0; i < most; ++i) run = either({step(run), first});
  return run;
}

inline Pattern power(const Pattern& base, const Pattern& exponent) {
  return result_of(OpName::Pow, {base, exponent});
}

inline Pattern square(const Pattern& x) { return either({power(x, 2), result_of(OpName::Mul, {x, x})}); }

inline Pattern square_root(const Pattern& x) {
  return Pattern({.kind = Pattern::Kind::choice,
                  .parts = {result_of(OpName::Sqrt, {x}), power(x, 0.5)},
                  .inverse_spellings = {power(x, -0.5)}});
}

inline Pattern reciprocal(const Pattern& x) {
  if (x->kind == Pattern::Kind::number) return Pattern({.kind = Pattern::Kind::inverse, .parts = {x}});
  return either({result_of(OpName::Reciprocal, {x}), result_of(OpName::Div, {1, x}), power(x, -1),
                 either(x->inverse_spellings)});
}

inline Pattern operator+(const Pattern& a, const Pattern& b) {
  return result_of({OpName::Add, OpName::Sum}, {a, b});
}

inline Pattern operator-(const Pattern& a, const Pattern& b) { return result_of(OpName::Sub, {a, b}); }

/// A product with a number may also be a division by its reciprocal.
inline Pattern operator*(const Pattern& a, const Pattern& b) {
  if (a->kind == Pattern::Kind::number && b->kind != Pattern::Kind::number) return b * a;
  Pattern product = result_of(OpName::Mul, {a, b});
  if (b->kind != Pattern::Kind::number) return product;
  return either({product, result_of(OpName::Div, {a, reciprocal(b)})});
}

inline Pattern operator/(const Pattern& a, const Pattern& b) {
  return either({result_of(OpName::Div, {a, b}), result_of(OpName::Mul, {a, reciprocal(b)})});
}

}  // namespace tyke::detail
