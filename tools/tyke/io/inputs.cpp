#include <algorithm>
#include <cmath>
#include <filesystem>

#include "../print.hpp"
#include "../progress.hpp"
#include "../values/errors.hpp"
#include "inputs.hpp"
#include "literals.hpp"
#include "npz.hpp"
#include "tyke/compute/convert/convert.hpp"
#include "tyke/io/npy.hpp"
#include "tyke/platform/input_file.hpp"

namespace tyke::cli {

namespace {

bool is_folder(const std::string& path) {
  std::error_code error;
  return std::filesystem::is_directory(path, error);
}

bool has_value_for(const Inputs& values, const NodeArg& input) {
  return std::ranges::count(values, input.name(), &NamedValue::name) != 0;
}

const NodeArg* input_named(const Session& session, std::string_view name) {
  const NodeArg* const input = session.graph().find_arg(name);
  return input != nullptr && input->is_graph_input() ? input : nullptr;
}

std::string names_of_inputs(const Session& session) {
  std::vector<std::string> names;
  for (const NodeArg* input : session.inputs()) names.push_back("'" + input->name() + "'");
  return names.empty() ? "none" : joined(names);
}

/// The input that NAME=VALUE names, or null. A name may itself hold '=', so the longest counts.
const NodeArg* assigned_input(const Session& session, std::string_view assignment) {
  const NodeArg* found = nullptr;
  for (std::size_t end = assignment.find('='); end != std::string::npos;
       end = assignment.find('=', end + 1)) {
    if (const NodeArg* input = input_named(session, assignment.substr(0, end))) found = input;
  }
  return found;
}

Result<std::vector<NpzEntry>> read_npz(const std::string& path) {
  TYKE_ASSIGN(const auto file, detail::InputFile::open(path));
  Result<std::vector<NpzEntry>> entries = parse_npz(file->bytes());
  if (!entries.ok()) return detail::within(path, entries.status());
  return entries;
}

Status add_entry(const std::string& path, const NpzEntry& entry, const NodeArg& input, Inputs& values) {
  const Result<Tensor> tensor = parse_npy(entry.bytes, input.type().element);
  if (!tensor.ok()) return detail::within(detail::formatted("{}: '{}'", path, entry.name), tensor.status());
  values.push_back({input.name(), *tensor});
  return {};
}

/// The files and the folders of input_N.pb that the path stands for.
Status find_samples(const std::string& path, std::vector<std::string>& samples) {
  if (!is_folder(path) || path_exists(path + "/input_0.pb")) return samples.push_back(path), Status();
  std::vector<std::string> found;
  std::error_code error;
  for (const std::filesystem::directory_entry& entry : std::filesystem::directory_iterator(path, error)) {
    const std::string inner = entry.path().string();
    const std::string extension = extension_of(inner);
    const bool holds_values =
        is_image_file(inner) || extension == ".npy" || extension == ".npz" || extension == ".pb";
    const bool is_hidden = entry.path().filename().string().starts_with('.');
    if (!is_hidden && (holds_values || path_exists(inner + "/input_0.pb"))) found.push_back(inner);
  }
  if (found.empty())
    return detail::fail_long(Code::bad_argument,
                             "'{}' has no image, .npy, .npz or .pb file, and no folder of input_N.pb", path);
  std::ranges::sort(found);
  samples.insert(samples.end(), found.begin(), found.end());
  return {};
}

}  // namespace

Status read_input_folder(const Session& session, const std::string& folder, Inputs& values) {
  if (!is_folder(folder)) return detail::fail_long(Code::bad_argument, "there is no folder '{}'", folder);
  const Inputs given = values;
  for (std::size_t i = 0; i < session.inputs().size(); ++i) {
    const NodeArg& input = *session.inputs()[i];
    if (has_value_for(given, input)) continue;
    const Result<Value> value =
        read_value(detail::formatted("{}/input_{}.pb", folder, i), input.value_type());
    if (!value.ok()) return detail::within(detail::formatted("input '{}'", input.name()), value.status());
    values.push_back({input.name(), *value});
  }
  return {};
}

bool has_all_inputs(const Session& session, const Inputs& values) {
  return std::ranges::all_of(session.inputs(),
                             [&](const NodeArg* input) { return has_value_for(values, *input); });
}

Status convert_float_inputs(const Session& session, Inputs& values, ElementSet types, bool with_note) {
  for (NamedValue& named : values) {
    const NodeArg* const input = input_named(session, named.name);
    const Tensor given = named.value.tensor();
    const ElementType type = input != nullptr ? input->type().element : given.type();
    if (named.value.kind() != Value::Kind::tensor || type == given.type() || !types.contains(type) ||
        !detail::float_types.contains(given.type()))
      continue;
    TYKE_ASSIGN(Tensor converted, Tensor::allocate(type, given.shape()));
    detail::convert(given.type(), given.data(), 0, type, converted.data(), 0, given.size(),
                    {.saturate = false});
    named.value = converted;
    if (!with_note) continue;
    const std::size_t lost = errors_between(converted, given).not_finite;
    note("input '{}' is rounded from {} to {}{}", printable(named.name), given.type(), type,
         lost == 0 ? "" : detail::formatted(", which cannot hold {} of its elements", lost));
  }
  return {};
}

void InputFlags::declare(Flags& flags) {
  flags.add(
      "--input", "NAME=VALUE", assignments_,
      "An input from a .npy, .npz, .pb or image file, or a literal such as 16000 or [1,2]. A file alone is "
      "the one input that is left, or a .npz file of several; may be repeated");
  flags.add("--input-dir", "DIR", folder_,
            "A folder of input_N.pb, N counting the inputs that have no initializer");
  images_.declare(flags);
}

void InputFlags::declare_with_samples(Flags& flags) {
  flags.add("--samples", "PATH", samples_,
            "A file with the inputs of one run, or a folder of such; may be repeated. --input gives what "
            "they share");
  declare(flags);
}

void InputFlags::protect_from(OutputFiles& outputs) const {
  for (const std::string& assignment : assignments_) {
    for (const std::string& path : {assignment, assignment.substr(assignment.rfind('=') + 1)}) {
      if (path_exists(path)) outputs.protect(path);
    }
  }
  for (const std::string& path : samples_) outputs.protect(path);
}

Status InputFlags::read_one(const NodeArg& input, const std::string& text, Inputs& values) const {
  if (extension_of(text) == ".npz") {
    TYKE_ASSIGN(const std::vector<NpzEntry> entries, read_npz(text));
    const auto found =
        entries.size() == 1 ? entries.begin() : std::ranges::find(entries, input.name(), &NpzEntry::name);
    if (found != entries.end()) return add_entry(text, *found, input, values);
    return detail::fail_long(Code::bad_argument, "'{}' has {} arrays, and none is called '{}'", text,
                             entries.size(), input.name());
  }
  const bool is_literal = (!path_exists(text) || is_folder(text)) && looks_like_literal(text, input);
  if (!is_literal && !is_image_file(text)) {
    TYKE_ASSIGN(const Value value, read_value(text, input.value_type()));
    return values.push_back({input.name(), value}), Status();
  }
  const Result<Tensor> tensor = is_literal ? parse_literal(text, input) : images_.read(text, input);
  if (!tensor.ok()) return detail::within(detail::formatted("input '{}'", input.name()), tensor.status());
  return values.push_back({input.name(), *tensor}), Status();
}

Status InputFlags::read_whole_file(const Session& session, const std::string& path, Inputs& values) const {
  if (is_folder(path)) return read_input_folder(session, path, values);
  std::vector<const NodeArg*> left;
  for (const NodeArg* input : session.inputs()) {
    if (!has_value_for(values, *input)) left.push_back(input);
  }
  if (extension_of(path) != ".npz") {
    if (left.size() == 1) return read_one(*left.front(), path, values);
    return detail::fail_long(Code::bad_argument, "'{}' needs NAME= before it, since the model takes {}", path,
                             names_of_inputs(session));
  }
  TYKE_ASSIGN(const std::vector<NpzEntry> entries, read_npz(path));
  for (const NpzEntry& entry : entries) {
    const NodeArg* input = input_named(session, entry.name);
    if (input == nullptr && entries.size() == 1 && left.size() == 1) input = left.front();
    if (input == nullptr) {
      return detail::fail_long(Code::bad_argument, "'{}' has an array '{}', but the model takes {}", path,
                               entry.name, names_of_inputs(session));
    }
    if (!has_value_for(values, *input)) TYKE_TRY(add_entry(path, entry, *input, values));
  }
  return {};
}

Result<Inputs> InputFlags::read_with(const Session& session, const std::string& sample) const {
  Inputs values;
  std::vector<std::string> whole_files;
  for (const std::string& assignment : assignments_) {
    const std::size_t equals = assignment.find('=');
    if (const NodeArg* input = assigned_input(session, assignment)) {
      TYKE_TRY(read_one(*input, assignment.substr(input->name().size() + 1), values));
    } else if (path_exists(assignment)) {
      whole_files.push_back(assignment);
    } else if (equals != std::string::npos) {
      return detail::fail_long(Code::bad_argument, "the model has no input '{}'; it takes {}",
                               assignment.substr(0, equals), names_of_inputs(session));
    } else {
      return detail::fail_long(Code::bad_argument,
                               "--input takes NAME=FILE, NAME=VALUE or a file, and there is no file '{}'",
                               assignment);
    }
  }
  if (!sample.empty()) whole_files.push_back(sample);
  for (const std::string& path : whole_files) TYKE_TRY(read_whole_file(session, path, values));
  if (!folder_.empty()) TYKE_TRY(read_input_folder(session, folder_, values));
  return values;
}

Result<Inputs> InputFlags::read(const Session& session) const {
  TYKE_ASSIGN(Inputs values, read_with(session, {}));
  TYKE_TRY(convert_float_inputs(session, values, detail::narrow_floats, true));
  return values;
}

Result<std::vector<Inputs>> InputFlags::read_samples(const Session& session) const {
  std::vector<std::string> paths;
  for (const std::string& path : samples_) TYKE_TRY(find_samples(path, paths));
  if (paths.empty()) paths.emplace_back();
  std::vector<Inputs> samples;
  for (Progress progress("reading", paths.size()); const std::string& path : paths) {
    TYKE_ASSIGN(samples.emplace_back(), read_with(session, path));
    TYKE_TRY(convert_float_inputs(session, samples.back(), detail::narrow_floats, samples.size() == 1));
    progress.advance();
  }
  return samples;
}

}  // namespace tyke::cli
