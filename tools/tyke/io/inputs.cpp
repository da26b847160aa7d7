#include "inputs.hpp"

#include <algorithm>
#include <filesystem>
#include <set>

#include "files.hpp"

namespace tyke::cli {
namespace {

/// A name may itself hold '=', so the longest that the model has counts.
Result<NamedValue> read_assignment(const Session& session, const std::string& assignment) {
  std::size_t equals = assignment.find('=');
  if (equals == std::string::npos)
    return detail::fail_long(Code::bad_argument, "--input takes NAME=FILE, not '{}'", assignment);
  ValueType type;
  for (std::size_t end = equals; end != std::string::npos; end = assignment.find('=', end + 1)) {
    const NodeArg* const input = session.graph().find_arg(std::string_view(assignment).substr(0, end));
    if (input == nullptr || !input->is_graph_input()) continue;
    equals = end;
    type = input->value_type();
  }
  TYKE_ASSIGN(Value value, read_value(assignment.substr(equals + 1), type));
  return NamedValue{assignment.substr(0, equals), std::move(value)};
}

}  // namespace

Result<std::vector<NamedValue>> read_inputs(const Session& session, std::span<const std::string> assignments,
                                            const std::string& folder) {
  std::vector<NamedValue> values;
  for (const std::string& assignment : assignments) {
    TYKE_ASSIGN(values.emplace_back(), read_assignment(session, assignment));
  }
  if (folder.empty()) return values;
  if (std::error_code error; !std::filesystem::is_directory(folder, error)) {
    return detail::fail_long(Code::bad_argument, "there is no folder '{}'", folder);
  }
  std::set<std::string> assigned;
  for (const NamedValue& value : values) assigned.insert(value.name);
  for (std::size_t i = 0; i < session.inputs().size(); ++i) {
    const NodeArg& input = *session.inputs()[i];
    if (assigned.contains(input.name())) continue;
    const Result<Value> value =
        read_value(detail::formatted("{}/input_{}.pb", folder, i), input.value_type());
    if (!value.ok()) return detail::within(detail::formatted("input '{}'", input.name()), value.status());
    values.push_back({input.name(), *value});
  }
  return values;
}

}  // namespace tyke::cli
