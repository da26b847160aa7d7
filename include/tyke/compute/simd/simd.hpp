#pragma once

#include <cstddef>

#include "tyke/types/isa.hpp"

// The family of intrinsics that suits `Batch`, if any does. Plain AVX has none for integers.
#if defined(TYKE_NO_SIMD)
#elif defined(__AVX512F__)
#define TYKE_DETAIL_LANES_AVX512
#if defined(__AVX512BW__) && defined(__AVX512DQ__) && defined(__AVX512VNNI__)
#define TYKE_DETAIL_LANES_VNNI
#endif
#elif defined(__AVX2__)
#define TYKE_DETAIL_LANES_AVX2
#elif defined(__AVX__)
#define TYKE_DETAIL_LANES_AVX
#elif defined(__SSE2__)
#define TYKE_DETAIL_LANES_SSE2
#elif defined(__aarch64__)
#define TYKE_DETAIL_LANES_NEON
#elif defined(__wasm_simd128__)
#define TYKE_DETAIL_LANES_WASM
#endif

#if defined(TYKE_NO_SIMD)
#include "tyke/compute/simd/plain_batch.hpp"
#else
// g++ 12 warns about the deliberately undefined operands in its own AVX-512 intrinsics.
#pragma GCC diagnostic push
#if !defined(__clang__)
#pragma GCC diagnostic ignored "-Wuninitialized"
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
#include <xsimd/xsimd.hpp>
#pragma GCC diagnostic pop

#if !defined(XSIMD_VERSION_MAJOR) || XSIMD_VERSION_MAJOR < 13
#error "tyke needs xsimd 13 or newer"
#endif
#endif

#if !defined(TYKE_NO_SIMD) && defined(__aarch64__)
// xsimd only estimates NEON's float quotients and roots. tyke's vectors get the exact instructions through an
// architecture of their own, so that a host's vectors stay as they are.
namespace tyke::detail {
struct ExactNeon : xsimd::neon64 {};
}  // namespace tyke::detail

namespace xsimd::types {
XSIMD_DECLARE_SIMD_REGISTER_ALIAS(tyke::detail::ExactNeon, neon64);
template <class T>
struct get_bool_simd_register<T, tyke::detail::ExactNeon>
    : detail::neon_bool_simd_register<T, tyke::detail::ExactNeon> {};
}  // namespace xsimd::types

namespace xsimd::kernel {
template <>
inline batch<float, tyke::detail::ExactNeon> div(const batch<float, tyke::detail::ExactNeon>& a,
                                                 const batch<float, tyke::detail::ExactNeon>& b,
                                                 requires_arch<neon>) noexcept {
  return vdivq_f32(a, b);
}
template <>
inline batch<float, tyke::detail::ExactNeon> sqrt(const batch<float, tyke::detail::ExactNeon>& x,
                                                  requires_arch<neon>) noexcept {
  return vsqrtq_f32(x);
}
}  // namespace xsimd::kernel
#endif

namespace tyke::detail::inline TYKE_ISA {

/// One vector register of T.
#if defined(TYKE_NO_SIMD)
namespace xsimd = plain;
template <class T>
using Batch = plain::batch<T>;
#elif defined(__aarch64__)
template <class T>
using Batch = xsimd::batch<T, ExactNeon>;
#else
template <class T>
using Batch = xsimd::batch<T, xsimd::default_arch>;
#endif

#if defined(TYKE_DETAIL_LANES_AVX512) || defined(TYKE_DETAIL_LANES_NEON)
inline constexpr std::size_t vector_registers = 32;
#else
inline constexpr std::size_t vector_registers = 16;
#endif

template <class T>
inline constexpr std::size_t lanes = Batch<T>::size;

}  // namespace tyke::detail::inline TYKE_ISA
