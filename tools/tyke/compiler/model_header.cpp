#include <set>
#include <string>

#include "cpp_text.hpp"
#include "model_header.hpp"

namespace tyke::cli::compiler {
namespace {

class ModelHeaderWriter {
 public:
  ModelHeaderWriter(const Plan& plan, detail::OutputFile& header, detail::OutputFile* side_file)
      : plan_(plan), header_(header), side_file_(side_file) {}

  Status write(std::string_view name_space) {
    TYKE_TRY(header_.write(preamble() + formatted("\nnamespace {} {\nnamespace parts {\n\n", name_space)));
    TYKE_TRY(write_weights());
    std::string text = "namespace v2 = tyke::compiled::v2;\n";
    if (!plan_.general_operators.empty()) text += "namespace v1 = tyke::compiled::v1;\n";
    for (const std::string& declaration : plan_.declarations) text += declaration + '\n';
    text += sizes() + signature();
    for (std::size_t i = 0; i < plan_.steps.size(); ++i) text += statement(i);
    return header_.write(text + "  return {};\n}\n\n}  // namespace " + std::string(name_space) + '\n');
  }

 private:
  std::string preamble() const {
    std::string text =
        "// Written by `tyke compile`; do not edit. It needs tyke's headers, and xsimd's on a CPU with "
        "SIMD.\n"
        "// clang-format off\n#pragma once\n\n#include <bit>\n#include <cstddef>\n#include "
        "<cstdint>\n#include <limits>\n\n"
        "#include <tyke/compiled_v2.hpp>\n";
    if (!plan_.general_operators.empty()) text += "#include <tyke/compiled_v1.hpp>\n";
    for (const std::string& op : std::set(plan_.general_operators.begin(), plan_.general_operators.end()))
      text += formatted("#include TYKE_COMPILED_V1_OPERATOR({})\n", op);
    return text +
           "\nstatic_assert(std::endian::native == std::endian::little, \"the weights are "
           "little-endian\");\n";
  }

  /// Bytes in a string compile many times faster than a list of numbers.
  Status put_weights(std::string_view bytes) {
    if (side_file_ != nullptr) return side_file_->write(bytes);
    const std::size_t bytes_a_line = bytes.size() > 65536 ? 4096 : 32;
    std::string text;
    for (std::size_t at = 0; at < bytes.size(); at += bytes_a_line)
      text += "\n    " + string_literal(bytes.substr(at, bytes_a_line));
    return header_.write(text);
  }

  Status write_weights() {
    if (side_file_ == nullptr)
      TYKE_TRY(header_.write(
          "alignas(tyke::compiled::v2::weight_alignment) inline constexpr char stored_weights[] ="));
    std::size_t written = 0;
    for (const StoredBytes& stored : plan_.weights) {
      TYKE_TRY(put_weights(std::string(stored.offset - written, '\0')));
      TYKE_TRY(put_weights(*stored.bytes));
      written = stored.offset + stored.bytes->size();
    }
    TYKE_TRY(put_weights(std::string(plan_.stored_bytes() - written, '\0')));
    return side_file_ == nullptr ? header_.write(written != 0 ? ";\n\n" : " \"\";\n\n") : Status();
  }

  std::string address_of(const Operand& operand) const {
    using enum Buffer::Home;
    const Buffer& buffer = plan_.buffers[operand.buffer];
    std::string base = buffer.home == arena ? "arena" : "weights";
    std::size_t offset = buffer.place + operand.offset;
    if (buffer.home == input || buffer.home == output) {
      const std::string name = formatted("{}_{}", buffer.home == input ? "input" : "output", buffer.place);
      const Port& port = (buffer.home == input ? plan_.inputs : plan_.outputs)[buffer.place];
      if (operand.offset == 0 && operand.movement.empty() && operand.type == port.operand.type) return name;
      base = formatted("reinterpret_cast<{}std::byte*>({})", buffer.home == input ? "const " : "", name);
      offset = operand.offset;
    }
    return formatted("v2::at<{}>({}, {}{})", pointee_of(operand.type), base, offset, operand.movement);
  }

  std::string statement(std::size_t index) const {
    const Step& step = plan_.steps[index];
    const std::string indent(2 + 2 * step.depth, ' ');
    const Layer& layer = plan_.layers[step.layer];
    const bool starts_layer = index == 0 || plan_.steps[index - 1].layer != step.layer;
    std::string text = starts_layer && !layer.name.empty()
                           ? indent + "// " + string_literal(layer.name) + '\n' + indent
                           : indent;
    for (std::size_t at = 0; at < step.code.size(); ++at) {
      if (step.code[at] == mention_mark) {
        const std::size_t end = step.code.find(mention_mark, at + 1);
        text += address_of(plan_.mentions[std::stoul(step.code.substr(at + 1, end - at - 1))]);
        at = end;
      } else if (step.code[at] == scratch_mark.front()) {
        text += formatted("arena + {}", step.live_end);
      } else {
        text += step.code[at] == '\n' ? '\n' + indent : std::string(1, step.code[at]);
      }
    }
    return text + '\n';
  }

  std::string sizes() const {
    std::set<std::string> ends;
    for (const Step& step : plan_.steps) {
      if (!step.scratch.empty()) ends.insert(formatted(",\n    {} + {}", step.live_end, step.scratch));
    }
    std::string text =
        formatted("\ninline constexpr std::size_t arena_bytes = v2::arena_for({{}", plan_.tensor_bytes());
    for (const std::string& end : ends) text += end;
    text += formatted("});\n\n}  // namespace parts\n\ninline constexpr std::size_t tensor_bytes = {};\n",
                      plan_.tensor_bytes());
    text += "inline constexpr std::size_t arena_bytes = parts::arena_bytes;\n";
    for (const auto& [side, ports] :
         {std::pair("input", &plan_.inputs), std::pair("output", &plan_.outputs)}) {
      for (std::size_t i = 0; i < ports->size(); ++i)
        text += formatted("inline constexpr std::size_t {}_{}_bytes = {};\n", side, i,
                          (*ports)[i].operand.bytes());
    }
    if (side_file_ != nullptr)
      text += formatted("inline constexpr std::size_t weights_bytes = {};\n", side_file_->size());
    return text + '\n';
  }

  std::string signature() const {
    std::string comment = "/// Runs the model. No two arguments may overlap.\n";
    std::string parameters;
    for (const auto& [side, ports] :
         {std::pair("input", &plan_.inputs), std::pair("output", &plan_.outputs)}) {
      for (std::size_t i = 0; i < ports->size(); ++i) {
        const Port& port = (*ports)[i];
        comment += formatted("/// - {}_{} is {}: {}{}\n", side, i, string_literal(port.name),
                             port.operand.type, port.operand.shape);
        parameters += formatted("[[maybe_unused]] {}{}* {}_{}, ", ports == &plan_.inputs ? "const " : "",
                                pointee_of(port.operand.type), side, i);
      }
    }
    comment += "/// - arena is `arena_bytes` of working memory, aligned to 64\n";
    parameters += "std::byte* arena";
    std::string start = "  using namespace parts;\n";
    if (side_file_ != nullptr) {
      comment += "/// - weights is the `weights_bytes` of the side file, aligned to 16\n";
      parameters += ", [[maybe_unused]] const std::byte* weights";
    } else {
      start +=
          "  [[maybe_unused]] const auto* const weights = reinterpret_cast<const "
          "std::byte*>(stored_weights);\n";
    }
    return comment + "inline tyke::Status run(" + parameters + ") {\n" + start +
           "  if (!parts::v2::is_aligned(arena)) return tyke::Status(tyke::Code::bad_argument, \"the arena "
           "is not aligned to 64 bytes\");\n";
  }

  const Plan& plan_;
  detail::OutputFile& header_;
  detail::OutputFile* side_file_;
};

}  // namespace

Status write_model_header(const Plan& plan, std::string_view name_space, detail::OutputFile& header,
                          detail::OutputFile* side_file) {
  return ModelHeaderWriter(plan, header, side_file).write(name_space);
}

}  // namespace tyke::cli::compiler
