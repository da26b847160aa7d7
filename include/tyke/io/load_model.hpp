#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "tyke/core/out_of_memory.hpp"
#include "tyke/io/file_kind.hpp"
#include "tyke/io/load_options.hpp"
#include "tyke/io/model_reader.hpp"
#include "tyke/io/wire/form.hpp"

namespace tyke {
namespace detail {

inline Result<Model> read_model(std::string_view bytes, const std::shared_ptr<InputFile>& file,
                                const ModelFolder& folder, const LoadOptions& options) {
  return catching_out_of_memory([&]() -> Result<Model> {
    const wire::Form form = form_of(bytes, wire::Content::ModelProto);
    if (form == wire::Form::subgraphs_too_deep) {
      return fail(Code::run_failed, "subgraphs nest deeper than {}, the nesting depth limit of the loader",
                  wire::max_subgraph_depth);
    }
    const wire::Message message(form == wire::Form::good ? bytes : std::string_view());
    if (!message.has(wire::ModelProto::graph))
      return invalid("not an ONNX model: {}", what_it_looks_like(bytes));
    WeightReader weights(
        options,
        options.external_data_folder.empty() ? folder : ModelFolder::at(options.external_data_folder), file);
    Model model;
    TYKE_TRY(ModelReader(weights, model).read(message));
    if (file) file->release(bytes);
    return model;
  });
}

inline Result<Model> read_model_file(const std::string& path, const ModelFolder& folder,
                                     const LoadOptions& options) {
  TYKE_ASSIGN(const auto file, InputFile::open(path));
  Result<Model> model = read_model(file->bytes(), file, folder, options);
  file->close();
  if (!model.ok()) return within(path, model.status());
  return model;
}

}  // namespace detail

/// Reads an `.onnx` file and its external data. The model is as the file has it: not yet resolved.
[[gnu::cold]] inline Result<Model> load_model(const std::string& path, const LoadOptions& options = {}) {
  return detail::read_model_file(path, detail::ModelFolder::of_file(path), options);
}

/// Reads a serialised ModelProto. The model keeps no reference to `bytes`.
inline Result<Model> parse_model(std::string_view bytes, const LoadOptions& options = {}) {
  return detail::read_model(bytes, nullptr, {}, options);
}

}  // namespace tyke
