// Statuses, the environment and its threads, and what the library says of itself.

#include <algorithm>
#include <cstddef>
#include <memory>

#include "objects.hpp"
#include "tyke/runtime/thread_pool.hpp"

namespace tyke::c {
namespace {

OrtStatus out_of_memory{ORT_FAIL, "out of memory"};  // short enough to need no heap

Status new_environment(Logger logger, const OrtThreadingOptions* threading, OrtEnv*& out) {
  out = new OrtEnv{std::move(logger),
                   threading != nullptr ? std::make_shared<ThreadPool>(threading->threads) : nullptr};
  return {};
}

std::string id_of(const char* id) { return id != nullptr ? id : ""; }

void add_statuses(OrtApi& api) {
  api.CreateStatus = [](OrtErrorCode code, const char* message) noexcept {
    return new_status(code, message != nullptr ? message : "");
  };
  fill(api.GetErrorCode, [](const OrtStatus& status) { return status.code; });
  fill(api.GetErrorMessage,
       [](const OrtStatus* status) { return status != nullptr ? status->message.c_str() : ""; });
  fill(api.ReleaseStatus, [](OrtStatus* status) {
    if (status != &out_of_memory) delete status;
  });
}

}  // namespace

OrtStatus* new_status(OrtErrorCode code, std::string_view message) noexcept {
  try {
    return new OrtStatus{code, std::string(message)};
  } catch (const std::bad_alloc&) {
    return &out_of_memory;
  }
}

OrtStatus* to_ort(const Status& status) noexcept {
  switch (status.code()) {
    case Code::ok:
      return nullptr;
    case Code::bad_argument:
      return new_status(ORT_INVALID_ARGUMENT, status.message());
    case Code::invalid_model:
      return new_status(ORT_INVALID_GRAPH, status.message());
    case Code::not_built:
    case Code::unsupported:
      return new_status(ORT_NOT_IMPLEMENTED, status.message());
    default:
      return new_status(ORT_FAIL, status.message());
  }
}

void add_environment(OrtApi& api) {
  add_statuses(api);
  fill(api.CreateEnv, [](OrtLoggingLevel level, const char* id, OrtEnv*& out) {
    return new_environment({level, id_of(id)}, nullptr, out);
  });
  fill(api.CreateEnvWithCustomLogger,
       [](OrtLoggingFunction function, void* parameter, OrtLoggingLevel level, const char* id, OrtEnv*& out) {
         return new_environment({level, id_of(id), function, parameter}, nullptr, out);
       });
  fill(api.CreateEnvWithGlobalThreadPools,
       [](OrtLoggingLevel level, const char* id, const OrtThreadingOptions& threading, OrtEnv*& out) {
         return new_environment({level, id_of(id)}, &threading, out);
       });
  fill(api.CreateEnvWithCustomLoggerAndGlobalThreadPools,
       [](OrtLoggingFunction function, void* parameter, OrtLoggingLevel level, const char* id,
          const OrtThreadingOptions& threading, OrtEnv*& out) {
         return new_environment({level, id_of(id), function, parameter}, &threading, out);
       });
  fill(api.UpdateEnvWithCustomLogLevel,
       [](OrtEnv& env, OrtLoggingLevel level) { return give(env.logger.level, level); });
  fill(api.CreateThreadingOptions,
       [](OrtThreadingOptions*& out) { return give(out, new OrtThreadingOptions); });
  fill(api.SetGlobalIntraOpNumThreads,
       [](OrtThreadingOptions& options, int count) { return give(options.threads, std::max(count, 0)); });
  accept(api.EnableTelemetryEvents, api.DisableTelemetryEvents, api.SetLanguageProjection,
         api.SetGlobalInterOpNumThreads, api.SetGlobalSpinControl, api.SetGlobalDenormalAsZero,
         api.SetGlobalIntraOpThreadAffinity);
  fill_releases(api.ReleaseEnv, api.ReleaseThreadingOptions);

  fill(api.GetBuildInfoString, [] { return "tyke, which is not ONNX Runtime"; });
  fill(api.GetAvailableProviders, [](char**& names, int& count) {
    static char cpu[] = "CPUExecutionProvider";
    static char* providers[] = {cpu};
    names = providers;
    return give(count, 1);
  });
  accept(api.ReleaseAvailableProviders);
}

}  // namespace tyke::c
