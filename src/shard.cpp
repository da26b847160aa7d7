// Compiles the selected kernels of each family for which TYKE_SHARD_<family> is defined.

#include "tyke/registry/select/macros.hpp"

#include "shard.hpp"

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name
#define TYKE_DETAIL_EXPORT_FAMILY(family)                                    \
  tyke::detail::Shard tyke::detail::family##_shard() {                       \
    const auto table = families::family<Chosen<macro_selection>>::entries(); \
    return {table.data(), table.size()};                                     \
  }

// A family with no selected operator parses no header, and so takes no time.
#define TYKE_DETAIL_EXPORT_NOTHING(family) \
  tyke::detail::Shard tyke::detail::family##_shard() { return {}; }
// NOLINTEND(bugprone-macro-parentheses)

#include "tyke/registry/generated/families/shard.inc"
