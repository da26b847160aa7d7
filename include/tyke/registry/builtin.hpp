#pragma once

#include "tyke/registry/kernel_registry.hpp"

#if defined(TYKE_PRECOMPILED)

namespace tyke {

/// The kernels that the build system compiled, in shards, for its selection.
const KernelRegistry& builtin_kernels();

}  // namespace tyke

#else

#include "tyke/registry/select.hpp"
#include "tyke/registry/select/macro_selection.hpp"

namespace tyke {

/// The kernels that this unit's macros select, compiled here if this is called.
template <class Kernels = Select<detail::macro_selection> >
static const KernelRegistry& builtin_kernels() {
  static const KernelRegistry kernels(Kernels::entries(), detail::macro_settings);
  return kernels;
}

}  // namespace tyke

#endif
