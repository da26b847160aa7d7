#pragma once

// Refuses the compiler flags under which tyke's kernels would give wrong results. They round by adding and
// subtracting a large number, and rely on NaN, infinity, the sign of zero and true division.
// -fno-math-errno, -fno-trapping-math and -ffp-contract are harmless.

#if defined(__FAST_MATH__)
#error "tyke needs exact arithmetic: compile it without -ffast-math and -Ofast"
#elif defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__
#error "tyke needs exact arithmetic: compile it without -ffinite-math-only"
#elif defined(__ASSOCIATIVE_MATH__)
#error "tyke needs exact arithmetic: no -fassociative-math, -funsafe-math-optimizations, -ffast-math, -Ofast"
#elif defined(__RECIPROCAL_MATH__)
#error "tyke needs exact arithmetic: no -freciprocal-math, -funsafe-math-optimizations, -ffast-math, -Ofast"
#elif defined(__NO_SIGNED_ZEROS__)
#error "tyke needs exact arithmetic: no -fno-signed-zeros, -funsafe-math-optimizations, -ffast-math, -Ofast"
#elif defined(__GCC_IEC_559) && __GCC_IEC_559 == 0 && (defined(__SSE2__) || defined(__aarch64__))
// Elsewhere this macro may only say that the CPU has no floating-point unit.
#error "tyke needs exact arithmetic: no -funsafe-math-optimizations, -fsingle-precision-constant"

#elif defined(__clang__)
// clang has no macro for the single flags. But it rejects this pragma under most of them, and shows its line.
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wignored-pragmas"
// clang-format off
#pragma float_control(except, on, push)  // tyke needs exact arithmetic: no -ffast-math, -Ofast, -ffp-model=fast, -funsafe-math-optimizations, -fassociative-math, -freciprocal-math, -fno-signed-zeros, -fapprox-func
// clang-format on
#pragma float_control(pop)
#pragma clang diagnostic pop

// Some targets ignore the pragma, and it lets two flags pass. So the optimiser is asked too: each expression
// below is a constant only under a flag, and then a call remains that is an error.
#if __has_attribute(error) && defined(__OPTIMIZE__)
namespace tyke::detail {

[[gnu::error("tyke needs exact arithmetic: no -fno-honor-nans, -ffast-math, -Ofast")]]
void refuse_lost_nans();
[[gnu::error("tyke needs exact arithmetic: no -fno-honor-infinities, -ffast-math, -Ofast")]]
void refuse_lost_infinities();
[[gnu::error(
    "tyke needs exact arithmetic: no -fno-signed-zeros, -fassociative-math, -funsafe-math-optimizations, "
    "-ffast-math, -Ofast")]]
void refuse_lost_zero_signs();
[[gnu::error(
    "tyke needs exact arithmetic: no -freciprocal-math, -funsafe-math-optimizations, -ffast-math, -Ofast")]]
void refuse_reciprocals();

/// It is never called, and compiles to a lone return.
[[gnu::used]] static void probe_arithmetic(float x) {
  using Bits = __UINT32_TYPE__;
  const Bits lost_sign = __builtin_bit_cast(Bits, x + 0.0F) ^ __builtin_bit_cast(Bits, x);
  const Bits lost_quotient = __builtin_bit_cast(Bits, x / 3) ^ __builtin_bit_cast(Bits, x * (1.0F / 3));
  if (__builtin_constant_p(__builtin_isnan(x))) refuse_lost_nans();
  if (__builtin_constant_p(__builtin_isinf(x))) refuse_lost_infinities();
  if (__builtin_constant_p(lost_sign)) refuse_lost_zero_signs();
  if (__builtin_constant_p(lost_quotient)) refuse_reciprocals();
}

}  // namespace tyke::detail
#endif
#endif
