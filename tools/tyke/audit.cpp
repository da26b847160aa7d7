#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "command.hpp"
#include "holes/type_holes.hpp"
#include "print.hpp"
#include "tyke/spec/spec.hpp"

namespace tyke::cli {
namespace {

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
