#pragma once

#include <string_view>

#include "tyke/core/kernel.hpp"
#include "tyke/registry/kernel_def.hpp"

namespace tyke::detail {

/// A definition with its code.
struct KernelEntry {
  KernelDef def;
  const Kernel* kernel = nullptr;
  bool custom = true;                  ///< A host's own, which passes must not fuse away.
  std::string_view missing_feature{};  ///< The optional feature for want of which there is no kernel.
};

}  // namespace tyke::detail
