// Gathers the shards' tables into one registry.

#include "tyke/registry/builtin.hpp"

#include <vector>

#include "shard.hpp"
#include "tyke/registry/select/macro_selection.hpp"

#define TYKE_DETAIL_GET_SHARD(family) detail::family##_shard(),

const tyke::KernelRegistry& tyke::builtin_kernels() {
  static const KernelRegistry kernels = [] {
    std::vector<detail::KernelEntry> entries;
    for (const detail::Shard& shard : {TYKE_DETAIL_FAMILIES(TYKE_DETAIL_GET_SHARD)}) {
      entries.insert(entries.end(), shard.entries, shard.entries + shard.count);
    }
    return KernelRegistry(entries, detail::macro_settings);
  }();
  return kernels;
}
