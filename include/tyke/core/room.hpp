#pragma once

// The memory limit sees the characters of strings and the items of sequences only after a kernel has made
// them, so a kernel that can make many asks first.

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "tyke/core/context.hpp"
#include "tyke/core/text_bytes.hpp"
#include "tyke/core/value_host.hpp"
#include "tyke/types/isa.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// Fails if `count` objects of `bytes` each would pass the session's memory limit.
[[gnu::noinline]] inline Status check_room(Context& context, std::uint64_t count, std::uint64_t bytes = 1) {
  std::uint64_t total = 0;
  if (__builtin_mul_overflow(count, bytes, &total)) total = UINT64_MAX;
  if (total == 0) return {};
  const Result<ValueHost*> session = context.values();
  return session.ok() ? (*session)->check_room(total) : Status();
}

/// For a kernel that declares `repeats_elements`: any of its outputs may get its inputs' longest string.
[[gnu::noinline]] inline Status check_room_for_repeats(Context& context) {
  std::uint64_t longest = 0;
  for (std::size_t i = 0; i < context.input_count(); ++i) {
    for (const std::string& text : strings_of(context.input(i)))
      longest = std::max<std::uint64_t>(longest, text.size());
  }
  std::uint64_t copies = 0;
  for (std::size_t i = 0; i < context.output_count(); ++i) copies += strings_of(context.output(i)).size();
  return check_room(context, copies, longest);
}

}  // namespace tyke::detail::inline TYKE_ISA
