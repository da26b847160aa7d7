// The one function through which a build that dispatches reaches the kernels of an instruction set.

#include "shard.hpp"

extern "C" void TYKE_DETAIL_TARGET_ENTRY(std::vector<tyke::detail::Shard>& shards) {
  using namespace tyke::detail;
  for (Shard (*const shard)() : {TYKE_DETAIL_TARGET_SHARDS}) shards.push_back(shard());
}
