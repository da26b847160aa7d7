#pragma once

// A thread's rounding direction, traps and treatment of denormals. On CPUs other than x86 and AArch64 these
// do nothing.

#include <cstdint>

namespace tyke::detail {

class FloatMode {
 public:
  /// IEEE's default: to nearest, with denormals and without traps.
  static constexpr FloatMode exact() { return FloatMode(exact_bits); }
  /// The same, but denormal operands and results are zero. Conversions of float16 are not affected.
  static constexpr FloatMode flushing() { return FloatMode(exact_bits | flush_bits); }

  static FloatMode current() {
    Word bits = exact_bits;
#if defined(__SSE2__) && !defined(__wasm__)
    asm volatile("stmxcsr %0" : "=m"(bits));
#elif defined(__aarch64__)
    asm volatile("mrs %0, fpcr" : "=r"(bits));
#endif
    return FloatMode(bits & ~raised_bits);
  }

  void enter() const {
#if defined(__SSE2__) && !defined(__wasm__)
    asm volatile("ldmxcsr %0" : : "m"(bits_) : "memory");
#elif defined(__aarch64__)
    asm volatile("msr fpcr, %0" : : "r"(bits_) : "memory");
#endif
  }

  friend constexpr bool operator==(FloatMode, FloatMode) = default;

 private:
#if defined(__aarch64__)
  using Word = std::uint64_t;
  static constexpr Word exact_bits = 0, flush_bits = 1U << 24, raised_bits = 0;
#else
  using Word = std::uint32_t;
  static constexpr Word exact_bits = 0x1F80, flush_bits = 0x8040, raised_bits = 0x3F;
#endif

  explicit constexpr FloatMode(Word bits) : bits_(bits) {}

  Word bits_;
};

/// Keeps this thread in a mode while it lives.
class FloatModeScope {
 public:
  explicit FloatModeScope(FloatMode mode) : differs_(mode != earlier_) {
    if (differs_) mode.enter();
  }
  FloatModeScope(const FloatModeScope&) = delete;
  FloatModeScope& operator=(const FloatModeScope&) = delete;
  ~FloatModeScope() {
    if (differs_) earlier_.enter();
  }

 private:
  FloatMode earlier_ = FloatMode::current();
  bool differs_;
};

}  // namespace tyke::detail
