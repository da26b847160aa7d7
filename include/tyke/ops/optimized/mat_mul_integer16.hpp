#pragma once

#include <cstdint>

#include "tyke/compute/convert/operands.hpp"
#include "tyke/ops/linalg/product.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// MatMul of 16-bit integers, in sums of 32 bits that wrap.
struct com_microsoft_MatMulInteger16 {
  static constexpr OpId id{"MatMulInteger16", "com.microsoft"};
  static constexpr Dispatch dispatch = Dispatch::as_stored;

  static Status plan(Planner& planner) { return detail::plan_product(planner, false, false); }

  static Status run(Context& context, In<> a, In<> b, Out<> y) {
    TYKE_ASSIGN(const int32* const left, detail::read_as<int32>(context, a));
    TYKE_ASSIGN(const int32* const right, detail::read_as<int32>(context, b));
    return detail::run_product<int32>(context,
                                      {.a = {ElementType::int32, a.shape(), const_cast<int32*>(left)},
                                       .b = {ElementType::int32, b.shape(), const_cast<int32*>(right)},
                                       .y = y});
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
