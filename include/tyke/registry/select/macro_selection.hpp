#pragma once

// The selection that this unit's macros spell. A misspelt name is an undeclared one, which compilers quote.

#include "tyke/registry/select/build_settings.hpp"
#include "tyke/registry/select/macros.hpp"
#include "tyke/registry/selection.hpp"
#include "tyke/types/elements.hpp"
#include "tyke/types/isa.hpp"

#if defined(TYKE_PROFILE)
#define TYKE_DETAIL_PROFILE TYKE_PROFILE
#else
#define TYKE_DETAIL_PROFILE balanced
#endif

namespace tyke::detail {

// These have internal linkage, so that units with different macros can share a program.

static constexpr Selection macro_selection = [] {
  using enum OpName;
  Selection selection(Profile::TYKE_DETAIL_PROFILE);
#if defined(TYKE_CONFIG)
#define TYKE_DETAIL_ADD_OPERATOR(op, ...) selection = selection.with(op, element_set_of(List<__VA_ARGS__>()));
  selection = {};
  TYKE_CONFIG_KERNELS(TYKE_DETAIL_ADD_OPERATOR)
#endif
#if defined(TYKE_TYPES)
  selection = Selection(element_set_of(List<TYKE_TYPES>()));
#endif
#if defined(TYKE_OPS)
  selection = selection.only({TYKE_OPS});
#endif
#if defined(TYKE_DETAIL_TARGET_OPS)  // those that gain from one target of a build that dispatches
  selection = selection.only({TYKE_DETAIL_TARGET_OPS});
#elif defined(TYKE_DETAIL_TARGET_SKIPS)  // or those that do not
  for (const OpName op : {TYKE_DETAIL_TARGET_SKIPS}) selection = selection.without(op);
#endif
  return selection;
}();

static constexpr BuildSettings macro_settings{
    .profile = TYKE_DETAIL_QUOTE(TYKE_DETAIL_PROFILE),
#if defined(TYKE_OPS)
    .ops = TYKE_DETAIL_QUOTE(TYKE_OPS),
#endif
#if defined(TYKE_TYPES)
    .types = TYKE_DETAIL_QUOTE(TYKE_TYPES),
#endif
#if defined(TYKE_CONFIG)
    .config = TYKE_DETAIL_QUOTE(TYKE_CONFIG),
#endif
    .isa = isa_name,
};

}  // namespace tyke::detail
