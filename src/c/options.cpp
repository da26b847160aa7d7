// The options of sessions and of runs.

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "objects.hpp"

namespace tyke::c {
namespace {

/// Sets `size` to what the value needs with its null. A null buffer asks for no more.
Status copy_entry(const OrtSessionOptions& options, std::string_view key, char* buffer, std::size_t& size) {
  const auto found = options.settings.entries.find(std::string(key));
  if (found == options.settings.entries.end())
    return detail::fail_long(Code::bad_argument, "there is no config entry '{}'", key);
  const std::size_t room = std::exchange(size, found->second.size() + 1);
  if (buffer == nullptr) return {};
  if (room < size)
    return fail(Code::bad_argument, "the value needs {} bytes, but the buffer has {}", size, room);
  std::copy_n(found->second.c_str(), size, buffer);
  return {};
}

void add_config_entries(OrtApi& api) {
  fill(api.AddSessionConfigEntry,
       [](OrtSessionOptions& options, std::string_view key, std::string_view value) {
         options.settings.entries[std::string(key)] = value;
         return Status();
       });
  fill(api.HasSessionConfigEntry, [](const OrtSessionOptions& options, std::string_view key, int& out) {
    return give(out, options.settings.entries.contains(std::string(key)));
  });
  fill(api.GetSessionConfigEntry, [](const OrtSessionOptions& options, std::string_view key, char* buffer,
                                     std::size_t& size) { return copy_entry(options, key, buffer, size); });
}

void add_session_options(OrtApi& api) {
  using Options = OrtSessionOptions;
  fill(api.CreateSessionOptions, [](Options*& out) { return give(out, new Options); });
  fill(api.CloneSessionOptions, [](const Options& options, Options*& out) {
    Options copy = options;
    copy.cancel = std::make_shared<std::atomic<bool>>(false);
    return give(out, new Options(std::move(copy)));
  });
  fill(api.SetIntraOpNumThreads,
       [](Options& options, int count) { return give(options.settings.threads, std::max(count, 0)); });
  fill(api.DisablePerSessionThreads, [](Options& options) { return give(options.own_threads, false); });
  fill(api.SetSessionGraphOptimizationLevel, [](Options& options, GraphOptimizationLevel level) {
    return give(options.settings.optimize, level != ORT_DISABLE_ALL);
  });
  fill(api.SetOptimizedModelFilePath, [](Options& options, std::string_view path) {
    return give(options.settings.optimized_model_path, path);
  });
  fill(api.AddFreeDimensionOverride, [](Options& options, std::string_view denotation, std::int64_t extent) {
    return give(options.settings.extents_by_denotation[std::string(denotation)], extent);
  });
  fill(api.AddFreeDimensionOverrideByName, [](Options& options, std::string_view name, std::int64_t extent) {
    return give(options.settings.extents_by_name[std::string(name)], extent);
  });
  fill(api.AddInitializer, [](Options& options, std::string_view name, const OrtValue& given) -> Status {
    if (given.value.kind() != Value::Kind::tensor)
      return fail(Code::bad_argument, "an initializer must be a tensor");
    TYKE_ASSIGN(options.settings.initializers[std::string(name)], given.value.tensor().clone());
    return {};
  });
  fill(api.SessionOptionsSetLoadCancellationFlag, [](Options& options, bool cancel) {
    *options.cancel = cancel;
    return Status();
  });
  fill(api.SetSessionLogId,
       [](Options& options, std::string_view id) { return give(options.logger.id, id); });
  fill(api.SetSessionLogSeverityLevel,
       [](Options& options, int level) { return give(options.log_level, level); });
  fill(api.SetUserLoggingFunction, [](Options& options, OrtLoggingFunction function, void* parameter) {
    options.logger.function = function;
    return give(options.logger.parameter, parameter);
  });
  fill(api.SessionOptionsAppendExecutionProvider, [](Options& /*options*/, std::string_view name,
                                                     const char* const*, const char* const*, std::size_t) {
    if (name == "CPU" || name == "CPUExecutionProvider") return Status();
    return detail::fail_long(Code::unsupported, "tyke runs only on the CPU, and has no provider '{}'", name);
  });
  accept(api.SetSessionExecutionMode, api.SetInterOpNumThreads, api.EnableProfiling, api.DisableProfiling,
         api.EnableMemPattern, api.DisableMemPattern, api.EnableCpuMemArena, api.DisableCpuMemArena,
         api.SetSessionLogVerbosityLevel, api.SetDeterministicCompute);
}

void add_run_options(OrtApi& api) {
  using Options = OrtRunOptions;
  fill(api.CreateRunOptions, [](Options*& out) { return give(out, new Options); });
  fill(api.RunOptionsSetTerminate, [](Options& options) {
    options.terminate = true;
    return Status();
  });
  fill(api.RunOptionsUnsetTerminate, [](Options& options) {
    options.terminate = false;
    return Status();
  });
  fill(api.RunOptionsSetRunLogVerbosityLevel,
       [](Options& options, int level) { return give(options.verbosity, level); });
  fill(api.RunOptionsSetRunLogSeverityLevel,
       [](Options& options, int level) { return give(options.severity, level); });
  fill(api.RunOptionsSetRunTag,
       [](Options& options, std::string_view tag) { return give(options.tag, tag); });
  fill(api.RunOptionsGetRunLogVerbosityLevel,
       [](const Options& options, int& out) { return give(out, options.verbosity); });
  fill(api.RunOptionsGetRunLogSeverityLevel,
       [](const Options& options, int& out) { return give(out, options.severity); });
  fill(api.RunOptionsGetRunTag,
       [](const Options& options, const char*& out) { return give(out, options.tag.c_str()); });
  fill(api.AddRunConfigEntry, [](Options& options, std::string_view key, std::string_view value) -> Status {
    TYKE_TRY(drop_in::check_run_entry(key, value));
    return give(options.entries[std::string(key)], value);
  });
  fill(api.GetRunConfigEntry, [](const Options& options, std::string_view key) -> const char* {
    const auto found =
        std::ranges::find_if(options.entries, [&](const auto& entry) { return entry.first == key; });
    return found != options.entries.end() ? found->second.c_str() : nullptr;
  });
}

}  // namespace

void add_options(OrtApi& api) {
  add_session_options(api);
  add_config_entries(api);
  add_run_options(api);
  fill_releases(api.ReleaseSessionOptions, api.ReleaseRunOptions);
}

}  // namespace tyke::c
