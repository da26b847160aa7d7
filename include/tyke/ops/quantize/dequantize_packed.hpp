#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <string_view>

#include "tyke/compute/convert/gguf/formats.hpp"
#include "tyke/core/operator.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// Decodes the bytes of a tensor in one of GGUF's block formats.
struct DequantizePacked {
  static constexpr OpId id{"DequantizePacked"};
  static constexpr Dispatch dispatch = Dispatch::as_stored;
  using Plan = const detail::PackedFormat*;
  std::string_view format{};
  ElementType output_dtype = ElementType::float32;
  Dims shape{};

  void attributes(AttributeReader& read) {
    read("format", format);
    read("output_dtype", output_dtype);
    read("shape", shape);
  }

  Status plan(Planner& planner, Plan& layout) const {
    layout = std::ranges::find_if(detail::packed_formats,
                                  [this](const auto& each) { return format == each.name; });
    if (layout == std::end(detail::packed_formats)) return invalid("there is no format '{}'", format);
    const Shape result(shape);
    TYKE_ASSIGN(const std::size_t count, detail::checked_count(result));
    if (result.rank() == 0 || result.back() % layout->elements != 0)
      return invalid("shape {} must end in a multiple of {}, the size of a block", result, layout->elements);
    const Shape bytes{static_cast<std::int64_t>(count / layout->elements * layout->bytes)};
    if (planner.shape(0) != bytes)
      return invalid("x has shape {}, but {} of shape {} needs {}", planner.shape(0), format, result, bytes);
    return planner.output(0, result);
  }

  static void run(Context& context, const Plan& layout, In<uint8> x, Out<> y) {
    const detail::Converter store(ElementType::float32, y.type());
    context.parallel_for(y.size() / layout->elements, layout->elements,
                         [&](std::size_t begin, std::size_t end, std::size_t /*worker*/) {
                           layout->decode(x.data() + begin * layout->bytes, end - begin, store, y.data(),
                                          begin * layout->elements);
                         });
  }
};

/// Decodes some rows of a table in such a format. An index outside the table picks row 0.
struct com_microsoft_GatherPacked {
  static constexpr OpId id{"GatherPacked", "com.microsoft"};
  static constexpr Dispatch dispatch = Dispatch::as_stored;
  using Plan = const detail::PackedFormat*;
  std::int64_t K = 0;
  std::int64_t packed_type = 0;
  ElementType output_dtype = ElementType::bfloat16;

  void attributes(AttributeReader& read) {
    read("K", K);
    read("packed_type", packed_type);
    read("output_dtype", output_dtype);
  }

  Status plan(Planner& planner, Plan& layout) const {
    layout = std::ranges::find(detail::packed_formats, packed_type, &detail::PackedFormat::number);
    if (layout == std::end(detail::packed_formats))
      return fail(Code::unsupported, "packed_type {} is not handled", packed_type);
    const Shape& table = planner.shape(0);
    if (K <= 0 || K % layout->elements != 0)
      return invalid("K is {}, but must be a positive multiple of {}", K, layout->elements);
    if (table.rank() != 2 || table[0] == 0 || table[1] % layout->bytes != 0 ||
        table[1] / layout->bytes != K / layout->elements)
      return invalid("data of shape {} does not hold rows of {} blocks of {} bytes", table,
                     K / layout->elements, layout->bytes);
    Shape result = planner.shape(1);
    result.push_back(K);
    return planner.output(0, result);
  }

  void run(Context& context, const Plan& layout, In<uint8> table, In<> indices, Out<> y) const {
    const detail::Converter store(ElementType::float32, y.type());
    const auto width = static_cast<std::size_t>(K);
    context.parallel_for(
        indices.size(), width, [&](std::size_t begin, std::size_t end, std::size_t /*worker*/) {
          for (std::size_t i = begin; i < end; ++i) {
            const std::int64_t index = *detail::integer_at(indices, i);
            const auto row = static_cast<std::size_t>(index >= 0 && index < table.shape()[0] ? index : 0);
            layout->decode(table.data() + row * table.shape().extent(1), width / layout->elements, store,
                           y.data(), i * width);
          }
        });
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
