#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iterator>

#include "tyke/spec/operator_names.hpp"
#include "tyke/spec/table.hpp"
#include "tyke/types/profile.hpp"

namespace tyke {

/// An operator as selections spell it: `OpName::Add`, `OpName::com_microsoft_Attention`.
using OpName = detail::OpName;

/// Which of tyke's operators to build, each with the types of its data. A template argument for `Select`:
/// `Selection(Profile::full).without({ElementType::complex64}).without(OpName::Det)`.
class Selection {
 public:
  static constexpr std::size_t operator_count = std::size(detail::spec::operators);

  /// No operator.
  constexpr Selection() = default;

  /// Every operator, on these types.
  constexpr explicit Selection(ElementSet types) { detail_types.fill((types | selected).bits); }
  constexpr explicit Selection(Profile profile) : Selection(tyke::types_of(profile)) {}

  /// Adds an operator, or more types to it.
  [[nodiscard]] constexpr Selection with(OpName op, ElementSet types) const {
    return set(op, at(op) | types | selected);
  }

  [[nodiscard]] constexpr Selection without(OpName op) const { return set(op, {}); }
  [[nodiscard]] constexpr Selection without(OpName op, ElementSet types) const {
    return set(op, at(op) - types);
  }
  [[nodiscard]] constexpr Selection without(ElementSet types) const {
    Selection rest = *this;
    for (std::uint32_t& kept : rest.detail_types) kept &= ~types.bits;
    return rest;
  }

  /// Drops all other operators.
  [[nodiscard]] constexpr Selection only(std::initializer_list<OpName> ops) const {
    Selection rest;
    for (const OpName op : ops) rest.detail_types[static_cast<std::size_t>(op)] = at(op).bits;
    return rest;
  }

  constexpr bool has(OpName op) const { return !at(op).empty(); }
  constexpr ElementSet types_of(OpName op) const { return at(op) - selected; }

  friend constexpr bool operator==(const Selection&, const Selection&) = default;

  /// Not for hosts: C++ requires that the members of a template argument be public.
  std::array<std::uint32_t, operator_count> detail_types{};

 private:
  /// Marks an operator as chosen even with no type, as And is, whose bools are conditions.
  static constexpr ElementSet selected{ElementType::undefined};

  constexpr ElementSet at(OpName op) const {
    return ElementSet::from_bits(detail_types[static_cast<std::size_t>(op)]);
  }
  constexpr Selection set(OpName op, ElementSet types) const {
    Selection changed = *this;
    changed.detail_types[static_cast<std::size_t>(op)] = types.bits;
    return changed;
  }
};

}  // namespace tyke
