#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>

namespace tyke::detail {

/// An integer as it is known before a run: a number, a number times a few symbols, or not at all. A symbol
/// stands for an integer that is never negative, such as an input's batch size. It may well be 0 or 1.
struct Extent {
  /// An even number names the symbol, and 0 is none. `not_zero` may be added to it.
  using Symbol = std::uint32_t;

  /// Marks a symbol that is at least 1 wherever this extent is met. The mark travels with the extent and is
  /// no property of the symbol, since what one branch of an If proves does not hold in the other.
  static constexpr Symbol not_zero = 1;
  static constexpr std::int64_t unknown = INT64_MIN;

  std::int64_t factor = unknown;
  std::array<Symbol, 4> symbols{};  ///< In falling order.

  bool is_known() const { return factor != unknown; }
  bool is_number() const { return is_known() && symbols[0] == 0; }
  bool is(std::int64_t number) const { return is_number() && factor == number; }

  /// Whether it is at least 0 in every run.
  bool is_size() const { return factor >= 0; }

  /// Whether it is at least 1 in every run.
  [[gnu::noinline]] bool is_positive() const { return factor > 0 && symbols == as_positive().symbols; }

  /// The same extent, for a caller who has proved that it is not 0.
  Extent as_positive() const {
    Extent marked = *this;
    for (Symbol& symbol : marked.symbols) symbol |= symbol != 0 ? not_zero : 0;
    return marked;
  }

  Extent without_marks() const {
    Extent plain = *this;
    for (Symbol& symbol : plain.symbols) symbol &= ~not_zero;
    return plain;
  }

  /// Takes over the marks that `other` has on the same symbols.
  [[gnu::noinline]] void learn_from(const Extent& other) {
    for (Symbol& symbol : symbols) {
      if (std::ranges::count(other.symbols, symbol | not_zero) != 0) symbol |= not_zero;
    }
  }

  /// Whether they are equal in every run.
  [[gnu::noinline]] bool equals(const Extent& other) const {
    return is_known() && factor == other.factor && without_marks().symbols == other.without_marks().symbols;
  }

  [[gnu::noinline]] Extent times(const Extent& other) const {
    if (is(0) || other.is(0)) return {0};
    Extent product = *this;
    if (!is_known() || !other.is_known() || __builtin_mul_overflow(factor, other.factor, &product.factor))
      return {};
    for (Symbol symbol : other.symbols) {
      for (Symbol& slot : product.symbols) {
        if (symbol > slot) std::swap(symbol, slot);
      }
      if (symbol != 0) return {};
    }
    return product;
  }

  /// Unknown unless the divisor is positive and divides it exactly.
  [[gnu::noinline]] Extent over(const Extent& divisor) const {
    if (!is_known() || !divisor.is_positive() || factor % divisor.factor != 0) return {};
    Extent quotient{factor / divisor.factor};
    std::size_t kept = 0;
    std::size_t cancelled = 0;
    for (const Symbol symbol : symbols) {
      if ((symbol | not_zero) == divisor.symbols[cancelled]) {
        ++cancelled;
      } else {
        quotient.symbols[kept++] = symbol;
      }
    }
    return factor == 0 || cancelled == symbols.size() || divisor.symbols[cancelled] == 0 ? quotient
                                                                                         : Extent{};
  }
};

}  // namespace tyke::detail
