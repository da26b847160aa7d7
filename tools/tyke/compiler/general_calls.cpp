// A node that has no loop of fixed shapes calls its operator's general kernel, through `compiled::v1`.

#include <algorithm>
#include <functional>

#include "cpp_text.hpp"
#include "tracer.hpp"
#include "tyke/runtime/kernel_lookup.hpp"

namespace tyke::cli::compiler {
namespace {

/// The enumerator of `ElementType`.
std::string type_enumerator(ElementType type) {
  if (type == ElementType::float32) return "v1::Type::float32";
  if (type == ElementType::float64) return "v1::Type::float64";
  return type == ElementType::boolean ? "v1::Type::boolean" : formatted("v1::Type::{}", type);
}

std::string spell_tensor(Tracer& tracer, const Operand& operand) {
  return braced("v1::Tensor", type_enumerator(operand.type),
                formatted("v1::ints<{}>", comma_list(operand.shape, integer_literal)), tracer.use(operand));
}

Result<std::string> spell_value(Tracer& tracer, const Attribute& attribute) {
  const auto text = [](const std::string& value) {
    return formatted("std::string_view({}, {})", string_literal(value), value.size());
  };
  switch (attribute.kind) {
    case AttributeKind::integer:
      return integer_literal(attribute.integer);
    case AttributeKind::floating:
      return float_literal(attribute.floating);
    case AttributeKind::string:
      return attribute.string.find('\0') == std::string::npos ? string_literal(attribute.string)
                                                              : text(attribute.string);
    case AttributeKind::integers:
      if (attribute.integers.size() <= Dims::capacity())
        return "v1::ints<" + comma_list(attribute.integers, integer_literal) + ">";
      return braced("v1::Ints", comma_list(attribute.integers, integer_literal));
    case AttributeKind::floats:
      return braced("v1::Floats", comma_list(attribute.floats, float_literal));
    case AttributeKind::strings:
      return braced("v1::Strings", comma_list(attribute.strings, text));
    default:
      break;
  }
  if (attribute.tensors.size() != 1 || attribute.tensors.front().tensor.type() == ElementType::string)
    return not_compilable(formatted("its attribute '{}' needs a heap", attribute.name));
  return spell_tensor(tracer, tracer.constant(attribute.tensors.front().tensor));
}

/// What a call takes from scratch to describe its arguments, with room for them to grow in later releases.
std::size_t descriptor_bytes(const Node& node) {
  return 512 * (1 + node.inputs().size() + node.outputs().size() + node.attributes.size());
}

}  // namespace

Status translate_in_general(Tracer& tracer, const Node& node, const Evaluation& evaluation) {
  if (evaluation.needs_heap) return not_compilable("its kernel needs a heap");
  std::vector<std::string> attributes;
  for (const Attribute& attribute : node.attributes) {
    if (attribute.is_internal()) continue;
    TYKE_ASSIGN(const std::string value, spell_value(tracer, attribute));
    attributes.push_back(braced("", string_literal(attribute.name), value));
  }
  const std::string inputs = comma_list(node.inputs(), [&](const NodeArg* input) {
    return input->exists() ? spell_tensor(tracer, tracer.operand(input)) : "v1::Tensor{}";
  });
  const std::string outputs = comma_list(node.outputs(), [&](const NodeArg* output) {
    return output->exists() ? spell_tensor(tracer, tracer.define(output)) : "v1::Tensor{}";
  });
  std::string types;
  for (const ElementType type : detail::data_types_of(node)) types += ", " + type_enumerator(type);
  const std::string& op =
      tracer.plan.general_operators.emplace_back(detail::spelling_of(node.domain, node.op_type));
  const std::string scratch =
      formatted("v1::scratch_bytes({}, \"{}\")", evaluation.scratch_bytes + descriptor_bytes(node),
                tracer.evaluator().kernels.isa());
  tracer.emit("{\n  " +
                  formatted("v1::Steps steps({}, {});\n  steps.call<v1::ops::{}, {}{}>(\n      {},\n      "
                            "{},\n      {});\n",
                            scratch_mark, scratch, op, node.since_version(), types,
                            braced("", comma_list(attributes, std::identity())), braced("", inputs),
                            braced("", outputs)) +
                  "  TYKE_TRY(steps.status());\n}",
              scratch);
  tracer.plan.layers.back().is_general = true;
  return {};
}

}  // namespace tyke::cli::compiler
