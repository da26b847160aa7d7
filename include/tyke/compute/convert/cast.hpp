#pragma once

// Whole tensors from one element type to another, strings included.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "tyke/compute/convert/convert.hpp"
#include "tyke/compute/convert/number_text.hpp"
#include "tyke/core/operator.hpp"
#include "tyke/core/room.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// Prints each number of `input` as a `Wide`, which must hold it exactly.
template <class Wide>
[[gnu::cold]] Status print_elements(Context& context, const TensorView& input, std::string* texts) {
  std::uint64_t printed = 0;
  const Converter widen(input.type, element_type_of<Wide>);
  for (std::size_t index = 0, count = input.size(); index < count; ++index) {
    Wide value{};
    widen(input.data, index, &value, 0, 1);
    print_number(value, texts[index]);
    printed += texts[index].size();
    if (index % 4096 == 4095) TYKE_TRY(check_room(context, printed));
  }
  return {};
}

inline Status cast_to_strings(Context& context, const TensorView& input, std::string* texts) {
  if (input.type == ElementType::float64) return print_elements<double>(context, input, texts);
  if (float_types.contains(input.type)) return print_elements<float>(context, input, texts);
  if (input.type == ElementType::uint64) return print_elements<std::uint64_t>(context, input, texts);
  return print_elements<std::int64_t>(context, input, texts);
}

/// Stores `text` as element `index`, if it can be read as a `Wide`.
template <class Wide>
bool parse_element(std::string_view text, const TensorView& output, std::size_t index,
                   ConvertOptions options) {
  const std::optional<Wide> value = parse_number<Wide>(text);
  if (value) convert(element_type_of<Wide>, &*value, 0, output.type, output.data, index, 1, options);
  return value.has_value();
}

inline Status cast_from_strings(const std::string* texts, const TensorView& output, ConvertOptions options) {
  const bool whole = !float_types.contains(output.type);
  for (std::size_t index = 0, count = output.size(); index < count; ++index) {
    const std::string_view text = texts[index];
    if (whole && (parse_element<std::int64_t>(text, output, index, options) ||
                  parse_element<std::uint64_t>(text, output, index, options))) {
      continue;
    }
    const auto parse = output.type == ElementType::float32 ? parse_element<float> : parse_element<double>;
    if (!parse(text, output, index, options)) {
      return fail(Code::run_failed, "element {} is not a number: '{}'", index, text);
    }
  }
  return {};
}

/// Converts every element of `input`. The two have the same size, and are not both strings.
[[gnu::noinline]] inline Status cast_tensor(Context& context, const TensorView& input,
                                            const TensorView& output, ConvertOptions options) {
  if (input.type == ElementType::string) {
    return cast_from_strings(static_cast<const std::string*>(input.data), output, options);
  }
  if (output.type == ElementType::string) {
    return cast_to_strings(context, input, static_cast<std::string*>(output.data));
  }
  constexpr std::size_t tile = 1024;  // Whole bytes of a packed type, so threads share none.
  const Converter converter(input.type, output.type, options);
  const std::size_t count = input.size();
  context.parallel_for(ceil_div(count, tile), tile / 4, [&](std::size_t begin, std::size_t end, std::size_t) {
    converter(input.data, begin * tile, output.data, begin * tile,
              std::min(end * tile, count) - begin * tile);
  });
  return {};
}

}  // namespace tyke::detail::inline TYKE_ISA
