#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "tyke/core/executor.hpp"
#include "tyke/core/log.hpp"
#include "tyke/core/tensor.hpp"
#include "tyke/graph/pass.hpp"

namespace tyke {

class Provider;

/// What one run may use. Passing a limit is `run_failed`. They also hold while constants are folded.
struct Limits {
  /// Bytes of tensors and scratch in use at once. Weights and the host's inputs do not count.
  std::uint64_t memory = std::uint64_t{4} << 30;
  std::size_t rank = max_rank;        ///< It can only be lowered.
  std::size_t depth = 32;             ///< Of nested subgraphs, and of function calls.
  std::uint64_t trips = 10'000'000;   ///< Of all loops together.
  std::chrono::milliseconds time{0};  ///< Zero sets no deadline.
};

struct SessionOptions {
  std::size_t threads = 0;       ///< Of the session's own pool; 0 for one on each available core.
  Executor* executor = nullptr;  ///< Used in place of that pool. It must outlive the session.
  PassSet passes = PassSet::all();
  bool strict = false;  ///< Refuses what the standard does not have, such as narrow floats beyond the spec.
  Limits limits{};
  std::vector<std::shared_ptr<Provider>> providers{};  ///< In order of priority, all before the CPU's.
  Log log{};
  const std::atomic<bool>* cancel = nullptr;  ///< Setting it from any thread ends `Session::create`.
  bool allow_newer_opset = false;             ///< As in `ResolveOptions`.
  /// Products, convolutions and attention take denormal floats for zero, since many CPUs are slow on them.
  bool flush_denormals = true;
  /// Key-value caches come out as values of `Kind::cache`, which the next run extends without a copy.
  bool grow_caches = false;
};

/// The time that runs spent in one node, its subgraphs aside.
struct NodeTime {
  const Node* node = nullptr;
  double seconds = 0;
  std::size_t calls = 0;
};

struct RunOptions {
  /// Setting it from any thread ends the run.
  const std::atomic<bool>* cancel = nullptr;

  /// The host's memory for the outputs, by position. Each has its output's type and at least as many
  /// elements, in any shape; the result then lies at its start. An output with a `Tensor()` here gets the
  /// session's memory.
  std::span<const Tensor> output_buffers{};

  /// The run adds its times here, in one entry for each node.
  std::vector<NodeTime>* profile = nullptr;

  /// The positions of the outputs to compute, or none for all. The others come back empty, and the nodes that
  /// only they need do not run.
  std::span<const std::size_t> only_outputs{};
};

}  // namespace tyke
