#pragma once

// Checks strangers' bytes once, so that reading them afterwards can neither fail nor nest without bound.

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <string_view>

#include "tyke/io/wire/field.hpp"
#include "tyke/io/wire/generated_fields.hpp"

namespace tyke::detail::wire {

/// How deep a file's subgraphs may nest. Reading recurses, so this bounds the stack that it takes.
inline constexpr std::size_t max_subgraph_depth = 256;

/// The same in messages. Each subgraph lies in an attribute of a node, and has types and tensors inside.
inline constexpr std::size_t max_depth = 3 * max_subgraph_depth + 32;

enum class Form : std::uint8_t { good, damaged, subgraphs_too_deep };

/// Whether the bytes are what `content` says, and likewise all the messages inside them.
inline Form form_of(std::string_view bytes, Content content, std::size_t depth = 0) {
  if (content == Content::bytes) return Form::good;
  if (content == Content::fixed32s || content == Content::fixed64s)
    return bytes.size() % (content == Content::fixed32s ? 4 : 8) == 0 ? Form::good : Form::damaged;
  if (content == Content::varints) {
    for (std::uint64_t number = 0; !bytes.empty();) {
      if (!take_varint(bytes, number)) return Form::damaged;
    }
    return Form::good;
  }

  if (content == Content::GraphProto && depth / 3 > max_subgraph_depth) return Form::subgraphs_too_deep;
  if (depth > max_depth) return Form::damaged;
  const auto& inner = contents[static_cast<std::size_t>(content) - static_cast<std::size_t>(first_message)];
  for (Field field; !bytes.empty();) {
    if (!take_field(bytes, field)) return Form::damaged;
    if (field.encoding != Encoding::delimited || field.number >= std::size(inner)) continue;
    if (const Form form = form_of(field.content, inner[field.number], depth + 1); form != Form::good)
      return form;
  }
  return Form::good;
}

}  // namespace tyke::detail::wire
