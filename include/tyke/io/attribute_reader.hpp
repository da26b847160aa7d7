#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <memory>
#include <string_view>
#include <vector>

#include "tyke/graph/graph.hpp"
#include "tyke/io/type_reader.hpp"
#include "tyke/io/weight_reader.hpp"

namespace tyke::detail {

/// The kind of the first value that an AttributeProto holds, among those of the first IR version. That
/// version left the kind to be told so.
inline AttributeKind kind_held(const wire::Message& message, const Attribute& lists) {
  namespace field = wire::AttributeProto;
  const bool held[] = {message.has(field::f, wire::Encoding::fixed32),
                       message.has(field::i, wire::Encoding::varint),
                       message.has(field::s),
                       message.has(field::t),
                       message.has(field::g),
                       !lists.floats.empty(),
                       !lists.integers.empty(),
                       !lists.strings.empty()};
  for (std::size_t i = 0; i < std::size(held); ++i) {
    if (held[i]) return static_cast<AttributeKind>(i + 1);
  }
  return AttributeKind::undefined;
}

/// Calls `read` with the message in the field `single`, if there is one, and then with each in `repeated`.
inline Status each_message(const wire::Message& message, unsigned single, unsigned repeated,
                           FunctionRef<Status(const wire::Message&)> read) {
  if (message.has(single)) TYKE_TRY(read(message.child(single)));
  for (const std::string_view bytes : message.all(repeated)) TYKE_TRY(read(wire::Message(bytes)));
  return {};
}

[[gnu::cold]] inline Status read_attribute(const wire::Message& message, WeightReader& weights,
                                           FunctionRef<Status(const wire::Message&, Graph&)> read_graph,
                                           Attribute& attribute) {
  namespace field = wire::AttributeProto;
  attribute.name = message.text(field::name);
  attribute.reference = message.text(field::ref_attr_name);
  attribute.doc_string = message.text(field::doc_string);
  attribute.floating = message.real(field::f);
  attribute.integer = message.integer(field::i);
  attribute.string = message.text(field::s);
  attribute.floats = message.numbers<float>(field::floats);
  attribute.integers = message.numbers<std::int64_t>(field::ints);
  for (const std::string_view text : message.all(field::strings)) attribute.strings.emplace_back(text);

  static_assert(wire::last_attribute_type == static_cast<int>(AttributeKind::types));
  const auto stated = static_cast<AttributeKind>(message.enumerator(field::type, wire::last_attribute_type));
  const AttributeKind held = kind_held(message, attribute);
  attribute.kind = stated != AttributeKind::undefined ? stated : held;
  if (held != AttributeKind::undefined && held != attribute.kind) {
    return invalid("attribute '{}' is marked as {}, but holds {}", attribute.name, name_of(attribute.kind),
                   name_of(held));
  }

  const auto append = [](const auto& result, auto& list) {
    if (result.ok()) list.push_back(*result);
    return result.status();
  };
  TYKE_TRY(each_message(message, field::t, field::tensors, [&](const wire::Message& each) {
    return append(weights.read(each), attribute.tensors);
  }));
  TYKE_TRY(each_message(message, field::sparse_tensor, field::sparse_tensors, [&](const wire::Message& each) {
    return append(weights.read_sparse(each), attribute.tensors);
  }));
  TYKE_TRY(each_message(message, field::tp, field::type_protos,
                        [&](const wire::Message& each) { return append(read_type(each), attribute.types); }));
  return each_message(message, field::g, field::graphs, [&](const wire::Message& each) {
    return read_graph(each, *attribute.graphs.emplace_back(std::make_shared<Graph>()));
  });
}

}  // namespace tyke::detail
