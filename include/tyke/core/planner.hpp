#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "tyke/core/call.hpp"
#include "tyke/core/scalars.hpp"

namespace tyke {

/// What a kernel's `plan` uses to check its inputs' shapes and give those of its outputs.
class Planner {
 public:
  explicit Planner(detail::Call& call) : call_(call) {}

  /// The opset in which the operator's definition last changed.
  int version() const { return call_.version; }

  std::size_t input_count() const { return call_.inputs.size(); }
  std::size_t output_count() const { return call_.outputs.size(); }
  bool has_input(std::size_t index) const { return static_cast<bool>(call_.input(index)); }
  bool has_output(std::size_t index) const { return static_cast<bool>(call_.output(index)); }
  const Shape& shape(std::size_t input) const { return call_.input(input).shape; }
  ElementType type(std::size_t input) const { return call_.input(input).type; }
  ElementType output_type(std::size_t index) const { return call_.output(index).type; }

  /// An input with its elements. Asking tells the caller that shapes depend on this input's values.
  const TensorView& values(std::size_t input) {
    if (has_input(input)) call_.inputs_read_to_plan |= std::uint64_t{1} << std::min<std::size_t>(input, 63);
    return call_.input(input);
  }
  Result<Dims> integers(std::size_t input) { return detail::integer_list(values(input)); }
  Result<std::int64_t> integer(std::size_t input) { return detail::integer_scalar(values(input)); }
  Result<double> number(std::size_t input) { return detail::number_scalar(values(input)); }

  /// Gives an output's shape, which is checked for negative, overflowing and too many dimensions. Does
  /// nothing for an omitted output. If no output is left with elements to compute, `run` is not called.
  Status output(std::size_t index, const Shape& shape) { return call_.allocate(index, shape); }

  /// Makes an output a view of an input's elements, from element `offset` on.
  Status alias(std::size_t index, std::size_t input, const Shape& shape, std::size_t offset = 0) {
    return call_.alias(index, input, shape, offset);
  }

  /// Not for hosts: `output` for a key-value cache, as `detail::Host::extend` describes.
  Status extend(std::size_t index, std::size_t past, const Shape& shape, bool only_appends = true) {
    return call_.extend(index, past, shape, only_appends);
  }

 private:
  detail::Call& call_;
};

}  // namespace tyke
