#pragma once

// TYKE_ISA names the instruction set that this unit is compiled for. Code that depends on it lives in an
// inline namespace of that name, so units built with different flags can share a program.
#if defined(TYKE_NO_SIMD)
#define TYKE_ISA scalar
#elif defined(__AVX512BW__) && defined(__AVX512DQ__) && defined(__AVX512VNNI__)
#define TYKE_ISA avx512vnni
#elif defined(__AVX512BW__) && defined(__AVX512DQ__)
#define TYKE_ISA avx512
#elif defined(__AVX2__) && defined(__FMA__) && defined(__F16C__)
#define TYKE_ISA avx2
#elif defined(__AVX2__)
#define TYKE_ISA avx2_basic
#elif defined(__AVX__)
#define TYKE_ISA avx
#elif defined(__SSE4_1__)
#define TYKE_ISA sse4
#elif defined(__SSE2__)
#define TYKE_ISA sse2
#elif defined(__aarch64__) && defined(__ARM_NEON)
#define TYKE_ISA neon
#else
#define TYKE_NO_SIMD
#define TYKE_ISA scalar
#endif

#if defined(__FAST_MATH__) || (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__)
#error "tyke's kernels rely on NaN, infinity and exact rounding: compile them without -ffast-math"
#endif

#define TYKE_DETAIL_QUOTE_TOKENS(...) #__VA_ARGS__
#define TYKE_DETAIL_QUOTE(...) TYKE_DETAIL_QUOTE_TOKENS(__VA_ARGS__)

namespace tyke::inline TYKE_ISA {

/// The instruction set that this unit's kernels use, such as "avx2".
inline constexpr const char* isa_name = TYKE_DETAIL_QUOTE(TYKE_ISA);

}  // namespace tyke::inline TYKE_ISA

namespace tyke::detail {

/// Under -Os, kernels leave out their fast paths. Either form of a function keeps the same contract, so units
/// that are optimised differently can share a program.
#if defined(__OPTIMIZE_SIZE__)
constexpr bool optimize_for_size = true;
#else
constexpr bool optimize_for_size = false;
#endif

}  // namespace tyke::detail
