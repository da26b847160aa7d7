#pragma once

#include <cstddef>

#include "tyke/types/isa.hpp"

#if defined(TYKE_NO_SIMD) && !defined(XSIMD_WITH_EMULATED)
#define XSIMD_WITH_EMULATED 1
#endif
#if defined(TYKE_NO_SIMD) && !defined(XSIMD_DEFAULT_ARCH)
#define XSIMD_DEFAULT_ARCH emulated<128>
#endif

#include <xsimd/xsimd.hpp>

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
