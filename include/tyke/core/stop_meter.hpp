#pragma once

#include <cstddef>

#include "tyke/core/context.hpp"
#include "tyke/types/isa.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// Lets a loop with short turns ask `Context::stopped`, which may read the clock, only now and then. Each
/// thread needs its own.
class StopMeter {
 public:
  explicit StopMeter(const Context& context) : context_(context) {}

  /// `cost` is roughly the elements that the next turn touches.
  bool stops(std::size_t cost) {
    if (cost < left_) {
      left_ -= cost;
      return false;
    }
    left_ = context_.stopped() ? 0 : interval;
    return left_ == 0;
  }

 private:
  static constexpr std::size_t interval = std::size_t{1} << 16;

  const Context& context_;
  std::size_t left_ = interval;
};

}  // namespace tyke::detail::inline TYKE_ISA
