#pragma once

#include <cstddef>
#include <limits>
#include <string>

namespace tyke {

struct LoadOptions {
  /// Where external data lies. The default is the model's folder; a model in memory has none.
  std::string external_data_folder{};

  /// Lets large tensors that are aligned in their file stay there, mapped, so that they cost no time and no
  /// memory until they are read. Turn it off if the file may be overwritten in place while the model is in
  /// use.
  bool map_weights = true;

  /// How much memory the tensors that are copied may take.
  std::size_t max_bytes = std::numeric_limits<std::size_t>::max();

  /// Not for hosts: maps large initializers even where they are not aligned, for a caller that reads only
  /// their types and shapes.
  bool skims_weights = false;
};

}  // namespace tyke
