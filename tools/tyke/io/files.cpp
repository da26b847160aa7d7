#include "files.hpp"

#include <cctype>
#include <filesystem>

#include "tyke/io/load_model.hpp"
#include "tyke/io/save_model.hpp"
#include "tyke/io/value_file.hpp"

#if TYKE_WITH_CHECKER
#include "tyke/io/checked.hpp"
#endif

namespace tyke::cli {

Result<Model> read_model(const std::string& path) { return load_model(path); }

Result<Model> skim_model(const std::string& path) { return load_model(path, {.skims_weights = true}); }

Result<Model> read_model(const std::string& path, OutputFiles& outputs) {
  std::vector<std::string> read{path};
  detail::ModelFolder folder = detail::ModelFolder::of_file(path);
  folder.note_paths_in(read);
  Result<Model> model = detail::read_model_file(path, folder, {});
  for (const std::string& file : read) outputs.protect(file);
  return model;
}

Result<Model> read_model_to_rewrite(const std::string& path, const std::string& new_path,
                                    OutputFiles& outputs) {
  const bool in_place = detail::destination_of(path) == detail::destination_of(new_path);
  return in_place ? read_model(path) : read_model(path, outputs);
}

Status add_model(OutputFiles& outputs, const Model& model, const std::string& path, bool external_data) {
  return detail::add_model(outputs, model, path,
                           external_data ? SaveOptions{.max_embedded_bytes = 0} : SaveOptions{});
}

Result<Value> read_value(const std::string& path, ValueType declared) { return load_value(path, declared); }

Status add_value(OutputFiles& outputs, const Value& value, const std::string& path, const NodeArg& declared) {
  TYKE_ASSIGN(const std::string bytes, serialize_value(value, declared.value_type(), declared.name()));
  return outputs.add(path, bytes);
}

bool path_exists(const std::string& path) {
  std::error_code error;
  return std::filesystem::exists(path, error);
}

std::string extension_of(const std::string& path) {
  std::string extension = std::filesystem::path(path).extension().string();
  for (char& c : extension) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return extension;
}

Status check_with_onnx([[maybe_unused]] const std::string& path) {
#if TYKE_WITH_CHECKER
  return check_model_file(path);
#else
  return fail(Code::not_built, "ONNX's checker is left out of this build; add it with -Dchecker=enabled");
#endif
}

}  // namespace tyke::cli
