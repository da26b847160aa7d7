#include "files.hpp"

#include "tyke/io/load_model.hpp"
#include "tyke/io/save_model.hpp"
#include "tyke/io/value_file.hpp"

#if TYKE_WITH_CHECKER
#include "tyke/io/checked.hpp"
#endif

namespace tyke::cli {

Result<Model> read_model(const std::string& path) { return load_model(path); }

Status write_model(const Model& model, const std::string& path, bool external_data) {
  return save_model(model, path, external_data ? SaveOptions{.max_embedded_bytes = 0} : SaveOptions{});
}

Result<Value> read_value(const std::string& path, ValueType declared) { return load_value(path, declared); }

Status write_value(const Value& value, const std::string& path, const NodeArg& declared) {
  return save_value(value, path, declared.value_type(), declared.name());
}

Status check_with_onnx([[maybe_unused]] const std::string& path) {
#if TYKE_WITH_CHECKER
  return check_model_file(path);
#else
  return fail(Code::not_built, "ONNX's checker is left out of this build; add it with -Dchecker=enabled");
#endif
}

}  // namespace tyke::cli
