#pragma once

#include <cstddef>

#include "tyke/core/operator.hpp"
#include "tyke/core/text_meter.hpp"
#include "tyke/ops/ml/column.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// Replaces each element by the value of its key, or by a default.
class Mapping {
 public:
  /// `fallback` has one element. `signed_zeros` is as for `Column::key`.
  [[gnu::noinline]] Status prepare(const Preparer& preparer, const Column& keys, const Column& values,
                                   const Column& fallback, bool signed_zeros = false) {
    if (keys.size() != values.size())
      return invalid("there are {} keys, but {} values", keys.size(), values.size());
    TYKE_TRY(keys.check_type("keys", preparer.type(0)));
    TYKE_TRY(values.check_type("values", preparer.output_type(0)));
    const bool strings = preparer.output_type(0) == ElementType::string;
    if (fallback.size() != 1 || (fallback.type() == ElementType::string) != strings) {
      return invalid("the default must be one {}", preparer.output_type(0));
    }
    positions_ = keys.positions(signed_zeros);
    values_ = values;
    fallback_ = fallback;
    signed_zeros_ = signed_zeros;
    return {};
  }

  [[gnu::noinline]] Status apply(Context& context, const Column& input, const TensorView& output) const {
    TextMeter meter(context);
    for (std::size_t i = 0; i < input.size(); ++i) {
      const std::size_t position = positions_.find(input.key(i, signed_zeros_));
      if (position == KeyTable::absent) {
        fallback_.store(0, output, i);
      } else {
        values_.store(position, output, i);
      }
    }
    return meter.status();
  }

 private:
  KeyTable positions_;
  Column values_;
  Column fallback_;
  bool signed_zeros_ = false;
};

}  // namespace tyke::detail::inline TYKE_ISA
