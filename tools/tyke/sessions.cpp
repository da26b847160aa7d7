#include "sessions.hpp"

#include <chrono>
#include <cmath>

#include "io/files.hpp"
#include "tyke/graph/optimize.hpp"
#include "tyke/registry/builtin.hpp"

namespace tyke::cli {

void SessionFlags::declare(Flags& flags) {
  flags.add("--passes", "LIST", passes_,
            "Graph passes, separated by commas: all (the default), none, a pass, or no_ and a pass. "
            "`tyke optimize --help` lists them");
  flags.add("--strict", strict_,
            "Refuse what the ONNX standard lacks, such as narrow floats beyond the spec");
  flags.add("--allow-newer-opset", allow_newer_opset_,
            "Run an opset that is newer than tyke knows as the newest known one");
  flags.add_size("--memory-limit", memory_, "Memory for a run's tensors, such as 512MB (default 4GB)");
  flags.add("--time-limit", "SECONDS", seconds_, "Time for a run (default none)");
  flags.add("--trip-limit", "N", trips_, "Trips of all loops in a run (default 10000000)");
  flags.add("--rank-limit", "N", rank_, "Axes of a tensor (default and at most 16)", 0, max_rank);
  flags.add("--depth-limit", "N", depth_, "Nesting of subgraphs and function calls (default 32)", 0, 256);
}

void SessionFlags::declare_cpu(Flags& flags) {
  flags.add("--threads", "N", threads_, "Threads to use (default 0: one for each core)", 0, 1024);
  flags.add("--keep-denormals", keep_denormals_,
            "Do not take denormal floats for zero in products, convolutions and attention");
  flags.add("--isa", "NAME", isa_,
            "The kernels' instruction set: sse2, avx2, avx512 or avx512vnni (default: the best that the "
            "build and the CPU have)");
}

Result<const KernelRegistry*> SessionFlags::kernels() const {
  if (isa_.empty()) return &builtin_kernels();
  return builtin_kernels_for(isa_);
}

Result<SessionOptions> SessionFlags::options() const {
  if (!(seconds_ >= 0 && seconds_ <= 1e9))
    return fail(Code::bad_argument, "--time-limit must be from 0 to 1e9 seconds");
  SessionOptions options{.threads = static_cast<std::size_t>(threads_), .strict = strict_};
  TYKE_ASSIGN(options.passes, PassSet::parse(passes_));
  options.allow_newer_opset = allow_newer_opset_;
  options.flush_denormals = !keep_denormals_;
  options.limits.memory = memory_;
  options.limits.rank = static_cast<std::size_t>(rank_);
  options.limits.depth = static_cast<std::size_t>(depth_);
  options.limits.trips = trips_;
  options.limits.time = std::chrono::milliseconds(static_cast<std::int64_t>(std::ceil(seconds_ * 1000)));
  return options;
}

Result<Session> SessionFlags::open(const std::string& path, const Log& log) const {
  TYKE_ASSIGN(SessionOptions settings, options());
  settings.log = log;
  TYKE_ASSIGN(const KernelRegistry* const registry, kernels());
  TYKE_ASSIGN(Model model, read_model(path));
  Result<Session> session = Session::create(std::move(model), *registry, settings);
  return session.ok() ? session : detail::within(path, session.status());
}

Result<Session> SessionFlags::open(Model model, const std::string& label,
                                   std::optional<PassSet> passes) const {
  TYKE_ASSIGN(SessionOptions settings, options());
  settings.passes = passes.value_or(settings.passes);
  TYKE_ASSIGN(const KernelRegistry* const registry, kernels());
  Result<Session> session = Session::create(std::move(model), *registry, settings);
  return session.ok() ? session : detail::within(label, session.status());
}

Result<PassReport> SessionFlags::optimize(Model& model, std::optional<PassSet> passes) const {
  TYKE_ASSIGN(const SessionOptions settings, options());
  PassContext context = pass_context(builtin_kernels(), settings);
  context.passes = passes.value_or(settings.passes);
  return tyke::optimize(model, context);
}

}  // namespace tyke::cli
