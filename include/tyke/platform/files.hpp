#pragma once

// The system's calls on files, as `tyke::detail::os`. Paths are UTF-8, and a failed call sets `errno`.

#if defined(_WIN32)
#include "tyke/platform/files_windows.hpp"
#else
#include "tyke/platform/files_posix.hpp"
#endif
