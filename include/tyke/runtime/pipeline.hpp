#pragma once

// From a model as it was loaded to the graph that a session runs.

#include <algorithm>
#include <cstddef>
#include <limits>
#include <string_view>

#include "tyke/graph/lowering/keep_in_float.hpp"
#include "tyke/graph/lowering/lower_chains.hpp"
#include "tyke/graph/lowering/lower_channels_last.hpp"
#include "tyke/graph/lowering/lower_products.hpp"
#include "tyke/graph/lowering/lower_quantized.hpp"
#include "tyke/graph/optimize.hpp"
#include "tyke/runtime/custom_types.hpp"
#include "tyke/runtime/evaluate.hpp"
#include "tyke/runtime/partition.hpp"

namespace tyke {

/// What `optimize` needs in order to fold constants with these kernels, and to fuse only into those that are
/// built. The registry must outlive it.
inline PassContext pass_context(const KernelRegistry& kernels, const SessionOptions& options = {}) {
  PassContext context;
  context.passes = options.passes;
  context.resolve.strict = options.strict;
  context.resolve.allow_newer_opset = options.allow_newer_opset;
  context.resolve.max_depth = options.limits.depth;
  context.resolve.max_dense_bytes = static_cast<std::size_t>(
      std::min<std::uint64_t>(options.limits.memory / 2, std::numeric_limits<std::size_t>::max()));
  context.resolve.log = options.log;
  context.resolve.infer_custom = [&kernels](Node& node) {
    for (const detail::Registration& kernel : kernels.candidates(node.domain, node.op_type)) {
      const bool serves = KernelRegistry::serves(kernel, kernel.def.provider(), node.opset, node.opset);
      if (serves && detail::takes_types(kernel, node)) return detail::infer_custom_types(kernel, node);
    }
    return Status();
  };
  context.evaluate = [&kernels, limits = options.limits,
                      watchdog = detail::Watchdog(options.limits, options.cancel)](
                         const Node& node, std::size_t max_bytes) -> Result<std::vector<Tensor>> {
    TYKE_TRY(watchdog.check());
    // The limit also counts scratch, which may hold narrow tensors as floats.
    constexpr std::uint64_t scratch_factor = 8;
    constexpr std::uint64_t fixed_scratch = 4 << 20;
    Limits tighter = limits;
    if (max_bytes < limits.memory / scratch_factor) {
      tighter.memory = std::min(limits.memory, max_bytes * scratch_factor + fixed_scratch);
    }
    TYKE_ASSIGN(std::vector<Tensor> results, detail::evaluate(kernels, node, tighter, watchdog));
    for (const Tensor& result : results) {
      if (result.byte_size() > max_bytes) return fail(Code::run_failed, "its result is too large to keep");
    }
    return results;
  };
  context.has_kernel = [&kernels](std::string_view domain, std::string_view op, ElementType type) {
    return kernels.find(domain, op, detail::spec::newest_opset(domain), type) != nullptr;
  };
  // A call of a function stays if there is a kernel of its name, and a node that a host's kernel runs is not
  // fused.
  context.keep = [&kernels](const Node& node) {
    if (!node.schema) return !kernels.candidates(node.domain, node.op_type).empty();
    const detail::Registration* const kernel = detail::find_kernel(kernels, node);
    return kernel != nullptr && kernel->custom;
  };
  return context;
}

namespace detail {

/// Providers see the model after the passes that only simplify it, and before those that fuse tyke's
/// operators.
inline Status offer_to_providers(Model& model, PassContext context, const SessionOptions& options,
                                 Partition& partition) {
  PassSet simplifying;
  for (const Pass pass :
       {Pass::inline_functions, Pass::fold_constants, Pass::remove_no_ops, Pass::remove_dead_code}) {
    if (context.passes.contains(pass)) simplifying = simplifying.with(pass);
  }
  context.passes = simplifying;
  TYKE_TRY(optimize(model, context).status());
  for (const std::shared_ptr<Provider>& provider : options.providers) {
    if (!provider) return fail(Code::bad_argument, "a provider is null");
    if (const Status status = partition.offer(model, model.graph, *provider); !status.ok()) {
      return within(formatted("provider '{}'", provider->name()), status);
    }
    TYKE_TRY(resolve(model, context.resolve));
  }
  return {};
}

/// Leaves the model resolved, optimised and divided among the providers. Lowering brings in operators that
/// are not for storing, and that are fast only with packed weights.
inline Status prepare_model(Model& model, PassContext context, const SessionOptions& options,
                            Partition& partition, bool lower = true) {
  context.passes = context.passes.with(Pass::inline_functions);  // there is no other way to run a function
  if (!options.providers.empty()) {
    TYKE_TRY(offer_to_providers(model, context, options, partition));
    context.keep = [&partition, keep = context.keep](const Node& node) {
      return partition.is_claimed(node) || keep(node);
    };
  }
  TYKE_TRY(optimize(model, context).status());
  if (lower) {
    TYKE_TRY(lower_quantized(model, context));
    TYKE_TRY(lower_products(model, context));
    TYKE_TRY(lower_channels_last(model, context));
  }
  TYKE_TRY(keep_in_float(model, context));
  return lower ? lower_chains(model, context) : Status();
}

}  // namespace detail
}  // namespace tyke
