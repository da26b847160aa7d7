#pragma once

#include "tyke/types/exact_arithmetic.hpp"

// windows.h defines these unless it is told not to, and no C++ library can live with them.
#if defined(_WIN32)
#undef min
#undef max
#endif

// TYKE_ISA names the instruction set that this unit is compiled for, and says if it is optimised for size.
// Code that depends on either lives in an inline namespace of that name, so units built with different flags
// can share a program.
#if defined(TYKE_NO_SIMD)
#define TYKE_DETAIL_ISA scalar
#elif defined(__AVX512BW__) && defined(__AVX512DQ__) && defined(__AVX512VNNI__)
#define TYKE_DETAIL_ISA avx512vnni
#elif defined(__AVX512BW__) && defined(__AVX512DQ__)
#define TYKE_DETAIL_ISA avx512
#elif defined(__AVX512BW__)
#define TYKE_DETAIL_ISA avx512bw
#elif defined(__AVX512F__)
#define TYKE_DETAIL_ISA avx512f
#elif defined(__AVX2__) && defined(__FMA__) && defined(__F16C__)
#define TYKE_DETAIL_ISA avx2
#elif defined(__AVX2__) && defined(__FMA__)
#define TYKE_DETAIL_ISA avx2_fma
#elif defined(__AVX2__) && defined(__F16C__)
#define TYKE_DETAIL_ISA avx2_f16c
#elif defined(__AVX2__)
#define TYKE_DETAIL_ISA avx2_basic
#elif defined(__AVX__) && defined(__FMA__)
#define TYKE_DETAIL_ISA avx_fma
#elif defined(__AVX__)
#define TYKE_DETAIL_ISA avx
#elif defined(__SSE4_1__)
#define TYKE_DETAIL_ISA sse4
#elif defined(__SSSE3__)
#define TYKE_DETAIL_ISA ssse3
#elif defined(__SSE2__)
#define TYKE_DETAIL_ISA sse2
#elif defined(__aarch64__) && defined(__ARM_FEATURE_DOTPROD)
#define TYKE_DETAIL_ISA neon_dot
#elif defined(__aarch64__) && defined(__ARM_NEON)
#define TYKE_DETAIL_ISA neon
#elif defined(__wasm_simd128__)
#define TYKE_DETAIL_ISA wasm_simd
#else
#define TYKE_NO_SIMD
#define TYKE_DETAIL_ISA scalar
#endif

#define TYKE_DETAIL_QUOTE_TOKENS(...) #__VA_ARGS__
#define TYKE_DETAIL_QUOTE(...) TYKE_DETAIL_QUOTE_TOKENS(__VA_ARGS__)
#define TYKE_DETAIL_SMALL_TOKENS(isa) isa##_small
#define TYKE_DETAIL_SMALL(isa) TYKE_DETAIL_SMALL_TOKENS(isa)

#if defined(__OPTIMIZE_SIZE__)
#define TYKE_ISA TYKE_DETAIL_SMALL(TYKE_DETAIL_ISA)
#else
#define TYKE_ISA TYKE_DETAIL_ISA
#endif

namespace tyke::inline TYKE_ISA {

/// The instruction set that this unit's kernels use, such as "avx2".
inline constexpr const char* isa_name = TYKE_DETAIL_QUOTE(TYKE_DETAIL_ISA);

}  // namespace tyke::inline TYKE_ISA

namespace tyke::detail::inline TYKE_ISA {

/// Under -Os, kernels leave out their fast paths, and never need more scratch for it. Only code in this
/// namespace may ask.
#if defined(__OPTIMIZE_SIZE__)
inline constexpr bool optimize_for_size = true;
#else
inline constexpr bool optimize_for_size = false;
#endif

}  // namespace tyke::detail::inline TYKE_ISA
