#include "model_header.hpp"

#include <set>

#include "cpp_text.hpp"
#include "tyke/types/isa.hpp"

namespace tyke::cli {
namespace {

/// The enumerator of `ElementType`.
std::string type_enumerator(ElementType type) {
  if (type == ElementType::float32) return "Type::float32";
  if (type == ElementType::float64) return "Type::float64";
  return type == ElementType::boolean ? "Type::boolean" : detail::formatted("Type::{}", type);
}

/// What a pointer to such elements points at.
std::string pointee_of(ElementType type) {
  if (detail::packed_types.contains(type)) return "std::uint8_t";
  if (type == ElementType::float32 || type == ElementType::float64 || type == ElementType::boolean)
    return std::string(name_of(type));
  const bool integer = (detail::signed_integers | detail::unsigned_integers).contains(type);
  return integer ? detail::formatted("std::{}_t", type) : detail::formatted("tyke::{}", type);
}

std::string_view bytes_of(const Tensor& tensor) {
  return {static_cast<const char*>(tensor.data()), tensor.byte_size()};
}

class ModelHeaderWriter {
 public:
  ModelHeaderWriter(const StaticModel& model, detail::OutputFile& header, detail::OutputFile* side_file)
      : model_(model), header_(header), side_file_(side_file) {}

  Status write(std::string_view name_space) {
    TYKE_TRY(header_.write(preamble() + detail::formatted("\nnamespace {} {\n\n", name_space)));
    for (const StaticModel::Weight& weight : model_.weights)
      TYKE_TRY(add_weight(string_literal(weight.value->name()), weight.tensor));
    std::string body;
    for (const StaticModel::Call& call : model_.calls) {
      TYKE_ASSIGN(const std::string statement, call_text(call));
      body += statement;
    }
    for (std::size_t i = 0; i < model_.outputs.size(); ++i) {
      const StaticModel::Operand& result = model_.outputs[i].operand;
      const StaticModel::Buffer& buffer = model_.buffers[result.buffer];
      if (buffer.home == StaticModel::Home::output && buffer.place == i) continue;
      body += detail::formatted("  steps.copy({}, output_{});\n", operand_text(result), i);
    }
    return header_.write(
        sizes() + signature() + body +
        detail::formatted("  return steps.status();\n}\n\n}  // namespace {}\n", name_space));
  }

 private:
  static std::string struct_of(const Node& node) {
    return node.is("Shape") ? "ShapeOf" : detail::spelling_of(node.domain, node.op_type);
  }

  std::string preamble() const {
    std::set<std::string> ops;
    for (const StaticModel::Call& call : model_.calls)
      ops.insert(detail::spelling_of(call.node->domain, call.node->op_type));
    std::string text =
        "// Written by `tyke compile`; do not edit. It needs tyke's and xsimd's headers, and links nothing.\n"
        "// clang-format off\n#pragma once\n\n#include <bit>\n#include <cstddef>\n#include "
        "<cstdint>\n#include <limits>\n\n"
        "#include <tyke/compiled_v1.hpp>\n";
    for (const std::string& op : ops)
      text += detail::formatted("#include TYKE_COMPILED_V1_OPERATOR({})\n", op);
    return text +
           "\nstatic_assert(std::endian::native == std::endian::little, \"the weights are "
           "little-endian\");\n";
  }

  /// Bytes in a string compile many times faster than a list of numbers.
  Status add_weight(std::string_view label, const Tensor& tensor) {
    const std::string_view bytes = bytes_of(tensor);
    if (side_file_ != nullptr) {
      const std::size_t offset = side_file_->size();
      weight_addresses_.push_back(detail::formatted("weights + {}", offset));
      TYKE_TRY(side_file_->write(bytes));
      return side_file_->write(
          std::string(detail::round_up(bytes.size(), detail::buffer_alignment) - bytes.size(), '\0'));
    }
    const std::string& name =
        weight_addresses_.emplace_back(detail::formatted("weight_{}", weight_addresses_.size()));
    std::string text = detail::formatted("// {}: {}{}\nalignas(16) inline constexpr char {}[] =", label,
                                         tensor.type(), tensor.shape(), name);
    const std::size_t bytes_a_line = bytes.size() > 65536 ? 4096 : 32;
    for (std::size_t at = 0; at == 0 || at < bytes.size(); at += bytes_a_line)
      text += "\n    " + string_literal(bytes.substr(at, bytes_a_line));
    return header_.write(text + ";\n\n");
  }

  std::string address_of(const StaticModel::Operand& operand) const {
    const StaticModel::Buffer& buffer = model_.buffers[operand.buffer];
    if (buffer.home == StaticModel::Home::arena)
      return detail::formatted("arena + {}", buffer.place + operand.offset);
    const bool weight = buffer.home == StaticModel::Home::weight;
    std::string base =
        weight ? weight_addresses_[buffer.place]
               : detail::formatted(buffer.home == StaticModel::Home::input ? "input_{}" : "output_{}",
                                   buffer.place);
    if (operand.offset == 0) return base;
    return detail::formatted(
        "{} + {}", base,
        weight ? operand.offset : operand.offset * 8 / std::max<std::size_t>(bits_of(operand.type), 8));
  }

  static std::string tensor_text(ElementType type, const Shape& shape, std::string_view address) {
    return detail::formatted("{{}, v1::ints<{}>, {}}", type_enumerator(type),
                             comma_list(shape, integer_literal), address);
  }

  std::string operand_text(const StaticModel::Operand& operand) const {
    return operand.type == ElementType::undefined
               ? "v1::Tensor{}"
               : tensor_text(operand.type, operand.shape, address_of(operand));
  }

  Result<std::string> attribute_value(const Node& node, const Attribute& attribute) {
    const auto text = [](const std::string& value) {
      return detail::formatted("std::string_view({}, {})", string_literal(value), value.size());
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
        return "v1::Ints{" + comma_list(attribute.integers, integer_literal) + "}";
      case AttributeKind::floats:
        return "v1::Floats{" + comma_list(attribute.floats, float_literal) + "}";
      case AttributeKind::strings:
        return "v1::Strings{" + comma_list(attribute.strings, text) + "}";
      default:
        break;
    }
    if (attribute.tensors.size() != 1 || attribute.tensors.front().tensor.type() == ElementType::string) {
      return detail::fail_long(Code::unsupported, "{} cannot be compiled: its attribute '{}' needs a heap",
                               describe(node), attribute.name);
    }
    const Tensor& tensor = attribute.tensors.front().tensor;
    TYKE_TRY(add_weight("an attribute", tensor));
    return "v1::Tensor" + tensor_text(tensor.type(), tensor.shape(), weight_addresses_.back());
  }

  Result<std::string> call_text(const StaticModel::Call& call) {
    const Node& node = *call.node;
    std::vector<std::string> attributes;
    for (const Attribute& attribute : node.attributes) {
      if (attribute.is_internal()) continue;
      TYKE_ASSIGN(const std::string value, attribute_value(node, attribute));
      attributes.push_back(detail::formatted("{{}, {}}", string_literal(attribute.name), value));
    }
    std::string types;
    for (const ElementType type : detail::data_types_of(node)) types += ", " + type_enumerator(type);
    const auto operand = [&](const StaticModel::Operand& each) { return operand_text(each); };
    return (node.name.empty() ? "" : "  // " + string_literal(node.name) + "\n") +
           detail::formatted("  steps.call<v1::ops::{}, {}{}>(\n      {", struct_of(node),
                             node.since_version(), types) +
           comma_list(attributes, std::identity()) + "},\n      {" + comma_list(call.inputs, operand) +
           "},\n      {" + comma_list(call.outputs, operand) + "});\n";
  }

  std::string sizes() const {
    std::string text = detail::formatted(
        "inline constexpr std::size_t tensor_bytes = {};\n"
        "inline constexpr std::size_t arena_bytes = tensor_bytes + tyke::compiled::v1::scratch_bytes({}, "
        "\"{}\");\n",
        model_.tensor_bytes, model_.scratch_bytes, isa_name);
    if (side_file_ != nullptr)
      text += detail::formatted("inline constexpr std::size_t weights_bytes = {};\n", side_file_->size());
    return text + '\n';
  }

  std::string signature() const {
    std::string comment = "/// Runs the model. No two arguments may overlap.\n";
    std::string parameters;
    for (const auto& [side, ports] :
         {std::pair("input", &model_.inputs), std::pair("output", &model_.outputs)}) {
      for (std::size_t i = 0; i < ports->size(); ++i) {
        const StaticModel::Port& port = (*ports)[i];
        comment += detail::formatted("/// - {}_{} is {}: {}{}\n", side, i, string_literal(port.value->name()),
                                     port.operand.type, port.operand.shape);
        parameters +=
            detail::formatted("{}{}* {}_{}, ", ports == &model_.inputs ? "[[maybe_unused]] const " : "",
                              pointee_of(port.operand.type), side, i);
      }
    }
    comment += "/// - arena is `arena_bytes` of working memory, aligned to 64\n";
    parameters += "std::byte* arena";
    if (side_file_ != nullptr) {
      comment += "/// - weights is the `weights_bytes` of the side file, aligned to 16\n";
      parameters += ", [[maybe_unused]] const std::byte* weights";
    }
    return comment + "inline tyke::Status run(" + parameters +
           ") {\n  namespace v1 = tyke::compiled::v1;\n  using Type [[maybe_unused]] = v1::Type;\n"
           "  v1::Steps steps(arena + tensor_bytes, arena_bytes - tensor_bytes);\n";
  }

  const StaticModel& model_;
  detail::OutputFile& header_;
  detail::OutputFile* side_file_;
  std::vector<std::string> weight_addresses_;
};

}  // namespace

Status write_model_header(const StaticModel& model, std::string_view name_space, detail::OutputFile& header,
                          detail::OutputFile* side_file) {
  return ModelHeaderWriter(model, header, side_file).write(name_space);
}

}  // namespace tyke::cli
