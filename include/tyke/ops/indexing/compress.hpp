#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "tyke/ops/indexing/indices.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// The slices along `axis`, or else the elements, for which `condition` holds.
struct Compress {
  static constexpr OpId id{"Compress"};
  static constexpr Dispatch dispatch = Dispatch::by_size;

  std::optional<std::int64_t> axis{};

  void attributes(AttributeReader& read) { read("axis", axis); }

  template <class T>
  Status run(Context& context, In<T> input, In<> condition) const {
    return select(context, detail::mover_of<T>, input, condition);
  }

 private:
  [[gnu::noinline]] Status select(Context& context, const detail::Mover& mover, const TensorView& input,
                                  const TensorView& condition) const {
    if (condition.shape.rank() != 1)
      return invalid("condition must be a list, but has shape {}", condition.shape);
    const Shape source = axis ? input.shape : Shape{static_cast<int64>(input.size())};
    TYKE_ASSIGN(const std::size_t along, detail::normalize_axis(axis.value_or(0), source.rank()));
    TYKE_ASSIGN(std::int64_t* const picks, context.scratch<std::int64_t>(condition.size()));
    const auto* const flags = static_cast<const std::uint8_t*>(condition.data);
    std::size_t count = 0;
    for (std::int64_t i = 0, end = condition.shape[0]; i < end; ++i) {
      picks[count] = i;
      count += flags[i] != 0 ? 1 : 0;
    }
    if (count != 0) TYKE_TRY(detail::resolve_index(picks[count - 1], source[along]).status());
    Shape shape = source;
    shape[along] = static_cast<std::int64_t>(count);
    TYKE_TRY(context.allocate_output(0, shape));
    detail::gather_slices(context, mover, input.data, context.output(0).data(), source, along, picks, count);
    return {};
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
