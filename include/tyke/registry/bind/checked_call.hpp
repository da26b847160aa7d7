#pragma once

// What a direct call checks in place of resolving a graph. It keeps one operator's rows, not the spec table.

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>

#include "tyke/registry/bind/direct_call.hpp"

namespace tyke::detail::inline TYKE_ISA {

struct FormalArgument {
  ElementSet allowed;
  std::uint8_t variable = 0;
  spec::Arity arity = spec::Arity::single;
  spec::Role role = spec::Role::data;
};

template <class Op>
constexpr spec::Schema newest_schema() {
  constexpr auto versions = spec::versions_of(Op::id.domain, Op::id.name);
  static_assert(!versions.empty(), "a direct call takes an operator of the spec table");
  return {&versions.back()};
}

template <class Op, bool outputs>
constexpr auto make_formals() {
  constexpr spec::Schema schema = newest_schema<Op>();
  constexpr auto rows = outputs ? schema.outputs() : schema.inputs();
  std::array<FormalArgument, rows.size()> formals{};
  for (std::size_t i = 0; i != rows.size(); ++i) {
    const spec::Variable variable = schema.variable(rows[i].variable);
    formals[i] = {variable.supported(), rows[i].variable, rows[i].arity, variable.role()};
  }
  return formals;
}

template <class Op, bool outputs>
inline constexpr auto formals_of = make_formals<Op, outputs>();

class ArgumentChecker {
 public:
  explicit ArgumentChecker(ElementSet built) : built_(built) {}

  [[gnu::noinline]] Status check(const char* side, std::span<const FormalArgument> formals,
                                 std::span<const TensorView> given) {
    const bool variadic = !formals.empty() && formals.back().arity >= spec::Arity::variadic;
    if (given.size() > formals.size() && !variadic) {
      return fail(Code::bad_argument, "the operator has at most {} {}s, not {}", formals.size(), side,
                  given.size());
    }
    for (std::size_t i = 0; i < std::max(formals.size(), given.size()); ++i) {
      const FormalArgument& formal = formals[std::min(i, formals.size() - 1)];
      if (i < given.size() && given[i]) {
        TYKE_TRY(check_one(side, i, formal, given[i].type));
        TYKE_TRY(checked_count(given[i].shape, Code::bad_argument).status());
      } else if (formal.arity != spec::Arity::optional &&
                 (i < given.size() || formal.arity != spec::Arity::mixed_variadic)) {
        return fail(Code::bad_argument, "{} {} is missing", side, i);
      }
    }
    return {};
  }

 private:
  Status check_one(const char* side, std::size_t position, const FormalArgument& formal, ElementType type) {
    if (!formal.allowed.contains(type)) {
      return fail(Code::bad_argument, "{} {} is {}, but must be one of {}", side, position, type,
                  formal.allowed);
    }
    ElementType& bound = bound_[formal.variable];
    if (bound != ElementType::undefined && bound != type && formal.arity != spec::Arity::mixed_variadic) {
      return fail(Code::bad_argument, "{} {} is {}, but must be {} like an earlier argument", side, position,
                  type, bound);
    }
    bound = type;
    if (formal.role != spec::Role::data || built_.contains(type)) return {};
    return fail(Code::not_built, "{} {} is {}: add that to the call's template arguments", side, position,
                type);
  }

  ElementSet built_;
  std::array<ElementType, 32> bound_{};
};

/// One call of an operator's newest version, built for these data types.
template <class Op, ElementSet types>
class CheckedCall {
 public:
  static constexpr int version = newest_schema<Op>().since();
  static constexpr KernelTypes kernel_types = detail::kernel_types(
      KernelDefBuilder(Op::id.name).domain(Op::id.domain).since(version).data_types(types).build(),
      dispatch_argument_of<Op>());
  static_assert(!kernel_types.anywhere.empty(), "the operator does not take these element types");
  static constexpr const Kernel& kernel = kernel_of<Op, kernel_types>;

  explicit CheckedCall(const Op& op) : instance_{typename Instance<Op>::Driver{op}} {
    // With no attribute to read, the fields keep their values and are only checked.
    AttributeReader reader({}, version);
    if constexpr (requires { instance_.driver.attributes(reader); }) {
      instance_.driver.attributes(reader);
    } else if constexpr (requires(Op copy) { copy.attributes(reader); }) {
      Op(op).attributes(reader);
    }
    attributes_ = reader.finish();
  }

  Status check(const Call& call) const {
    TYKE_TRY(attributes_);
    ArgumentChecker checker(types);
    TYKE_TRY(checker.check("input", formals_of<Op, false>, call.inputs));
    return checker.check("output", formals_of<Op, true>, call.outputs);
  }

  void* instance() { return &instance_; }

 private:
  Instance<Op> instance_;
  Status attributes_;
};

/// Outside a model, shapes and attributes that an operator refuses are the caller's mistake.
inline Status as_callers_mistake(const Status& status) {
  return status.code() == Code::invalid_model ? Status(Code::bad_argument, status.message()) : status;
}

}  // namespace tyke::detail::inline TYKE_ISA
