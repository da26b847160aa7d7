#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <map>
#include <string_view>
#include <utility>
#include <vector>

#include "tyke/graph/shapes/extent.hpp"

namespace tyke::detail {

/// Makes symbols, and does the arithmetic whose results are no products. Such a result gets a symbol of its
/// own. The same operation on the same operands gives the same symbol again, so `past + length` is recognised
/// wherever a model computes it.
class Symbols {
 public:
  /// `name` is the one that an input declares for the axis. Two axes of one name still get two symbols, since
  /// models often use a name loosely.
  [[gnu::noinline]] Extent fresh(std::string_view name = {}) {
    origins_.push_back({.name = name});
    return {1, {static_cast<Extent::Symbol>(2 * origins_.size())}};
  }

  /// The extent that broadcasting gives.
  [[gnu::noinline]] Extent broadcast(Extent a, Extent b) {
    a.learn_from(b);
    b.learn_from(a);
    if (b.is(1) || (a.is_number() && !a.is(1)) || covers(a, b)) return a;
    if (a.is(1) || b.is_number() || covers(b, a)) return b;
    if (a.factor > 1) return a;  // a multiple of 2 or more is never the 1 that gives way
    if (b.factor > 1) return b;
    if (key_of(b) < key_of(a)) std::swap(a, b);
    const Extent result = derive(Operation::broadcast, a, b, a.is_positive() && b.is_positive());
    const bool is_usual = !result.is_known() || (usual(a).equals(a) && usual(b).equals(b));
    return is_usual ? result : with_usual(result, broadcast(usual(a), usual(b)));
  }

  /// Whether broadcasting the two gives `whole`, in every run in which it succeeds.
  [[gnu::noinline]] bool covers(const Extent& whole, const Extent& part, int depth = 5) const {
    if (whole.equals(part)) return true;
    if (const Origin* const copy = origin_of(part, Operation::unless_zero); copy && copy->first.equals(whole))
      return true;
    const Origin* const cut = origin_of(part, Operation::minimum);
    if (cut != nullptr && cut->first.equals(whole) && cut->second.is_positive()) return true;
    const Origin* const both = origin_of(whole, Operation::broadcast);
    return depth > 0 && both != nullptr &&
           (covers(both->first, part, depth - 1) || covers(both->second, part, depth - 1));
  }

  /// `wanted`, or `otherwise` in a run in which that is 0. This is how Reshape reads its target.
  [[gnu::noinline]] Extent unless_zero(const Extent& wanted, const Extent& otherwise) {
    if (wanted.is(0)) return otherwise;
    if (wanted.is_number() || vanishes_with(otherwise, wanted)) return wanted;
    const Origin* const copy = origin_of(otherwise, Operation::unless_zero);
    if (copy != nullptr && copy->first.equals(wanted)) return otherwise;
    return with_usual(derive(Operation::unless_zero, wanted, otherwise, otherwise.is_positive()), wanted);
  }

  /// One of two extents, which are equal unless some tensor is empty.
  Extent either(const Extent& a, const Extent& b) {
    return a.equals(b) ? a : with_usual(fresh(shared_name(a, b)), a.is_number() || !b.is_known() ? a : b);
  }

  /// What the extent is in the runs in which no tensor is empty. That is no fact about the other runs.
  [[gnu::noinline]] Extent usual(const Extent& extent) const {
    Extent product{extent.factor};
    for (const Extent::Symbol symbol : extent.symbols) {
      if (symbol == 0) break;
      const Extent& other = origin_of(symbol).usual;
      product = product.times(other.is_known() ? other : Extent{1, {symbol}});
    }
    return product.is_known() ? product : extent;
  }

  /// A sum with symbols is unknown if it may be negative, unless the caller says that it `is_size`.
  [[gnu::noinline]] Extent sum(const Extent& a, const Extent& b, bool is_size = false) {
    const auto [x, x_offset] = split_offset(a);
    const auto [y, y_offset] = split_offset(b);
    std::int64_t offset = 0;
    if (!a.is_known() || !b.is_known() || __builtin_add_overflow(x_offset, y_offset, &offset)) return {};
    if (a.is_number() && b.is_number()) return {offset};
    if (a.is(0) || b.is(0)) return a.is(0) ? b : a;

    const bool of_sizes = a.is_size() && b.is_size();
    const bool positive = offset > 0 || (of_sizes && (a.is_positive() || b.is_positive()));
    const Extent symbolic = x.is(0)                 ? y
                            : y.is(0)               ? x
                            : key_of(x) < key_of(y) ? derive(Operation::sum, x, y, false)
                                                    : derive(Operation::sum, y, x, false);
    if (offset == 0) return positive ? symbolic.as_positive() : symbolic;
    const bool stays_size = is_size || of_sizes || offset > 0 || (a.is_positive() && b.is(-1));
    return stays_size ? derive(Operation::offset, symbolic, {offset}, positive) : Extent{};
  }

  /// Known if the result is a number, or is never negative.
  [[gnu::noinline]] Extent difference(const Extent& a, const Extent& b) {
    const auto [x, x_offset] = split_offset(a);
    const auto [y, y_offset] = split_offset(b);
    if (b.is_number()) return sum(a, {-b.factor});
    const Origin* const terms = origin_of(x, Operation::sum);
    const Extent rest = x.equals(y)               ? Extent{0}
                        : terms == nullptr        ? Extent{}
                        : terms->first.equals(y)  ? terms->second
                        : terms->second.equals(y) ? terms->first
                                                  : Extent{};
    return sum(rest, sum({x_offset}, {-y_offset}));
  }

  /// Rounds towards zero. Unknown unless the divisor is positive.
  [[gnu::noinline]] Extent quotient(const Extent& a, const Extent& divisor) {
    if (!divisor.is_positive()) return {};
    if (a.is_number() && divisor.is_number()) return {a.factor / divisor.factor};
    const Extent exact = a.over(divisor);
    return exact.is_known() ? exact : derive(Operation::quotient, a, divisor, false);
  }

  /// The smaller of two sizes.
  [[gnu::noinline]] Extent minimum(const Extent& a, const Extent& b) {
    if (a.is(0) || difference(b, a).is_size()) return a;
    if (b.is(0) || difference(a, b).is_size()) return b;
    const bool positive = a.is_positive() && b.is_positive();
    return a.is_number() ? derive(Operation::minimum, b, a, positive)
                         : derive(Operation::minimum, a, b, positive);
  }

  /// Whether a model's int64 arithmetic gives this result without wrapping. With symbols that cannot be
  /// proved, so a wide margin is asked for: the result must fit 32 bits when each open extent is 16.
  bool is_far_from_overflow(const Extent& extent) const {
    return extent.is_number() || (extent.is_size() && magnitude_of(extent) < 0x1p32);
  }

  /// Whether the model's inputs give the two different names.
  bool named_apart(const Extent& a, const Extent& b) const {
    return !name_of(a).empty() && !name_of(b).empty() && name_of(a) != name_of(b);
  }
  /// Whether they are equal, given that axes of one name are. A sum of a number and such an axis counts too.
  bool declared_equal(const Extent& a, const Extent& b, int depth = 4) const {
    if (a.equals(b) || named_alike(a, b)) return true;
    if (depth == 0) return false;
    if (const Origin* const both = origin_of(b, Operation::broadcast))
      return declared_equal(a, both->first, depth - 1) && declared_equal(a, both->second, depth - 1);
    for (const Operation operation : {Operation::offset, Operation::sum}) {
      const Origin* const x = origin_of(a, operation);
      const Origin* const y = origin_of(b, operation);
      if (x == nullptr || y == nullptr) continue;
      return (declared_equal(x->first, y->first, depth - 1) &&
              declared_equal(x->second, y->second, depth - 1)) ||
             (declared_equal(x->first, y->second, depth - 1) &&
              declared_equal(x->second, y->first, depth - 1));
    }
    return false;
  }

  bool named_alike(const Extent& a, const Extent& b) const { return !shared_name(a, b).empty(); }

 private:
  /// `sum` adds two symbolic terms, and `offset` adds a number to one.
  enum class Operation : std::uint8_t { none, broadcast, unless_zero, sum, offset, quotient, minimum };

  struct Origin {
    Operation operation = Operation::none;
    Extent first{};
    Extent second{};
    std::string_view name{};
    double magnitude = 16;  // see `is_far_from_overflow`
    Extent usual{};         // unknown if the symbol is its own usual value
  };

  using Key = std::array<std::uint64_t, 3>;
  static Key key_of(const Extent& extent) { return std::bit_cast<Key>(extent.without_marks()); }

  /// The symbol for the result of an operation. Its operands are copies, since `origins_` may move.
  [[gnu::noinline]] Extent derive(Operation operation, Extent a, Extent b, bool is_positive) {
    if (!a.is_known() || !b.is_known()) return {};
    const Key x = key_of(a);
    const Key y = key_of(b);
    Extent& result = derived_[{static_cast<std::uint64_t>(operation), x[0], x[1], x[2], y[0], y[1], y[2]}];
    if (!result.is_known()) {
      const bool adds = operation == Operation::sum || operation == Operation::offset;
      const bool picks = operation == Operation::broadcast || operation == Operation::unless_zero;
      const Origin origin{operation, a.without_marks(), b.without_marks(),
                          picks ? shared_name(a, b) : std::string_view(),
                          adds    ? magnitude_of(a) + magnitude_of(b)
                          : picks ? std::max(magnitude_of(a), magnitude_of(b))
                                  : magnitude_of(a)};
      result = fresh();
      origins_.back() = origin;
    }
    return is_positive ? result.as_positive() : result;
  }

  /// `made` is a new symbol, or unknown.
  [[gnu::noinline]] Extent with_usual(const Extent& made, const Extent& value) {
    if (made.is_known()) origins_[made.symbols[0] / 2 - 1].usual = usual(value).without_marks();
    return made;
  }

  const Origin& origin_of(Extent::Symbol symbol) const { return origins_[symbol / 2 - 1]; }
  static bool is_one_symbol(const Extent& extent) {
    return extent.factor == 1 && extent.symbols[0] != 0 && extent.symbols[1] == 0;
  }

  /// Null unless the extent is a symbol that this operation made.
  [[gnu::noinline]] const Origin* origin_of(const Extent& extent, Operation operation) const {
    const Origin* const origin = is_one_symbol(extent) ? &origin_of(extent.symbols[0]) : nullptr;
    return origin != nullptr && origin->operation == operation ? origin : nullptr;
  }

  [[gnu::noinline]] std::string_view name_of(const Extent& extent) const {
    return is_one_symbol(extent) ? origin_of(extent.symbols[0]).name : std::string_view();
  }

  /// Empty unless the model's inputs give both the same name.
  [[gnu::noinline]] std::string_view shared_name(const Extent& a, const Extent& b) const {
    return name_of(a) == name_of(b) ? name_of(a) : std::string_view();
  }

  [[gnu::noinline]] double magnitude_of(const Extent& extent) const {
    auto magnitude = static_cast<double>(std::max<std::int64_t>(extent.factor, 0));
    for (const Extent::Symbol symbol : extent.symbols)
      magnitude *= symbol != 0 ? origin_of(symbol).magnitude : 1;
    return magnitude;
  }

  /// An extent as a symbolic part, which is 0 for a number, plus a number.
  [[gnu::noinline]] std::pair<Extent, std::int64_t> split_offset(const Extent& extent) const {
    if (extent.is_number()) return {Extent{0}, extent.factor};
    const Origin* const origin = origin_of(extent, Operation::offset);
    return origin != nullptr ? std::pair(origin->first, origin->second.factor)
                             : std::pair(extent, std::int64_t{0});
  }

  /// Whether `a` is 0 in every run in which `b` is.
  bool vanishes_with(const Extent& a, const Extent& b) const {
    const auto zeroes_a = [&](Extent::Symbol cause) {
      return cause == 0 || (cause & Extent::not_zero) != 0 ||
             std::ranges::any_of(
                 a.symbols, [&](Extent::Symbol own) { return own != 0 && covers({1, {own}}, {1, {cause}}); });
    };
    return b.is_known() && (a.is(0) || std::ranges::all_of(b.symbols, zeroes_a));
  }

  std::vector<Origin> origins_;
  std::map<std::array<std::uint64_t, 7>, Extent> derived_;
};

}  // namespace tyke::detail
