#pragma once

// Calls the members of an operator's struct, binding their parameters by type.

#include <cstddef>
#include <new>
#include <type_traits>
#include <utility>

#include "tyke/core/kernel.hpp"
#include "tyke/types/list.hpp"

namespace tyke::detail {

struct Nothing {};

template <class Op>
struct DriverOf {
  using type = Op;
};
template <class Op>
  requires requires { typename Op::Kernel; }
struct DriverOf<Op> {
  using type = typename Op::Kernel;
};

template <class Driver>
struct StateOf {
  using type = Nothing;
};
template <class Driver>
  requires requires { typename Driver::State; }
struct StateOf<Driver> {
  using type = typename Driver::State;
};

template <class Driver>
struct PlanOf {
  using type = Nothing;
};
template <class Driver>
  requires requires { typename Driver::Plan; }
struct PlanOf<Driver> {
  using type = typename Driver::Plan;
};

/// A member of `Driver` with one of these names makes that name ambiguous here, template or not.
struct PhaseNames {
  int prepare;
  int run;
};
template <class Driver>
struct PhaseProbe : Driver, PhaseNames {};

template <class Function>
struct Signature;
template <class Returned, class... Parameters, bool no_throw>
struct Signature<Returned (*)(Parameters...) noexcept(no_throw)> {
  using Result = Returned;
  using Arguments = List<std::remove_cvref_t<Parameters>...>;
};
template <class Returned, class Owner, class... Parameters, bool no_throw>
struct Signature<Returned (Owner::*)(Parameters...) const noexcept(no_throw)> : Signature<Returned (*)(Parameters...)> {};

enum class Side : std::uint8_t { neither, input, output };
template <class Parameter>
inline constexpr Side side_of = Side::neither;
template <class T>
inline constexpr Side side_of<In<T>> = Side::input;
template <class T>
inline constexpr Side side_of<Out<T>> = Side::output;

/// How many earlier parameters are on the same side as this one.
template <class... Parameters>
constexpr std::size_t position_on_side(std::size_t parameter) {
  constexpr Side sides[] = {side_of<Parameters>...};
  std::size_t position = 0;
  for (std::size_t i = 0; i < parameter; ++i) position += sides[i] == sides[parameter] ? 1U : 0U;
  return position;
}

/// An operator with its attributes read, and what `prepare` made for it.
template <class Op>
struct Instance {
  using Driver = typename DriverOf<Op>::type;
  using State = typename StateOf<Driver>::type;
  using Plan = typename PlanOf<Driver>::type;
  static_assert(std::is_trivially_destructible_v<Plan>, "a Plan is never destroyed");

  static constexpr bool has_prepare = !requires { &PhaseProbe<Driver>::prepare; };
  static constexpr bool has_plan = requires { &Driver::plan; };
  static constexpr bool has_run = !requires { &PhaseProbe<Driver>::run; };
  static constexpr bool generic_prepare = has_prepare && !requires { &Driver::prepare; };
  static constexpr bool generic_run = has_run && !requires { &Driver::run; };

  Driver driver;
  [[no_unique_address]] State state{};

  static Driver read(AttributeReader& attributes) {
    if constexpr (requires(Driver any) { any.attributes(attributes); }) {
      Driver made{};
      made.attributes(attributes);
      return made;
    } else if constexpr (requires(Op any) { any.attributes(attributes); }) {
      Op op{};
      op.attributes(attributes);
      return Driver{op};
    } else {
      return Driver{};
    }
  }

  static void construct(void* memory, AttributeReader& attributes) { new (memory) Instance{read(attributes)}; }
  static void destroy(void* instance) { static_cast<Instance*>(instance)->~Instance(); }

  template <class T>
  static Status prepare(void* instance, const Preparation& node) {
    Preparer preparer(node);
    auto& self = *static_cast<Instance*>(instance);
    if constexpr (generic_prepare) {
      return invoke<&Driver::template prepare<T>>(self, preparer, nullptr, nullptr);
    } else {
      return invoke<&Driver::prepare>(self, preparer, nullptr, nullptr);
    }
  }

  static Status plan(const void* instance, void* memory, Call& call) {
    Planner planner(call);
    if constexpr (!std::is_same_v<Plan, Nothing>) new (memory) Plan;
    return invoke<&Driver::plan>(*static_cast<const Instance*>(instance), planner, memory, &call);
  }

  template <class T>
  static Status run(const void* instance, void* memory, Call& call) {
    Context context(call);
    const auto& self = *static_cast<const Instance*>(instance);
    if constexpr (generic_run) {
      return invoke<&Driver::template run<T>>(self, context, memory, &call);
    } else {
      return invoke<&Driver::run>(self, context, memory, &call);
    }
  }

 private:
  template <class Parameter, std::size_t position, class Self, class Phase>
  static decltype(auto) argument(Self& self, Phase& phase, void* memory, const Call* call) {
    if constexpr (side_of<Parameter> == Side::input) {
      return Parameter(call->input(position));
    } else if constexpr (side_of<Parameter> == Side::output) {
      return Parameter(call->output(position));
    } else if constexpr (std::is_same_v<Parameter, Phase>) {
      return (phase);
    } else if constexpr (std::is_same_v<Parameter, State>) {
      return (self.state);
    } else {
      static_assert(std::is_same_v<Parameter, Plan>, "a parameter must be the phase's context, State, Plan, In or Out");
      return *static_cast<Plan*>(memory);
    }
  }

  template <auto member, class Self, class Phase, class... Parameters, std::size_t... i>
  static auto apply(Self& self, Phase& phase, void* memory, const Call* call, List<Parameters...> /*types*/,
                    std::index_sequence<i...> /*positions*/) {
    if constexpr (std::is_member_function_pointer_v<decltype(member)>) {
      return (self.driver.*member)(argument<Parameters, position_on_side<Parameters...>(i)>(self, phase, memory, call)...);
    } else {
      return member(argument<Parameters, position_on_side<Parameters...>(i)>(self, phase, memory, call)...);
    }
  }

  template <class... Parameters>
  static constexpr std::index_sequence_for<Parameters...> positions(List<Parameters...> /*types*/) {
    return {};
  }

  template <auto member, class Self, class Phase>
  static Status invoke(Self& self, Phase& phase, void* memory, const Call* call) {
    constexpr typename Signature<decltype(member)>::Arguments types;
    if constexpr (std::is_void_v<typename Signature<decltype(member)>::Result>) {
      apply<member>(self, phase, memory, call, types, positions(types));
      return {};
    } else {
      return apply<member>(self, phase, memory, call, types, positions(types));
    }
  }
};

}  // namespace tyke::detail
