#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "command.hpp"
#include "function_bodies.hpp"
#include "print.hpp"
#include "tyke/spec/spec.hpp"

namespace tyke::cli {
namespace {

/// The operators of the default domain whose type lists have float but lack one other type.
class TypeHoles {
 public:
  TypeHoles(int opset, ElementType type) : opset_(opset), type_(type) {
    for (const detail::spec::OperatorRow& row : detail::spec::operators) {
      if (detail::spec::domains[row.domain].name.count != 0) continue;
      if (const std::optional<Schema> schema = in_force(detail::spec::text_of(row.name))) examine(*schema);
    }
  }

  std::vector<std::string> missing;
  std::vector<std::string> derivable;
  std::vector<std::string>
      partial;  ///< Those that have the type on only some float variables, with the others.

 private:
  using Schema = detail::spec::Schema;

  std::optional<Schema> in_force(std::string_view op) const {
    const std::optional<Schema> schema = detail::spec::find_schema({}, op, opset_);
    return schema && schema->standard() && !schema->deprecated() ? schema : std::nullopt;
  }

  void examine(Schema schema) {
    std::string lacking;
    bool has_type = false;
    for (std::size_t index = 0; index < schema.variable_count(); ++index) {
      const detail::spec::Variable variable = schema.variable(index);
      const ElementSet types = variable.in_spec_anywhere();
      if (variable.role() == detail::spec::Role::fixed || !types.contains(ElementType::float32)) continue;
      has_type = has_type || types.contains(type_);
      if (!types.contains(type_)) lacking.append(lacking.empty() ? "" : ",").append(variable.name());
    }
    if (lacking.empty()) return;
    if (has_type) return partial.push_back(detail::formatted("{}({})", schema.name(), lacking));
    missing.emplace_back(schema.name());
    if (body_accepts_type(schema)) derivable.emplace_back(schema.name());
  }

  /// A row of the body that this opset means, or else of the newest; null for an operator that is no
  /// function.
  const BodyUse* body_of(Schema schema) const {
    const BodyUse* current = nullptr;
    const BodyUse* newest = nullptr;
    for (const BodyUse& use : body_uses) {
      if (use.function != schema.name()) continue;
      newest = &use;
      if (use.since == schema.since() && use.opset <= opset_) current = &use;
    }
    return current != nullptr ? current : newest;
  }

  bool body_accepts_type(Schema schema) const {
    const BodyUse* const body = body_of(schema);
    return body != nullptr && std::ranges::all_of(body_uses, [&](const BodyUse& use) {
             return use.function != schema.name() || use.since != body->since || use.opset != body->opset ||
                    accepts_type(use);
           });
  }

  bool accepts_type(const BodyUse& use) const {
    const std::optional<Schema> schema = in_force(use.op);
    const detail::spec::ArgumentRow* const input = schema ? schema->input(use.position) : nullptr;
    return input != nullptr && schema->variable(input->variable).in_spec().contains(type_);
  }

  int opset_;
  ElementType type_;
};

class Audit : public Command {
 public:
  void declare(Flags& flags) override {
    flags.add("--opset", "N", opset_, "The opset of ai.onnx to examine; by default the newest", 1,
              newest_opset);
    flags.add("--type", "T", type_, "The element type to look for; by default bfloat16");
    flags.add("--json", json_, "Print {\"opset\", \"type\", \"missing\", \"derivable\", \"partial\"}");
    flags.footer(
        "This examines the ONNX standard, not this build: for that see `tyke table`.\n\n"
        "Example:\n  tyke audit --opset 15 --type bfloat16");
  }

  Result<int> run() override {
    const ElementType type = element_type_from_name(type_);
    if (type == ElementType::undefined) {
      return detail::fail_long(Code::bad_argument, "--type: '{}' is none of {}", type_, ElementSet::all());
    }
    const TypeHoles holes(static_cast<int>(opset_), type);
    if (json_) {
      print(R"({"opset": {}, "type": "{}", "missing": {}, "derivable": {}, "partial": {}})", opset_, type,
            json_list(holes.missing), json_list(holes.derivable), json_list(holes.partial));
      return 0;
    }
    print("{} in opset {} of ai.onnx", type, opset_);
    show("missing", "operators that take float but not this type", holes.missing);
    show("derivable", "of those, functions whose bodies would accept it", holes.derivable);
    show("partial", "operators that take it, but not on these float variables", holes.partial);
    return 0;
  }

 private:
  static constexpr auto newest_opset = static_cast<std::uint64_t>(detail::spec::newest_opset({}));

  static std::string json_list(const std::vector<std::string>& names) {
    std::string items;
    for (const std::string& name : names) items.append(items.empty() ? "" : ", ").append(json_string(name));
    return detail::formatted("[{}]", items);
  }

  static void show(const char* title, const char* meaning, const std::vector<std::string>& names) {
    constexpr std::size_t width = 98;
    print("\n{} ({}): {}", title, names.size(), meaning);
    std::string line;
    for (const std::string& name : names) {
      if (line.size() + name.size() >= width) print(" {}", std::exchange(line, {}));
      line.append(" ").append(name);
    }
    if (!line.empty()) print(" {}", line);
  }

  std::uint64_t opset_ = newest_opset;
  std::string type_ = "bfloat16";
  bool json_ = false;
};

const CommandEntry audit_command(60, "audit", "List the holes in the ONNX standard's own type lists",
                                 std::make_unique<Audit>());

}  // namespace
}  // namespace tyke::cli
