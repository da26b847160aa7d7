#pragma once

#include <cstddef>

#include "tyke/core/context.hpp"
#include "tyke/types/isa.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// Fails if `count` objects of `bytes` each would pass the caller's memory limit. Call it before filling the
/// heap with what the limit cannot see: the characters of strings, and the items of sequences.
[[gnu::noinline]] inline Status check_room(Context& context, std::size_t count, std::size_t bytes = 1) {
  constexpr std::size_t negligible = std::size_t{1} << 20;
  std::size_t total = 0;
  if (__builtin_mul_overflow(count, bytes, &total)) {
    return fail(Code::run_failed, "out of memory: cannot hold {} objects of {} bytes", count, bytes);
  }
  if (total <= negligible) return {};
  const auto scope = context.scratch_scope();
  return context.scratch<std::byte>(total).status();
}

}  // namespace tyke::detail::inline TYKE_ISA
