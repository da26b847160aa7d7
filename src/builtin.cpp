// Gathers the shards' tables into one registry for each instruction set.

#include "tyke/registry/builtin.hpp"

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "shard.hpp"
#include "tyke/platform/cpu_features.hpp"
#include "tyke/registry/select/macro_selection.hpp"

#if defined(TYKE_DETAIL_DISPATCH)
extern "C" tyke::detail::AddShards tyke_kernels_avx512vnni, tyke_kernels_avx512, tyke_kernels_avx2;
#endif

namespace tyke::detail {
namespace {

struct Target {
  std::string_view isa;
  AddShards* add_shards;
};

#define TYKE_DETAIL_GET_SHARD(family) family##_shard(),
void add_baseline_shards(std::vector<Shard>& shards) {
  shards = {TYKE_DETAIL_FAMILIES(TYKE_DETAIL_GET_SHARD)};
}

/// The best first. A CPU that runs one runs those after it, which supply the operators that it leaves out.
constexpr Target targets[] = {
#if defined(TYKE_DETAIL_DISPATCH)
    {"avx512vnni", tyke_kernels_avx512vnni},
    {"avx512", tyke_kernels_avx512},
    {"avx2", tyke_kernels_avx2},
#endif
    {isa_name, add_baseline_shards}};
constexpr std::size_t baseline = std::size(targets) - 1;

bool runs_here(std::size_t target) { return target == baseline || cpu_runs(targets[target].isa); }

KernelRegistry gather(std::size_t best) {
  std::vector<KernelEntry> entries;
  for (const Target& target : std::span(targets).subspan(best)) {
    std::vector<Shard> shards;
    target.add_shards(shards);
    const KernelRegistry better(entries, {});
    for (const Shard& shard : shards) {
      for (const KernelEntry& entry : std::span(shard.entries, shard.count)) {
        if (better.candidates(entry.def.domain(), entry.def.name()).empty()) entries.push_back(entry);
      }
    }
  }
  BuildSettings settings = macro_settings;
  settings.isa = targets[best].isa;
  return {entries, settings};
}

template <std::size_t Index = 0>
const KernelRegistry& kernels_of(std::size_t target) {
  if constexpr (Index < baseline) {
    if (target != Index) return kernels_of<Index + 1>(target);
  }
  static const KernelRegistry kernels = gather(Index);
  return kernels;
}

}  // namespace
}  // namespace tyke::detail

const tyke::KernelRegistry& tyke::builtin_kernels() {
  std::size_t best = 0;
  while (!detail::runs_here(best)) ++best;
  return detail::kernels_of(best);
}

tyke::Result<const tyke::KernelRegistry*> tyke::builtin_kernels_for(std::string_view isa) {
  std::string names;
  for (std::size_t target = 0; target <= detail::baseline; ++target) {
    names.append(target != 0 ? ", " : "").append(detail::targets[target].isa);
    if (detail::targets[target].isa != isa) continue;
    if (!detail::runs_here(target))
      return fail(Code::bad_argument, "this CPU cannot run the kernels for {}", isa);
    return &detail::kernels_of(target);
  }
  return fail(Code::bad_argument, "this build has no kernels for '{}', only for {}", isa, names);
}
