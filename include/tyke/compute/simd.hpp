#pragma once

#include <cstddef>

#include "tyke/types/isa.hpp"

#if defined(TYKE_NO_SIMD) && !defined(XSIMD_WITH_EMULATED)
#define XSIMD_WITH_EMULATED 1
#endif
#if defined(TYKE_NO_SIMD) && !defined(XSIMD_DEFAULT_ARCH)
#define XSIMD_DEFAULT_ARCH emulated<128>
#endif

// g++ 12 warns about the deliberately undefined operands in its own AVX-512 intrinsics.
#pragma GCC diagnostic push
#if !defined(__clang__)
#pragma GCC diagnostic ignored "-Wuninitialized"
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
#include <xsimd/xsimd.hpp>
#pragma GCC diagnostic pop

namespace tyke::detail::inline TYKE_ISA {

#if defined(TYKE_NO_SIMD)
using Arch = xsimd::emulated<128>;
#else
using Arch = xsimd::default_arch;
#endif

/// One vector register of T.
template <class T>
using Batch = xsimd::batch<T, Arch>;

template <class T>
inline constexpr std::size_t lanes = Batch<T>::size;

}  // namespace tyke::detail::inline TYKE_ISA
