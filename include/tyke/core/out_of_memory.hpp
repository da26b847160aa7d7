#pragma once

#include <new>
#include <stdexcept>

#include "tyke/core/message.hpp"

namespace tyke::detail {

/// Turns running out of memory in protobuf or a standard container into a `Status`.
template <class Work>
auto catching_out_of_memory(const Work& work) -> decltype(work()) {
#ifdef __cpp_exceptions
  try {
    return work();
  } catch (const std::bad_alloc&) {
    return fail(Code::run_failed, "out of memory");
  } catch (const std::length_error&) {
    return fail(Code::run_failed, "out of memory");
  }
#else
  return work();
#endif
}

}  // namespace tyke::detail
