#pragma once

// A selection of kernels as a type: `Registry<Use<ops::Add, float, int64>, Use<ops::Relu, List<float>>>`.

#include <algorithm>
#include <array>
#include <cstddef>
#include <type_traits>

#include "tyke/registry/bind/bind.hpp"
#include "tyke/registry/bind/kernel_entry.hpp"

namespace tyke {

/// Builds an operator for all its versions. `Types` is either element types, which then hold for every data
/// variable, or one `List` of them for the same, or a `List` for each type variable in the spec's order.
template <class Op, class... Types>
struct Use;

/// Builds an operator's struct for exactly this definition, which must be constexpr.
template <const KernelDef& def, class Op>
struct Define;

namespace ops {
/// Argument-dependent look-up finds this only for tyke's own operators.
void detail_is_built_in(const void* op);
}  // namespace ops

namespace detail::inline TYKE_ISA {

/// A set of element types as a type.
template <std::uint32_t bits>
struct TypeSet;

/// A place in a registry that holds nothing.
struct Unused;

template <class T>
inline constexpr ElementSet types_in = element_set_of(List<T>());
template <class... Types>
inline constexpr ElementSet types_in<List<Types...>> = element_set_of(List<Types...>());
template <std::uint32_t bits>
inline constexpr ElementSet types_in<TypeSet<bits>> = ElementSet::from_bits(bits);

template <class T>
inline constexpr bool is_list = false;
template <class... Types>
inline constexpr bool is_list<List<Types...>> = true;

template <class Op, class... Types>
constexpr KernelDef make_def() {
  constexpr auto versions = spec::versions_of(Op::id.domain, Op::id.name);
  KernelDefBuilder builder(Op::id.name);
  builder.domain(Op::id.domain).since(versions.empty() ? 1 : versions.front().since);
  builder.data_types((ElementSet() | ... | types_in<Types>));
  if constexpr (sizeof...(Types) > 1 && (is_list<Types> && ...)) {
    static_assert(!versions.empty() && sizeof...(Types) <= versions.back().variables.count,
                  "more lists than the operator has type variables");
    std::size_t index = 0;
    (builder.type_constraint(spec::Schema{&versions.back()}.variable(index++).name(), types_in<Types>), ...);
  }
  if constexpr (requires { Instance<Op>::Driver::in_place; }) {
    for (std::size_t input = 0; Instance<Op>::Driver::in_place && input < 32; ++input)
      builder.in_place(input);
  }
  if constexpr (requires { Op::in_place_input; }) builder.in_place(Op::in_place_input);
  if constexpr (requires { Op::deterministic; }) builder.deterministic(Op::deterministic);
  return builder.build();
}

template <class Op, class... Types>
inline constexpr KernelDef def_of = make_def<Op, Types...>();

/// What one item of a registry defines. Only `entry` instantiates code.
template <class Item>
struct Definition {
  static_assert(std::is_same_v<Item, Unused>, "a Registry holds only Use<...> and Define<...>");
  static constexpr bool used = false;
};

template <const KernelDef& definition, class Op>
struct Definition<Define<definition, Op>> {
  static_assert(definition.fault().empty(),
                "a kernel definition needs a name, a version and few constraints");
  static constexpr const KernelDef& def = definition;
  static constexpr KernelTypes types = kernel_types(def, dispatch_argument_of<Op>());
  static constexpr bool lacks_feature = requires { Op::missing_feature; };
  static constexpr bool used = !types.anywhere.empty();

  static constexpr KernelEntry entry() {
    if constexpr (lacks_feature) {
      return {def, nullptr, false, Op::missing_feature};
    } else {
      return {def, &kernel_of<Op, types>, !requires(const Op* op) { detail_is_built_in(op); }};
    }
  }

  static constexpr bool has(const OpId& id, ElementType type) {
    return !lacks_feature && def.name() == id.name && def.domain() == spec::canonical_domain(id.domain) &&
           (types.dispatched.empty() ? types.anywhere : types.dispatched).contains(type);
  }
};

template <class Op, class... Types>
struct Definition<Use<Op, Types...>> : Definition<Define<def_of<Op, Types...>, Op>> {};

/// Compares only definitions of one name: all pairs would pass a compiler's limit of constexpr steps.
template <std::size_t N>
constexpr bool any_conflict(std::array<const KernelDef*, N> defs) {
  std::sort(defs.begin(), defs.end(),
            [](const KernelDef* a, const KernelDef* b) { return a->name() < b->name(); });
  for (std::size_t i = 0; i < N; ++i) {
    for (std::size_t j = i + 1; j < N && defs[j]->name() == defs[i]->name(); ++j) {
      if (conflict(*defs[i], *defs[j])) return true;
    }
  }
  return false;
}

template <class Item>
constexpr void append_def(const KernelDef**& next) {
  if constexpr (Definition<Item>::used) *next++ = &Definition<Item>::def;
}

template <class Item>
constexpr void append_entry(KernelEntry*& next) {
  if constexpr (Definition<Item>::used) *next++ = Definition<Item>::entry();
}

template <class Item>
constexpr bool item_has(const OpId& id, ElementType type) {
  if constexpr (Definition<Item>::used) return Definition<Item>::has(id, type);
  return false;
}

template <class... Items>
inline constexpr std::size_t used_count = std::size_t{0} + (0U + ... + unsigned{Definition<Items>::used});

template <class... Items>
constexpr bool conflict_free() {
  std::array<const KernelDef*, used_count<Items...>> defs{};
  [[maybe_unused]] const KernelDef** next = defs.data();
  (append_def<Items>(next), ...);
  return !any_conflict(defs);
}

template <class... Items>
constexpr auto make_entries() {
  std::array<KernelEntry, used_count<Items...>> entries{};
  [[maybe_unused]] KernelEntry* next = entries.data();
  (append_entry<Items>(next), ...);
  return entries;
}

}  // namespace detail::inline TYKE_ISA

inline namespace TYKE_ISA {

/// Kernels chosen at compile time. It converts to the `KernelRegistry` that a session takes; until then,
/// and for every cell that it lacks, no kernel is instantiated.
template <class... Items>
struct Registry {
  static_assert(detail::conflict_free<Items...>(),
                "two kernel definitions conflict: same operator, version and types");

  /// Whether the operator is built for data of type T.
  template <class Op, class T>
  static constexpr bool has = (detail::item_has<Items>(Op::id, element_type_of<T>) || ...);

  static std::span<const detail::KernelEntry> entries() {
    static constexpr auto table = detail::make_entries<Items...>();
    return table;
  }
};

}  // namespace TYKE_ISA

namespace detail::inline TYKE_ISA {

template <class... Registries>
struct Joined {
  using type = Registry<>;
};
template <class Only>
struct Joined<Only> {
  using type = Only;
};
template <class... First, class... Second, class... Rest>
struct Joined<Registry<First...>, Registry<Second...>, Rest...>
    : Joined<Registry<First..., Second...>, Rest...> {};

}  // namespace detail::inline TYKE_ISA

/// The registry with the items of all these.
template <class... Registries>
using Join = typename detail::Joined<Registries...>::type;

}  // namespace tyke
