#pragma once

#include <cstddef>
#include <string>

#include "tyke/core/out_of_memory.hpp"
#include "tyke/io/model_writer.hpp"
#include "tyke/io/output_files.hpp"

namespace tyke {

struct SaveOptions {
  /// If the tensors take more than this, those of a kilobyte or more go to the file PATH.data. The default
  /// leaves room for the rest of the model under protobuf's limit of 2 GB.
  std::size_t max_embedded_bytes = std::size_t{2000} * 1000 * 1000;
};

namespace detail {

inline std::size_t tensor_bytes_in(const Graph& graph) {
  const auto size_of = [](const StoredTensor& stored) {
    return stored.sparse ? stored.sparse->values.byte_size() + stored.sparse->indices.byte_size()
                         : stored.tensor.byte_size();
  };
  std::size_t bytes = 0;
  for (const NodeArg* value : graph.initializers()) bytes += size_of(*value->initializer());
  for (const Node* node : graph.nodes()) {
    for (const Attribute& attribute : node->attributes) {
      for (const StoredTensor& stored : attribute.tensors) bytes += size_of(stored);
      for (const auto& subgraph : attribute.graphs) bytes += tensor_bytes_in(*subgraph);
    }
  }
  return bytes;
}

inline Result<std::string> serialize_with(const Model& model, const ModelWriter::External& external) {
  return catching_out_of_memory([&] { return ModelWriter(model, external).write(); });
}

/// Adds the model's file to `files`, and its data file if it needs one.
inline Status add_model(OutputFiles& files, const Model& model, const std::string& path,
                        const SaveOptions& options) {
  constexpr std::size_t smallest_external = 1024;
  std::size_t tensor_bytes = tensor_bytes_in(model.graph);
  for (const Function& function : model.functions) tensor_bytes += tensor_bytes_in(function.body);
  if (tensor_bytes <= options.max_embedded_bytes) {
    TYKE_ASSIGN(const std::string bytes, serialize_with(model, {}));
    return files.add(path, bytes);
  }
  // If `path` is a link, the data lies beside the file that it leads to. A reader looks beside the link
  // first.
  const std::string data_path = destination_of(path) + ".data";
  const std::string location = file_name_of(data_path);
  if (const std::string other = real_path(folder_of(path) + location);
      !other.empty() && other != destination_of(data_path)) {
    return fail_long(Code::bad_argument, "the link '{}' would be read with the data in '{}', not in '{}'",
                     path, other, data_path);
  }
  TYKE_ASSIGN(OutputFile* const data, files.add(data_path));
  TYKE_ASSIGN(const std::string bytes, serialize_with(model, {data, location, smallest_external}));
  if (data->size() == 0) files.drop_last();
  return files.add(path, bytes);
}

}  // namespace detail

/// The model as a serialised ModelProto, with all its tensors inside.
inline Result<std::string> serialize_model(const Model& model) { return detail::serialize_with(model, {}); }

/// Writes an `.onnx` file, whole or not at all. Nodes are in the graph's order, so resolve an edited model
/// first.
inline Status save_model(const Model& model, const std::string& path, const SaveOptions& options = {}) {
  detail::OutputFiles files;
  TYKE_TRY(detail::add_model(files, model, path, options));
  return files.commit();
}

}  // namespace tyke
