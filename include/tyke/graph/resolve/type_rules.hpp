#pragma once

// The output types that do not follow from the spec table's type variables alone.

#include <cstddef>
#include <string>
#include <string_view>

#include "tyke/graph/node_traits.hpp"

namespace tyke::detail {

/// Whether `word` is one of the words in `list`, which single spaces separate.
[[gnu::noinline]] inline bool is_among(std::string_view word, std::string_view list) {
  while (!list.empty()) {
    const std::size_t length = std::min(list.find(' '), list.size());
    if (std::string_view(list.data(), length) == word) return true;
    list.remove_prefix(std::min(length + 1, list.size()));
  }
  return false;
}

[[gnu::noinline]] inline ValueType input_type(const Node& node, std::size_t position) {
  const NodeArg* input = node.input(position);
  return input != nullptr ? input->value_type() : ValueType{};
}

/// The element type of what an attribute holds.
inline ElementType element_type_in(const Attribute& attribute) {
  using enum AttributeKind;
  if (!attribute.tensors.empty()) return attribute.tensors.front().tensor.type();
  if (attribute.kind == floating || attribute.kind == floats) return ElementType::float32;
  return attribute.kind == integer || attribute.kind == integers ? ElementType::int64 : ElementType::string;
}

/// The element type of the one attribute whose name starts with `prefix`.
inline Result<ValueType> type_of_sole_attribute(const Node& node, std::string_view prefix) {
  std::size_t count = 0;
  ValueType type;
  for (const Attribute& attribute : node.attributes) {
    if (attribute.is_internal() || !attribute.name.starts_with(prefix)) continue;
    type.element = element_type_in(attribute);
    ++count;
  }
  if (count != 1) return invalid("it needs exactly one attribute that gives its values, but has {}", count);
  return type;
}

/// The attribute that names an output's element type, or null.
inline const Attribute* type_attribute(const Node& node) {
  for (const Attribute& attribute : node.attributes) {
    const bool unset = attribute.name == "output_dtype" && attribute.integer == 0;
    if (!unset && is_among(attribute.name, "to dtype output_dtype output_datatype output_type"))
      return &attribute;
  }
  using enum OpName;
  const bool gives_statistics =
      is_op(node, {LayerNormalization, SimplifiedLayerNormalization, tyke_LayerNormalization});
  return gives_statistics && node.integer("stash_type", 0) != 0 ? node.attribute("stash_type") : nullptr;
}

inline Result<ValueType> type_named_by(const Attribute& attribute) {
  if (attribute.kind == AttributeKind::integer) {
    const ValueType type{element_type_from_code(attribute.integer)};
    if (type.known()) return type;
    return invalid("attribute '{}' is {}, which is no element type", attribute.name, attribute.integer);
  }
  std::string name = attribute.string;
  for (char& c : name) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  const ValueType type{element_type_from_name(name)};
  if (type.known()) return type;
  return invalid("attribute '{}' is '{}', which is no element type", attribute.name, attribute.string);
}

inline Result<ValueType> ml_output_type(const Node& node) {
  using enum ElementType;
  using enum OpName;
  const ValueType first = input_type(node, 0);
  const Attribute* labels = node.attribute("classlabels_strings");
  const bool strings = labels != nullptr && !labels->strings.empty();
  if (is_op(node, {ai_onnx_ml_LinearClassifier, ai_onnx_ml_SVMClassifier, ai_onnx_ml_TreeEnsembleClassifier}))
    return ValueType{strings ? string : int64};
  if (is_op(node, ai_onnx_ml_ZipMap)) {
    return ValueType{float32, strings ? Container::string_map_sequence : Container::int64_map_sequence};
  }
  if (is_op(node, ai_onnx_ml_CastMap)) {
    const std::string_view target = node.string("cast_to", "TO_FLOAT");
    if (!is_among(target, "TO_FLOAT TO_STRING TO_INT64")) {
      return invalid("attribute 'cast_to' is '{}', but must be TO_FLOAT, TO_STRING or TO_INT64", target);
    }
    return ValueType{target == "TO_FLOAT" ? float32 : target == "TO_STRING" ? string : int64};
  }
  if (is_op(node, ai_onnx_ml_LabelEncoder) && node.since_version() > 1)
    return type_of_sole_attribute(node, "values_");
  if (is_op(node, ai_onnx_ml_DictVectorizer) || !first.known()) return ValueType{first.element};
  return ValueType{first.element == string ? int64 : string};
}

/// The type of an output whose variable no input has, and for which the spec allows several types.
inline Result<ValueType> free_output_type(const Node& node, std::size_t output) {
  using enum Container;
  using enum OpName;
  const ValueType first = input_type(node, 0);
  if (node.domain == "ai.onnx.ml") return ml_output_type(node);
  if (is_op(node, Constant)) return type_of_sole_attribute(node, "");
  if (is_op(node, ai_onnx_preview_training_Gradient)) return ValueType{};
  if (is_op(node, {LinearAttention, com_microsoft_LinearAttention, com_microsoft_MultiHeadAttention})) {
    // Nothing but its declaration can give the state or the scores another type than the query's.
    const ElementType declared = node.outputs()[output]->value_type().element;
    return declared == ElementType::float32 || narrow_floats.contains(declared) ? ValueType{declared} : first;
  }
  if (is_op(node, {ai_onnx_preview_training_Adagrad, ai_onnx_preview_training_Adam,
                   ai_onnx_preview_training_Momentum})) {
    // The inputs are R, T, n tensors, n gradients and the state; the outputs are the tensors and the state.
    const std::size_t inputs = node.inputs().size();
    const std::size_t tensors = inputs - std::min(inputs, 2 + node.outputs().size());
    return input_type(node, 2 + output + (output < tensors ? 0 : tensors));
  }
  if (is_op(node, com_microsoft_QGemm))
    return node.input(8) != nullptr ? input_type(node, 8) : ValueType{ElementType::float32};
  if (is_op(node, com_microsoft_MatMulInteger16)) {
    const bool is_unsigned = first.element == ElementType::uint16 && input_type(node, 1) == first;
    return ValueType{is_unsigned ? ElementType::uint32 : ElementType::int32};
  }
  if (is_op(node, com_microsoft_MurmurHash3))
    return ValueType{node.integer("positive", 1) == 1 ? ElementType::uint32 : ElementType::int32};
  if (is_op(node, Optional)) {
    const Attribute* declared = node.attribute("type");
    if (node.input(0) == nullptr && declared == nullptr)
      return invalid("it needs an input or the attribute 'type'");
    const ValueType content = node.input(0) != nullptr ? first : declared->types.front().value_type();
    if (content.container > sequence) return invalid("an optional cannot hold {}", content);
    return ValueType{content.element, content.container == sequence ? optional_sequence : optional_tensor};
  }

  ValueType type{first.element};
  if (const Attribute* named = type_attribute(node)) {
    TYKE_ASSIGN(type, type_named_by(*named));
  } else if (const Attribute* value = node.attribute("value");
             value != nullptr && is_op(node, ConstantOfShape)) {
    type.element = element_type_in(*value);
  } else if (is_op(node, {QuantizeLinear, com_microsoft_QuantizeLinear})) {
    type.element = ElementType::uint8;
  } else if (is_op(node, com_microsoft_GatherPacked)) {
    type.element = ElementType::bfloat16;
  } else if (is_op(node, DequantizeLinear)) {
    type = input_type(node, 1);
  } else if (is_op(node, Multinomial)) {
    type.element = ElementType::int32;
  } else if (is_op(node, {BlackmanWindow, ConstantOfShape, DequantizePacked, HammingWindow, HannWindow,
                          LayerNormalization, MelWeightMatrix, RandomNormal, RandomUniform, SequenceEmpty,
                          SimplifiedLayerNormalization, com_microsoft_SkipLayerNormalization,
                          com_microsoft_SkipSimplifiedLayerNormalization, tyke_LayerNormalization})) {
    type.element = ElementType::float32;
  }
  const bool holds_sequence = first.container == sequence || first.container == optional_sequence;
  if (is_op(node, {SequenceConstruct, SequenceEmpty, SplitToSequence}) ||
      (is_op(node, OptionalGetElement) && holds_sequence)) {
    type.container = sequence;
  }
  return type;
}

/// These operators have no way to ask for a narrow float, so their float output is one where it is declared
/// so.
inline ValueType narrowed_as_declared(const Node& node, const NodeArg& output, ValueType type) {
  using enum OpName;
  const bool may_narrow = type == ValueType{ElementType::float32} &&
                          is_op(node, {ai_onnx_ml_CastMap, ai_onnx_ml_DictVectorizer, ai_onnx_ml_LabelEncoder,
                                       com_microsoft_QGemm, TfIdfVectorizer});
  const ElementType declared = output.value_type().element;
  return may_narrow && narrow_floats.contains(declared) ? ValueType{declared} : type;
}

/// Checks the types that must agree although the spec gives them different variables.
inline Status check_related_types(const Node& node) {
  ValueType expected;
  ValueType actual;
  if (is_op(node, OpName::SequenceInsert)) {
    expected.element = input_type(node, 0).element;
    actual = input_type(node, 1);
  } else if (const Attribute* named = is_op(node, OpName::QuantizeLinear) ? type_attribute(node) : nullptr) {
    TYKE_ASSIGN(expected, type_named_by(*named));
    actual = input_type(node, 2);
  }
  if (!expected.known() || !actual.known() || expected == actual) return {};
  return invalid("an input is {}, but must be {}", actual, expected);
}

}  // namespace tyke::detail
