#pragma once

#include <string_view>

#include "tyke/registry/kernel_registry.hpp"

#if defined(TYKE_PRECOMPILED)

namespace tyke {

/// The kernels that the build system compiled, in shards, for its selection. If it dispatches, they are the
/// best that this CPU runs.
const KernelRegistry& builtin_kernels();

/// Those for one instruction set, such as "avx2". It is `bad_argument` if the build or this CPU lacks that.
Result<const KernelRegistry*> builtin_kernels_for(std::string_view isa);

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
