#pragma once

// NumPy's .npz files: ZIP archives of .npy files.

#include <string>
#include <string_view>
#include <vector>

#include "tyke/core/message.hpp"

namespace tyke::cli {

struct NpzEntry {
  std::string name;   ///< Without ".npy".
  std::string bytes;  ///< Of a .npy file.
};

/// What `numpy.savez` and `numpy.savez_compressed` write. The arrays may have 4 GB together.
Result<std::vector<NpzEntry>> parse_npz(std::string_view archive);

Result<std::string> serialize_npz(const std::vector<NpzEntry>& entries);

}  // namespace tyke::cli
