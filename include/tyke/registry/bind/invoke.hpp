#pragma once

// Calls the members of an operator's struct, binding their parameters by type.

#include <cstddef>
#include <new>
#include <type_traits>
#include <utility>

#include "tyke/core/kernel.hpp"
#include "tyke/core/text_meter.hpp"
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
template <class Returned, class... Formals, bool no_throw>
struct Signature<Returned (*)(Formals...) noexcept(no_throw)> {
  using Result = Returned;
  using Arguments = List<std::remove_cvref_t<Formals>...>;
};
template <class Returned, class Owner, class... Formals, bool no_throw>
struct Signature<Returned (Owner::*)(Formals...) const noexcept(no_throw)>
    : Signature<Returned (*)(Formals...)> {};

enum class Side : std::uint8_t { neither, input, output };
template <class Formal>
inline constexpr Side side_of = Side::neither;
template <class T>
inline constexpr Side side_of<In<T>> = Side::input;
template <class T>
inline constexpr Side side_of<Out<T>> = Side::output;

/// How many earlier parameters are on the same side as this one.
template <class... Formals>
constexpr std::size_t position_on_side(std::size_t parameter) {
  constexpr Side sides[] = {side_of<Formals>...};
  std::size_t position = 0;
  for (std::size_t i = 0; i < parameter; ++i) position += sides[i] == sides[parameter] ? 1U : 0U;
  return position;
}

template <template <class> class Operand, class T>
constexpr Parameter describe_parameter(const Operand<T>* /*type*/) {
  return {side_of<Operand<T>> == Side::output, !std::is_void_v<T>, element_type_of<T>};
}

template <class... Types>
constexpr Parameters describe_parameters(List<Types...> /*types*/) {
  Parameters all;
  const auto add = [&all]<class Type>(const Type* type) {
    if constexpr (side_of<Type> != Side::neither) all.push_back(describe_parameter(type));
  };
  (add(static_cast<const Types*>(nullptr)), ...);
  return all;
}

template <class Types>
inline constexpr Parameters parameters_of = describe_parameters(Types());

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

  static void construct(void* memory, AttributeReader& attributes) {
    new (memory) Instance{read(attributes)};
  }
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
  static constexpr auto run_member() {
    if constexpr (generic_run) {
      return &Driver::template run<T>;
    } else {
      return &Driver::run;
    }
  }

  template <class T>
  static Status run(const void* instance, void* memory, Call& call) {
    Context context(call);
    const Instance& self = *static_cast<const Instance*>(instance);
    if constexpr (std::is_same_v<T, std::string>) {
      call.executor = nullptr;  // a failed allocation can be caught only on the caller's thread
      if constexpr (requires { Driver::repeats_elements; }) TYKE_TRY(check_room_for_repeats(context));
      TextMeter meter(context);
      TYKE_TRY(invoke<run_member<T>()>(self, context, memory, &call));
      return meter.status();
    } else {
      return invoke<run_member<T>()>(self, context, memory, &call);
    }
  }

 private:
  template <class Formal, std::size_t position, class Self, class Phase>
  static decltype(auto) argument(Self& self, Phase& phase, void* memory, const Call* call) {
    if constexpr (side_of<Formal> == Side::input) {
      return Formal(call->input(position));
    } else if constexpr (side_of<Formal> == Side::output) {
      return Formal(call->output(position));
    } else if constexpr (std::is_same_v<Formal, Phase>) {
      return (phase);
    } else if constexpr (std::is_same_v<Formal, State>) {
      return (self.state);
    } else {
      static_assert(std::is_same_v<Formal, Plan>,
                    "a parameter must be the phase's context, State, Plan, In or Out");
      return *static_cast<Plan*>(memory);
    }
  }

  template <auto member, class Self, class Phase, class... Formals, std::size_t... i>
  static auto apply(Self& self, Phase& phase, void* memory, const Call* call, List<Formals...> /*types*/,
                    std::index_sequence<i...> /*positions*/) {
    if constexpr (std::is_member_function_pointer_v<decltype(member)>) {
      return (self.driver.*
              member)(argument<Formals, position_on_side<Formals...>(i)>(self, phase, memory, call)...);
    } else {
      return member(argument<Formals, position_on_side<Formals...>(i)>(self, phase, memory, call)...);
    }
  }

  template <class... Formals>
  static constexpr std::index_sequence_for<Formals...> positions(List<Formals...> /*types*/) {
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
