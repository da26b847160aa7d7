#pragma once

// Reads TYKE_PROFILE, TYKE_OPS, TYKE_TYPES and TYKE_CONFIG for the preprocessor, which then skips the headers
// of operators that are not wanted. registry/select/macro_selection.hpp reads them for the compiler.

#include "tyke/spec/operator_names.hpp"
#include "tyke/types/isa.hpp"

#if defined(TYKE_CONFIG)
#if defined(TYKE_OPS) || defined(TYKE_TYPES)
#error "TYKE_CONFIG is an exact selection, so it cannot be combined with TYKE_OPS or TYKE_TYPES"
#endif
// The path may come with or without its quotes.
#if __has_include(TYKE_DETAIL_QUOTE(TYKE_CONFIG))
#include TYKE_DETAIL_QUOTE(TYKE_CONFIG)
#else
#include TYKE_CONFIG
#endif
#if !defined(TYKE_CONFIG_FORMAT) || !defined(TYKE_CONFIG_KERNELS)
#error "TYKE_CONFIG does not name a selection header; `tyke select` writes one"
#elif TYKE_CONFIG_FORMAT != 1
#error "the header that TYKE_CONFIG names was written by a newer tyke"
#endif
#endif

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names
#define TYKE_DETAIL_NAME_AND_COMMA(op, ...) op,
#define TYKE_DETAIL_AMONG(number, ...) (TYKE_DETAIL_ANY_0(number, __VA_ARGS__))
#define TYKE_DETAIL_OP_TYKE_DETAIL_END 0  // closes a list that ends in a comma
// NOLINTEND(bugprone-macro-parentheses)

#if defined(TYKE_CONFIG)
#define TYKE_DETAIL_WANTS(op) \
  TYKE_DETAIL_AMONG(TYKE_DETAIL_OP_##op, TYKE_CONFIG_KERNELS(TYKE_DETAIL_NAME_AND_COMMA) TYKE_DETAIL_END)
#elif defined(TYKE_OPS)
#define TYKE_DETAIL_WANTS(op) TYKE_DETAIL_AMONG(TYKE_DETAIL_OP_##op, TYKE_OPS)
#else
#define TYKE_DETAIL_WANTS(op) 1
#endif
