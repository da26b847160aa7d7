#pragma once

// The loader and the saver for the commands.

#include <string>

#include "tyke/core/value.hpp"
#include "tyke/graph/model.hpp"
#include "tyke/io/output_files.hpp"

namespace tyke::cli {

using detail::OutputFiles;

Result<Model> read_model(const std::string& path);

/// Quick however large the model is, but the elements of its large weights must not be read.
Result<Model> skim_model(const std::string& path);

/// Also protects the model and its external data from being overwritten by `outputs`.
Result<Model> read_model(const std::string& path, OutputFiles& outputs);

/// The same for a model that will be saved again at `new_path`, which may be its own.
Result<Model> read_model_to_rewrite(const std::string& path, const std::string& new_path,
                                    OutputFiles& outputs);

/// With `external_data` the tensors go to PATH.data, as they do anyway past 2 GB.
Status add_model(OutputFiles& outputs, const Model& model, const std::string& path, bool external_data);

Result<Value> read_value(const std::string& path, ValueType declared);

/// As a .pb file.
Status add_value(OutputFiles& outputs, const Value& value, const std::string& path, const NodeArg& declared);

bool path_exists(const std::string& path);

/// Such as ".png", in lower case.
std::string extension_of(const std::string& path);

/// Runs ONNX's own checker. It is `not_built` without the checked tier.
Status check_with_onnx(const std::string& path);

}  // namespace tyke::cli
