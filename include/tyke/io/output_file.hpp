#pragma once

#include <string>
#include <string_view>

#include "tyke/platform/output_file.hpp"

namespace tyke {

/// Writes a file whole or not at all: a failure leaves what was at `path` before. If `path` is a link, the
/// file that it leads to is written.
inline Status write_file(const std::string& path, std::string_view bytes) {
  detail::OutputFile file(path);
  TYKE_TRY(file.write(bytes));
  return file.commit();
}

}  // namespace tyke
