#include <optional>
#include <string>
#include <vector>

#include "command.hpp"
#include "print.hpp"
#include "tyke/registry/builtin.hpp"
#include "tyke/registry/select/missing_kernels.hpp"
#include "tyke/registry/support.hpp"

namespace tyke::cli {
namespace {

std::string_view shown_domain(const Cell& cell) { return cell.domain.empty() ? "ai.onnx" : cell.domain; }

/// The cells of one type variable of one version.
struct VariableCells {
  Cell first;
  ElementSet in_spec{};
  ElementSet supported{};
  ElementSet built{};
};

/// Names whole groups of types by the group, so that a row stays short.
std::string grouped(ElementSet types) {
  using enum ElementType;
  constexpr std::pair<std::string_view, ElementSet> groups[] = {
      {"floats", {float16, bfloat16, float32, float64}},
      {"fp8", detail::fp8_types},
      {"ints", {int8, int16, int32, int64}},
      {"uints", {uint8, uint16, uint32, uint64}},
      {"complex", {complex64, complex128}}};
  if (types == ElementSet::all()) return "all";
  std::string text;
  for (const auto& [name, group] : groups) {
    if ((types & group) != group) continue;
    text.append(name).append(", ");
    types = types - group;
  }
  text += detail::formatted("{}", types);
  return text.substr(0, text.find_last_not_of(", ") + 1);
}

class TableCommand : public Command {
 public:
  void declare(Flags& flags) override {
    flags.add("--format", "FORMAT", format_, "md (the default), csv or json");
    flags.add("--op", "NAME", ops_, "Only this operator; may be repeated");
    flags.add("--newest", newest_, "Only each operator's newest version");
    flags.footer(
        "A cell is one version of an operator with one element type on one type variable.\n"
        "CSV and JSON have a row for each, with `in_spec` and `built`: a cell that has neither is forbidden\n"
        "by the spec, and one that is only built is a narrow float beyond it.");
  }

  Result<int> run() override {
    if (format_ != "md" && format_ != "csv" && format_ != "json") {
      return detail::fail_long(Code::bad_argument, "--format takes md, csv or json, not '{}'", format_);
    }
    for (const std::string& op : ops_) {
      bool known = false;
      each_cell([&](const Cell& cell) { known = known || names(op, cell); });
      if (!known) return detail::fail_long(Code::bad_argument, "there is no operator '{}'", op);
    }
    format_ == "md" ? print_markdown() : print_cells();
    return 0;
  }

 private:
  static bool names(const std::string& op, const Cell& cell) {
    return op.ends_with(cell.op) && (op == cell.op || op == detail::spelling_of(cell.domain, cell.op));
  }

  void each_wanted(FunctionRef<void(const Cell&, Support)> visit) const {
    each_cell([&](const Cell& cell) {
      if (!ops_.empty() && std::ranges::none_of(ops_, [&](const std::string& op) { return names(op, cell); }))
        return;
      if (newest_ && cell.since != detail::spec::versions_of(cell.domain, cell.op).back().since) return;
      visit(cell, support(builtin_kernels(), cell));
    });
  }

  void print_cells() const {
    const bool csv = format_ == "csv";
    const char* const row =
        csv ? "{},{},{},{},{},{},{}"
            : R"({"domain": "{}", "op": "{}", "since": {}, "variable": "{}", "type": "{}", )"
              R"("in_spec": {}, "built": {}})";
    std::string text = csv ? "domain,op,since,variable,type,in_spec,built" : "[";
    const auto word = [&](bool value) { return csv ? (value ? "1" : "0") : (value ? "true" : "false"); };
    each_wanted([&](const Cell& cell, Support state) {
      text += csv || text.size() == 1 ? "\n" : ",\n";
      text += detail::formatted(row, shown_domain(cell), cell.op, cell.since, cell.variable, cell.type,
                                word(state.in_spec), word(state.built));
    });
    print("{}{}", text, csv ? "" : "\n]");
  }

  void print_markdown() const {
    std::vector<VariableCells> rows;
    each_wanted([&](const Cell& cell, Support state) {
      if (cell.type == *ElementSet::all().begin()) rows.push_back({cell});
      const auto add = [&](ElementSet& types, bool member) {
        types = member ? types | ElementSet{cell.type} : types;
      };
      add(rows.back().in_spec, state.in_spec);
      add(rows.back().supported, state.supported);
      add(rows.back().built, state.built);
    });
    print(
        "A type that a row does not name is forbidden by the spec. `floats` is float16, bfloat16, float and "
        "double; `fp8` is\n"
        "the four float8e4m3 and float8e5m2 types; `ints` and `uints` have 8 to 64 bits; `all` is all 28 "
        "types.");
    std::optional<std::string_view> domain;
    for (const VariableCells& row : rows) {
      if (std::exchange(domain, row.first.domain) != row.first.domain) {
        print(
            "\n## {}\n\n| operator | since | variable | built | built beyond the spec | left out "
            "|\n|---|---|---|---|---|---|",
            shown_domain(row.first));
      }
      print("| {} | {} | {} | {} | {} | {} |", row.first.op, row.first.since, row.first.variable,
            grouped(row.built & row.in_spec), grouped(row.built - row.in_spec),
            grouped((row.in_spec | row.supported) - row.built));
    }
  }

  std::string format_ = "md";
  std::vector<std::string> ops_;
  bool newest_ = false;
};

const CommandEntry table_command(50, "table", "List each operator's types: built, left out or forbidden",
                                 std::make_unique<TableCommand>());

}  // namespace
}  // namespace tyke::cli
