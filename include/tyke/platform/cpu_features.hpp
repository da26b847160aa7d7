#pragma once

// What this CPU can run. The compiler's built-ins also ask whether the system saves the wider registers.

#include <string_view>

namespace tyke::detail {

/// Whether this CPU runs code for "avx2", "avx512" or "avx512vnni", as src/targets.txt compiles it.
inline bool cpu_runs([[maybe_unused]] std::string_view target) {
#if defined(__x86_64__)
  __builtin_cpu_init();
  if (target == "avx2") return __builtin_cpu_supports("x86-64-v3") != 0;
  if (target == "avx512") return __builtin_cpu_supports("x86-64-v4") != 0;
  if (target == "avx512vnni")
    return __builtin_cpu_supports("x86-64-v4") != 0 && __builtin_cpu_supports("avx512vnni") != 0;
#endif
  return false;
}

#if defined(__x86_64__)

/// For a function that has to run on any x86-64 CPU, whatever its unit is compiled for.
#define TYKE_DETAIL_ANY_CPU [[gnu::target("no-sse3,no-popcnt,no-bmi,no-bmi2,no-lzcnt,no-movbe")]]

// A feature's macro is 1 if the unit is compiled for it, and otherwise stays its own name.
#define TYKE_DETAIL_FIRST_CHARACTER(tokens) #tokens[0]
#define TYKE_DETAIL_NEEDS(macro, name) \
  if (TYKE_DETAIL_FIRST_CHARACTER(macro) == '1' && __builtin_cpu_supports(name) == 0) return name

/// A feature that this unit is compiled for and this CPU lacks, or null.
TYKE_DETAIL_ANY_CPU static inline const char* missing_cpu_feature() {
  __builtin_cpu_init();
  TYKE_DETAIL_NEEDS(__SSE3__, "sse3");
  TYKE_DETAIL_NEEDS(__SSSE3__, "ssse3");
  TYKE_DETAIL_NEEDS(__SSE4_1__, "sse4.1");
  TYKE_DETAIL_NEEDS(__SSE4_2__, "sse4.2");
  TYKE_DETAIL_NEEDS(__POPCNT__, "popcnt");
  TYKE_DETAIL_NEEDS(__AVX__, "avx");
  TYKE_DETAIL_NEEDS(__F16C__, "f16c");
  TYKE_DETAIL_NEEDS(__FMA__, "fma");
  TYKE_DETAIL_NEEDS(__AVX2__, "avx2");
  TYKE_DETAIL_NEEDS(__BMI2__, "bmi2");
  TYKE_DETAIL_NEEDS(__AVXVNNI__, "avxvnni");
  TYKE_DETAIL_NEEDS(__GFNI__, "gfni");
  TYKE_DETAIL_NEEDS(__AVX512F__, "avx512f");
  TYKE_DETAIL_NEEDS(__AVX512BW__, "avx512bw");
  TYKE_DETAIL_NEEDS(__AVX512DQ__, "avx512dq");
  TYKE_DETAIL_NEEDS(__AVX512VL__, "avx512vl");
  TYKE_DETAIL_NEEDS(__AVX512VNNI__, "avx512vnni");
  TYKE_DETAIL_NEEDS(__AVX512VBMI__, "avx512vbmi");
  TYKE_DETAIL_NEEDS(__AVX512VBMI2__, "avx512vbmi2");
  TYKE_DETAIL_NEEDS(__AVX512BF16__, "avx512bf16");
  TYKE_DETAIL_NEEDS(__AVX512FP16__, "avx512fp16");
  return nullptr;
}

#else

#define TYKE_DETAIL_ANY_CPU

static inline const char* missing_cpu_feature() { return nullptr; }

#endif

}  // namespace tyke::detail
