#pragma once

// What the commands that make a session share.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "command.hpp"
#include "io/inputs.hpp"
#include "tyke/runtime/session.hpp"

namespace tyke::cli {

class SessionFlags {
 public:
  /// Adds `--passes`, `--strict`, `--allow-newer-opset` and the limits.
  void declare(Flags& flags);
  /// Adds `--threads` and `--isa`.
  void declare_cpu(Flags& flags);

  Result<SessionOptions> options() const;
  Result<const KernelRegistry*> kernels() const;

  /// Loads a model for this build's kernels.
  Result<Session> open(const std::string& path, const Log& log = {}) const;

  /// The same for one that is in memory, which failures call `label`. `passes` replace those of the flag.
  Result<Session> open(Model model, const std::string& label, std::optional<PassSet> passes = {}) const;

  /// Runs only the portable passes.
  Result<PassReport> optimize(Model& model, std::optional<PassSet> passes = {}) const;

 private:
  std::uint64_t threads_ = 0;
  std::string isa_;
  std::string passes_ = "all";
  bool strict_ = false;
  bool allow_newer_opset_ = false;
  bool keep_denormals_ = false;
  std::uint64_t memory_ = Limits().memory;
  std::uint64_t rank_ = Limits().rank;
  std::uint64_t depth_ = Limits().depth;
  std::uint64_t trips_ = Limits().trips;
  double seconds_ = 0;
};

}  // namespace tyke::cli
