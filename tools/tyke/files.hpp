#pragma once

// The loader and the saver for the commands, so that only files.cpp includes protobuf.

#include <string>

#include "tyke/core/value.hpp"
#include "tyke/graph/model.hpp"

namespace tyke::cli {

Result<Model> read_model(const std::string& path);

/// With `external_data` the tensors go to PATH.data, as they do anyway past 2 GB.
Status write_model(const Model& model, const std::string& path, bool external_data = false);

Result<Value> read_value(const std::string& path, ValueType declared);
Status write_value(const Value& value, const std::string& path, const NodeArg& declared);

/// Runs ONNX's own checker. It is `not_built` without the checked tier.
Status check_with_onnx(const std::string& path);

}  // namespace tyke::cli
