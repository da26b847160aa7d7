#pragma once

#include <cstdint>

namespace tyke::detail::os {

enum class FileKind : std::uint8_t { missing, regular, folder, other };

struct FileFacts {
  FileKind kind = FileKind::missing;
  std::uint64_t size = 0;
  unsigned permissions = 0666;
};

}  // namespace tyke::detail::os
