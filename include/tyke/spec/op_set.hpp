#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iterator>

#include "tyke/spec/operator_names.hpp"
#include "tyke/spec/table.hpp"

namespace tyke::detail {

/// A set of operators. One name, or a list of them in braces, converts to it.
class OpSet {
 public:
  constexpr OpSet() = default;
  constexpr OpSet(OpName op) { words_[word(op)] = bit(op); }
  constexpr OpSet(std::initializer_list<OpName> ops) {
    for (const OpName op : ops) words_[word(op)] |= bit(op);
  }

  constexpr bool contains(OpName op) const { return (words_[word(op)] & bit(op)) != 0; }
  constexpr bool empty() const { return *this == OpSet(); }
  constexpr OpSet& operator|=(const OpSet& other) {
    for (std::size_t i = 0; i < words_.size(); ++i) words_[i] |= other.words_[i];
    return *this;
  }
  friend constexpr bool operator==(const OpSet&, const OpSet&) = default;

 private:
  static constexpr std::size_t word(OpName op) { return static_cast<std::size_t>(op) / 64; }
  static constexpr std::uint64_t bit(OpName op) {
    return std::uint64_t{1} << static_cast<std::size_t>(op) % 64;
  }

  std::array<std::uint64_t, (std::size(spec::operators) + 63) / 64> words_{};
};

}  // namespace tyke::detail
