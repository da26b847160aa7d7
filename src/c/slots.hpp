#pragma once

// Fills the slots of ONNX Runtime's table of functions from C++ lambdas.

#include <onnxruntime_c_api.h>

#include <cstddef>
#include <exception>
#include <new>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>

#include "tyke/core/message.hpp"

struct OrtStatus {
  OrtErrorCode code;
  std::string message;
};

namespace tyke::c {

/// Never null: without memory it gives a static status, which `ReleaseStatus` leaves alone.
OrtStatus* new_status(OrtErrorCode code, std::string_view message) noexcept;

/// Null for success.
OrtStatus* to_ort(const Status& status) noexcept;
inline OrtStatus* to_ort(OrtStatus* status) noexcept { return status; }

void add_environment(OrtApi& api);
void add_memory(OrtApi& api);
void add_options(OrtApi& api);
void add_sessions(OrtApi& api);
void add_bindings(OrtApi& api);
void add_types(OrtApi& api);
void add_values(OrtApi& api);
void add_strings(OrtApi& api);

/// A lambda takes a pointer that must not be null as a reference, and such a C string as a `string_view`.
template <class Parameter>
concept Required = std::is_reference_v<Parameter> || std::is_same_v<Parameter, std::string_view>;

template <class Parameter, class Argument>
bool is_missing(Argument argument) {
  if constexpr (Required<Parameter>) return argument == nullptr;
  return false;
}

template <class Parameter, class Argument>
Parameter passed(Argument argument) {
  if constexpr (std::is_reference_v<Parameter>) {
    return *argument;
  } else {
    return argument;
  }
}

template <class Lambda, class Returned, class... Parameters, class... Arguments>
auto call(Returned (Lambda::*)(Parameters...) const, Arguments... arguments) noexcept {
  if constexpr (std::is_same_v<Returned, Status> || std::is_same_v<Returned, OrtStatus*>) {
    if ((is_missing<Parameters>(arguments) || ...))
      return new_status(ORT_INVALID_ARGUMENT, "a required argument is null");
    try {
      return to_ort(Lambda()(passed<Parameters>(arguments)...));
    } catch (const std::exception&) {  // only the standard containers throw
      return new_status(ORT_FAIL, "out of memory");
    }
  } else {
    return (is_missing<Parameters>(arguments) || ...) ? Returned()
                                                      : Lambda()(passed<Parameters>(arguments)...);
  }
}

/// Where the slot returns a status, the lambda returns tyke's or ONNX Runtime's.
template <class Slot, class Lambda>
void fill(Slot& slot, Lambda /*lambda*/) {
  slot = []<class Returned, class... Arguments>(Returned (*)(Arguments...)) {
    return +[](Arguments... arguments) noexcept -> Returned {
      return call(&Lambda::operator(), arguments...);
    };
  }(slot);
}

/// Makes these slots succeed and do nothing. They are hints, or have nothing to do on the CPU.
template <class... Slots>
void accept(Slots&... slots) {
  ((slots = [](auto...) noexcept -> OrtStatus* { return nullptr; }), ...);
}

template <class... Objects>
void fill_releases(void (*&... slots)(Objects*)) {
  (fill(slots, [](Objects* object) { delete object; }), ...);
}

/// An array and its length, of which the pointer may be null only if that is 0.
template <class T>
Result<std::span<T>> list_of(T* first, std::size_t count) {
  if (first == nullptr && count != 0) return fail(Code::bad_argument, "a list of {} items is null", count);
  return std::span<T>(first, count);
}

/// Sets an output argument, as the last step of a function.
template <class Out, class T>
Status give(Out& out, T value) {
  out = static_cast<Out>(value);
  return {};
}

}  // namespace tyke::c
