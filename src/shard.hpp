#pragma once

#include <cstddef>
#include <vector>

#include "tyke/registry/generated/family_list.hpp"

namespace tyke::detail {

struct KernelEntry;

/// The table of one family's selected kernels.
struct Shard {
  const KernelEntry* entries = nullptr;
  std::size_t count = 0;
};

/// Appends the shards of one instruction set.
using AddShards = void(std::vector<Shard>& shards);

#define TYKE_DETAIL_DECLARE_SHARD(family) Shard family##_shard();
TYKE_DETAIL_FAMILIES(TYKE_DETAIL_DECLARE_SHARD)

}  // namespace tyke::detail
