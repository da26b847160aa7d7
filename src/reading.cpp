// The reader of models, compiled once and, like loading.cpp, for size.

#include "tyke/io/load_model.hpp"

tyke::Result<tyke::Model> tyke::detail::precompiled_read(std::string_view bytes,
                                                         const std::shared_ptr<InputFile>& file,
                                                         const ModelFolder& folder,
                                                         const LoadOptions& options) {
  return read_model_here(bytes, file, folder, options);
}
