#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

namespace tyke::detail {

/// An integer as a pass knows it: a number times a few symbols, each of which is some extent. Or nothing
/// known.
struct Extent {
  using Symbol = std::uint32_t;
  static constexpr std::int64_t unknown = INT64_MIN;

  std::int64_t factor = unknown;
  std::array<Symbol, 4> symbols{};  ///< In falling order, with 0 for none.

  bool is_known() const { return factor != unknown; }
  bool is_number() const { return is_known() && symbols[0] == 0; }
  bool is(std::int64_t number) const { return is_number() && factor == number; }

  /// Whether they are equal in every run.
  [[gnu::noinline]] bool equals(const Extent& other) const {
    return is_known() && factor == other.factor && symbols == other.symbols;
  }

  [[gnu::cold]] Extent times(const Extent& other) const {
    Extent product = *this;
    if (!is_known() || !other.is_known() || __builtin_mul_overflow(factor, other.factor, &product.factor))
      return {};
    for (Symbol symbol : other.symbols) {
      for (Symbol& slot : product.symbols) {
        if (symbol > slot) std::swap(symbol, slot);
      }
      if (symbol != 0) return {};
    }
    return product.factor == 0 ? Extent{0} : product;
  }

  /// Unknown unless it divides exactly.
  [[gnu::cold]] Extent over(const Extent& divisor) const {
    if (!is_known() || divisor.factor <= 0 || factor % divisor.factor != 0) return {};
    Extent quotient{factor / divisor.factor};
    std::size_t kept = 0;
    std::size_t cancelled = 0;
    for (const Symbol symbol : symbols) {
      if (symbol != 0 && symbol == divisor.symbols[cancelled]) {
        ++cancelled;
      } else {
        quotient.symbols[kept++] = symbol;
      }
    }
    return cancelled == symbols.size() || divisor.symbols[cancelled] == 0 ? quotient : Extent{};
  }
};

/// Makes symbols, and remembers where they came from.
class Symbols {
 public:
  /// `name` is the one that an input declares for the axis. Two axes of one name still get two symbols, since
  /// models often use a name loosely.
  [[gnu::cold]] Extent fresh(std::string_view name = {}) { return add({.name = name}); }

  /// The extent that broadcasting gives.
  [[gnu::cold]] Extent broadcast(const Extent& a, const Extent& b) {
    if (b.is(1) || (a.is_number() && !a.is(1)) || covers(a, b)) return a;
    if (a.is(1) || b.is_number() || covers(b, a)) return b;
    return add({a, b, name_of(a) == name_of(b) ? name_of(a) : std::string_view()});
  }

  /// Whether `whole` is `part`, or was broadcast from it.
  [[gnu::cold]] bool covers(const Extent& whole, const Extent& part, int depth = 5) const {
    if (whole.equals(part)) return true;
    const Origin* const origin = origin_of(whole);
    return depth > 0 && origin != nullptr &&
           (covers(origin->first, part, depth - 1) || covers(origin->second, part, depth - 1));
  }

  /// Whether the model's inputs give the two different names.
  bool named_apart(const Extent& a, const Extent& b) const {
    return !name_of(a).empty() && !name_of(b).empty() && name_of(a) != name_of(b);
  }
  bool named_alike(const Extent& a, const Extent& b) const {
    return !name_of(a).empty() && name_of(a) == name_of(b);
  }

 private:
  struct Origin {
    Extent first{};
    Extent second{};
    std::string_view name{};
  };

  [[gnu::noinline]] Extent add(const Origin& origin) {
    origins_.push_back(origin);
    return {1, {static_cast<Extent::Symbol>(origins_.size())}};
  }

  const Origin* origin_of(const Extent& extent) const {
    const bool bare = extent.factor == 1 && extent.symbols[0] != 0 && extent.symbols[1] == 0;
    return bare ? &origins_[extent.symbols[0] - 1] : nullptr;
  }

  [[gnu::noinline]] std::string_view name_of(const Extent& extent) const {
    const Origin* const origin = origin_of(extent);
    return origin != nullptr ? origin->name : std::string_view();
  }

  std::vector<Origin> origins_;
};

}  // namespace tyke::detail
