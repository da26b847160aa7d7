#pragma once

#include <concepts>
#include <type_traits>

namespace tyke {

template <class Signature>
class FunctionRef;

/// A reference to a callable, which must outlive it. Passing one needs neither heap nor template.
template <class Return, class... Arguments>
class FunctionRef<Return(Arguments...)> {
 public:
  template <std::invocable<Arguments...> Callable>
    requires(!std::same_as<Callable, FunctionRef>)
  FunctionRef(const Callable& callable)
      : callable_(&callable), call_([](const void* target, Arguments... arguments) -> Return {
          return (*static_cast<const Callable*>(target))(static_cast<Arguments>(arguments)...);
        }) {}

  Return operator()(Arguments... arguments) const {
    return call_(callable_, static_cast<Arguments>(arguments)...);
  }

 private:
  const void* callable_;
  Return (*call_)(const void*, Arguments...);
};

}  // namespace tyke
