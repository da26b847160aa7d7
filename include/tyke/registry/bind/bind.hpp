#pragma once

// Turns an operator's struct and a set of element types into a `Kernel`, instantiating only those types.

#include <array>
#include <cstddef>
#include <type_traits>
#include <utility>

#include "tyke/compute/convert/adapter.hpp"
#include "tyke/registry/bind/cells.hpp"
#include "tyke/registry/bind/invoke.hpp"

namespace tyke::detail::inline TYKE_ISA {

template <class Op>
constexpr Dispatch dispatch_of() {
  using Driver = typename Instance<Op>::Driver;
  if constexpr (requires { Driver::dispatch; }) return Driver::dispatch;
  return Instance<Op>::has_run ? Dispatch::widened : Dispatch::as_stored;
}

template <class Op>
constexpr DispatchOn dispatch_argument_of() {
  using Driver = typename Instance<Op>::Driver;
  if constexpr (requires { Driver::dispatch_on; }) return Driver::dispatch_on;
  return {};
}

/// One of the types that share an instantiation with `type`.
constexpr ElementType representative(Dispatch dispatch, ElementType type) {
  if (dispatch == Dispatch::by_size && type != ElementType::string) {
    for (const ElementType word :
         {ElementType::uint8, ElementType::uint16, ElementType::uint32, ElementType::uint64}) {
      if (bits_of(type) <= bits_of(word)) return word;
    }
  }
  if (!narrow_floats.contains(type) || dispatch == Dispatch::as_stored) return type;
  return dispatch == Dispatch::widened ? ElementType::float32 : ElementType::float16;
}

constexpr ElementSet representatives(Dispatch dispatch, ElementSet types) {
  ElementSet found;
  for (const ElementType type : types) found = found | ElementSet{representative(dispatch, type)};
  return found;
}

constexpr ElementSet represented_by(Dispatch dispatch, ElementType chosen, ElementSet types) {
  ElementSet found;
  for (const ElementType type : types) {
    if (representative(dispatch, type) == chosen) found = found | ElementSet{type};
  }
  return found;
}

constexpr ElementType nth_type(ElementSet types, std::size_t index) {
  auto at = types.begin();
  for (; index != 0; --index) ++at;
  return *at;
}

/// The T of `run<T>` for a representative.
template <Dispatch dispatch, ElementType type>
using DispatchedType =
    std::conditional_t<dispatch == Dispatch::by_size && type != ElementType::string, Bits<bits_of(type) / 8>,
                       std::conditional_t<dispatch == Dispatch::blockwise && type == ElementType::float16,
                                          AnyNarrow, CppType<type>>>;

/// T is void for an operator with no template.
template <class Op, class T>
constexpr Variant make_variant(ElementSet types) {
  using Bound = Instance<Op>;
  Variant variant{types};
  if constexpr (Bound::has_prepare) {
    variant.prepare = &Bound::template prepare<std::conditional_t<Bound::generic_prepare, T, void>>;
  }
  if constexpr (Bound::has_run) {
    using Run = std::conditional_t<Bound::generic_run, T, void>;
    variant.run = &Bound::template run<Run>;
    if constexpr (spec::versions_of(Op::id.domain, Op::id.name).empty()) {
      variant.parameters =
          &parameters_of<typename Signature<decltype(Bound::template run_member<Run>())>::Arguments>;
    }
  }
  return variant;
}

template <class Op, Dispatch dispatch, ElementSet chosen, std::size_t... i>
constexpr std::array<Variant, sizeof...(i)> make_each_variant([[maybe_unused]] ElementSet types,
                                                              std::index_sequence<i...> /*all*/) {
  return {make_variant<Op, DispatchedType<dispatch, nth_type(chosen, i)>>(
      represented_by(dispatch, nth_type(chosen, i), types))...};
}

template <class Op, ElementSet types>
constexpr auto make_variants() {
  if constexpr (Instance<Op>::generic_run || Instance<Op>::generic_prepare) {
    constexpr ElementSet chosen = representatives(dispatch_of<Op>(), types);
    return make_each_variant<Op, dispatch_of<Op>(), chosen>(types, std::make_index_sequence<chosen.size()>());
  } else {
    return std::array{make_variant<Op, void>(ElementSet::all() | ElementSet{ElementType::undefined})};
  }
}

template <class Op, ElementSet types>
inline constexpr auto variants_of = make_variants<Op, types>();

/// The types that a kernel meets.
struct KernelTypes {
  ElementSet dispatched;  ///< On the argument that chooses T.
  ElementSet anywhere;
};

template <class Op, KernelTypes types>
constexpr Kernel make_kernel() {
  using Bound = Instance<Op>;
  static_assert(alignof(Bound) <= buffer_alignment && alignof(typename Bound::Plan) <= buffer_alignment);
  Kernel kernel;
  kernel.instance_bytes = sizeof(Bound);
  kernel.plan_bytes = std::is_same_v<typename Bound::Plan, Nothing> ? 0 : sizeof(typename Bound::Plan);
  kernel.construct = &Bound::construct;
  if constexpr (!std::is_trivially_destructible_v<Bound>) kernel.destroy = &Bound::destroy;
  if constexpr (Bound::has_plan) kernel.plan = &Bound::plan;
  if constexpr (dispatch_of<Op>() == Dispatch::widened && !(types.anywhere & narrow_floats).empty()) {
    kernel.adapter = &run_widened;
    kernel.adapted = narrow_floats;
  } else if constexpr (dispatch_of<Op>() == Dispatch::by_size && !(types.anywhere & packed_types).empty()) {
    kernel.adapter = &run_unpacked;
    kernel.adapted = packed_types;
  }
  kernel.dispatch_on = dispatch_argument_of<Op>();
  kernel.variants = variants_of<Op, types.dispatched>;
  return kernel;
}

template <class Op, KernelTypes types>
inline constexpr Kernel kernel_of = make_kernel<Op, types>();

/// What a definition asks of its kernel, over all the versions that it covers.
constexpr KernelTypes kernel_types(const KernelDef& def, DispatchOn on) {
  const auto versions = spec::versions_of(def.domain(), def.name());
  if (versions.empty()) return {custom_types(def), custom_types(def)};
  KernelTypes types;
  for (const spec::SchemaRow& row : versions) {
    const spec::Schema schema{&row};
    if (!covers(def, schema)) continue;
    for (std::size_t i = 0; i < schema.variable_count(); ++i) {
      types.anywhere = types.anywhere | covered_types(def, schema.variable(i));
    }
    if (spec::Schema::reaches(on.is_output ? schema.outputs() : schema.inputs(), on.index)) {
      const spec::ArgumentRow* const argument =
          on.is_output ? schema.output(on.index) : schema.input(on.index);
      types.dispatched = types.dispatched | covered_types(def, schema.variable(argument->variable));
    }
  }
  return types;
}

}  // namespace tyke::detail::inline TYKE_ISA
