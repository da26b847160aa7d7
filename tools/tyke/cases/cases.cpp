#include "cases.hpp"

#include <algorithm>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "../io/files.hpp"
#include "../io/inputs.hpp"
#include "../values/values.hpp"
#include "tyke/graph/printable.hpp"
#include "tyke/platform/input_file.hpp"

namespace tyke::cli {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> folders_in(const std::string& folder, std::string_view prefix = {}) {
  std::vector<std::string> found;
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
    if (entry.is_directory(error) && entry.path().filename().string().starts_with(prefix))
      found.push_back(entry.path().string());
  }
  std::ranges::sort(found);
  return found;
}

Result<Tolerance> read_tolerance(const std::string& path) {
  Tolerance tolerance;
  if (!path_exists(path)) return tolerance;
  TYKE_ASSIGN(const auto file, detail::InputFile::open(path));
  try {
    const nlohmann::json settings = nlohmann::json::parse(file->bytes());
    return Tolerance{settings.value("rtol", tolerance.relative), settings.value("atol", tolerance.absolute)};
  } catch (const nlohmann::json::exception& error) {
    return detail::fail_long(Code::bad_argument, "{}: {}", path, error.what());
  }
}

/// How the results differ from a data set's; empty if they do not.
Result<std::string> run_data_set(const Session& session, const std::string& folder, Tolerance tolerance) {
  Inputs inputs;
  TYKE_TRY(read_input_folder(session, folder, inputs));
  TYKE_ASSIGN(const std::vector<Value> outputs, session.run_named(inputs));
  const auto expected_file = [&](std::size_t i) { return detail::formatted("{}/output_{}.pb", folder, i); };
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const NodeArg& declared = *session.outputs()[i];
    TYKE_ASSIGN(const Value expected, read_value(expected_file(i), declared.value_type()));
    const std::string found = difference(outputs[i], expected, tolerance);
    if (!found.empty()) return detail::formatted("output {} '{}': {}", i, printable(declared.name()), found);
  }
  return path_exists(expected_file(outputs.size()))
             ? detail::formatted("the model has only {} outputs", outputs.size())
             : std::string();
}

}  // namespace

void find_cases(const std::string& folder, std::vector<std::string>& cases, int levels) {
  if (path_exists((fs::path(folder) / "model.onnx").string())) return cases.push_back(folder);
  if (levels == 0) return;
  for (const std::string& inner : folders_in(folder)) find_cases(inner, cases, levels - 1);
}

Result<std::string> run_case(const std::string& folder, OpenSession open) {
  TYKE_ASSIGN(const Tolerance tolerance, read_tolerance(folder + "/data.json"));
  TYKE_ASSIGN(const Session session, open(folder + "/model.onnx"));
  const std::vector<std::string> data_sets = folders_in(folder, "test_data_set_");
  if (data_sets.empty())
    return detail::fail_long(Code::bad_argument, "'{}' has no folder test_data_set_N", folder);
  for (const std::string& data_set : data_sets) {
    TYKE_ASSIGN(const std::string mismatch, run_data_set(session, data_set, tolerance));
    if (!mismatch.empty())
      return detail::formatted("{}: {}", fs::path(data_set).filename().string(), mismatch);
  }
  return std::string();
}

}  // namespace tyke::cli
