// Making, describing and running sessions.

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <vector>

#include "objects.hpp"
#include "tyke/graph/printable.hpp"

namespace tyke::c {
namespace {

using drop_in::NamedSession;

Log log_of(const OrtEnv& env, const OrtSessionOptions& options) {
  if ((options.log_level >= 0 ? options.log_level : int{env.logger.level}) > ORT_LOGGING_LEVEL_WARNING)
    return {};
  Logger logger = options.logger.function != nullptr ? options.logger : env.logger;
  if (!options.logger.id.empty()) logger.id = options.logger.id;
  return [logger](Severity severity, std::string_view message) {
    if (severity != Severity::warning) return;
    const std::string text = printable(message);
    if (logger.function != nullptr) {
      logger.function(logger.parameter, ORT_LOGGING_LEVEL_WARNING, "tyke", logger.id.c_str(), "",
                      text.c_str());
    } else {
      std::fprintf(stderr, "tyke: warning: %s\n", text.c_str());
    }
  };
}

/// `source` is a path, or the bytes of a model.
OrtStatus* open_session(const OrtEnv& env, std::string_view source, bool is_path,
                        const OrtSessionOptions* given, OrtSession*& out) {
  const OrtSessionOptions& options = given != nullptr ? *given : OrtSessionOptions();
  if (!options.own_threads && !env.threads)
    return new_status(ORT_INVALID_ARGUMENT,
                      "the session is to use the environment's threads, but that has none");
  drop_in::Settings settings = options.settings;
  settings.shared_threads = options.own_threads ? nullptr : env.threads;
  settings.log = log_of(env, options);
  settings.cancel = options.cancel.get();
  const std::string path(is_path ? source : "");
  Result<Model> model = is_path ? model_from_file(path, settings) : model_from_bytes(source, settings);
  if (model.status().code() == Code::invalid_model)
    return new_status(ORT_INVALID_PROTOBUF, model.status().message());
  if (std::error_code error; !model.ok() && is_path && !std::filesystem::exists(path, error))
    return new_status(ORT_NO_SUCHFILE, model.status().message());
  if (!model.ok()) return to_ort(model.status());
  Result<NamedSession> session = NamedSession::create(*std::move(model), settings);
  if (!session.ok() && *options.cancel)
    return new_status(ORT_MODEL_LOAD_CANCELED, session.status().message());
  if (!session.ok()) return to_ort(session.status());
  auto* const made = new OrtSession{*std::move(session)};
  return to_ort(give(out, made));
}

OrtStatus* open_bytes(const OrtEnv& env, const void* data, std::size_t size, const OrtSessionOptions* options,
                      OrtSession*& out) {
  if (data == nullptr) return new_status(ORT_INVALID_ARGUMENT, "the model's data is null");
  return open_session(env, {static_cast<const char*>(data), size}, false, options, out);
}

Result<const NodeArg*> item_of(std::span<const NodeArg* const> values, std::size_t index) {
  if (index >= values.size())
    return fail(Code::bad_argument, "index {} is out of range: there are {}", index, values.size());
  return values[index];
}

/// The three functions for the inputs, the outputs or the overridable initializers.
template <auto List>
void add_list(auto& count, auto& name, auto& type) {
  fill(count,
       [](const OrtSession& ort, std::size_t& out) { return give(out, (ort.session.*List)().size()); });
  fill(name, [](const OrtSession& ort, std::size_t index, OrtAllocator& allocator, char*& out) -> Status {
    TYKE_ASSIGN(const NodeArg* const value, item_of((ort.session.*List)(), index));
    return give_text(value->name(), allocator, out);
  });
  fill(type, [](const OrtSession& ort, std::size_t index, OrtTypeInfo*& out) -> Status {
    TYKE_ASSIGN(const NodeArg* const value, item_of((ort.session.*List)(), index));
    return give_type(value->type(), out);
  });
}

template <auto Field>
void fill_text(auto& slot) {
  fill(slot, [](const OrtModelMetadata& metadata, OrtAllocator& allocator, char*& out) {
    return give_text(metadata.*Field, allocator, out);
  });
}

Status give_keys(const OrtModelMetadata& metadata, OrtAllocator& allocator, char**& keys,
                 std::int64_t& count) {
  keys = nullptr;
  count = 0;
  if (metadata.entries.empty()) return {};
  TYKE_ASSIGN(void* const memory, allocate(allocator, metadata.entries.size() * sizeof(char*)));
  auto** const made = static_cast<char**>(memory);
  for (const auto& entry : metadata.entries) {
    if (const Status status = give_text(entry.first, allocator, made[count]); !status.ok()) {
      while (count > 0) allocator.Free(&allocator, made[--count]);
      allocator.Free(&allocator, memory);
      return status;
    }
    ++count;
  }
  return give(keys, made);
}

void add_metadata(OrtApi& api) {
  using drop_in::Metadata;
  fill(api.SessionGetModelMetadata, [](const OrtSession& ort, OrtModelMetadata*& out) {
    return give(out, new OrtModelMetadata{ort.session.metadata()});
  });
  fill_text<&Metadata::producer_name>(api.ModelMetadataGetProducerName);
  fill_text<&Metadata::graph_name>(api.ModelMetadataGetGraphName);
  fill_text<&Metadata::domain>(api.ModelMetadataGetDomain);
  fill_text<&Metadata::description>(api.ModelMetadataGetDescription);
  fill_text<&Metadata::graph_description>(api.ModelMetadataGetGraphDescription);
  fill(api.ModelMetadataGetVersion,
       [](const OrtModelMetadata& metadata, std::int64_t& out) { return give(out, metadata.version); });
  fill(api.ModelMetadataLookupCustomMetadataMap, [](const OrtModelMetadata& metadata, OrtAllocator& allocator,
                                                    std::string_view key, char*& out) {
    const auto found = metadata.entries.find(std::string(key));
    return found != metadata.entries.end() ? give_text(found->second, allocator, out) : give(out, nullptr);
  });
  fill(api.ModelMetadataGetCustomMetadataMapKeys,
       [](const OrtModelMetadata& metadata, OrtAllocator& allocator, char**& keys, std::int64_t& count) {
         return give_keys(metadata, allocator, keys, count);
       });
}

/// Only an output's value may be null.
Result<std::vector<NamedValue>> pair_up(const char* kind, const char* const* names,
                                        const OrtValue* const* values, std::size_t count, bool may_be_null) {
  TYKE_TRY(list_of(names, count).status());
  TYKE_TRY(list_of(values, count).status());
  std::vector<NamedValue> pairs;
  for (std::size_t i = 0; i < count; ++i) {
    if (names[i] == nullptr || (values[i] == nullptr && !may_be_null))
      return fail(Code::bad_argument, "{} {} is null", kind, i);
    pairs.push_back({names[i], values[i] != nullptr ? values[i]->value : Value()});
  }
  return pairs;
}

}  // namespace

Result<std::vector<Value>> run(const OrtSession& ort, const OrtRunOptions* options,
                               std::span<const NamedValue> feeds, std::span<const NamedValue> outputs) {
  if (outputs.empty()) return fail(Code::bad_argument, "a run needs at least one output");
  std::vector<drop_in::Fetch> fetches;
  for (const auto& [name, given] : outputs) {
    TYKE_ASSIGN(const std::size_t position, ort.session.find_output(name));
    fetches.push_back({position, given.kind() == Value::Kind::tensor ? given.tensor() : Tensor()});
  }
  return ort.session.run(feeds, fetches, options != nullptr ? &options->terminate : nullptr);
}

void add_sessions(OrtApi& api) {
  using Options = OrtSessionOptions;
  using Container = OrtPrepackedWeightsContainer;
  fill(api.CreateSession, [](const OrtEnv& env, std::string_view path, const Options* options,
                             OrtSession*& out) { return open_session(env, path, true, options, out); });
  fill(api.CreateSessionFromArray,
       [](const OrtEnv& env, const void* data, std::size_t size, const Options* options, OrtSession*& out) {
         return open_bytes(env, data, size, options, out);
       });
  fill(api.CreateSessionWithPrepackedWeightsContainer,
       [](const OrtEnv& env, std::string_view path, const Options* options, Container*, OrtSession*& out) {
         return open_session(env, path, true, options, out);
       });
  fill(api.CreateSessionFromArrayWithPrepackedWeightsContainer,
       [](const OrtEnv& env, const void* data, std::size_t size, const Options* options, Container*,
          OrtSession*& out) { return open_bytes(env, data, size, options, out); });
  add_list<&NamedSession::inputs>(api.SessionGetInputCount, api.SessionGetInputName,
                                  api.SessionGetInputTypeInfo);
  add_list<&NamedSession::outputs>(api.SessionGetOutputCount, api.SessionGetOutputName,
                                   api.SessionGetOutputTypeInfo);
  add_list<&NamedSession::overridable_initializers>(api.SessionGetOverridableInitializerCount,
                                                    api.SessionGetOverridableInitializerName,
                                                    api.SessionGetOverridableInitializerTypeInfo);
  add_metadata(api);
  fill(api.SessionEndProfiling, [](OrtSession& /*session*/, OrtAllocator& allocator, char*& file) {
    return give_text("", allocator, file);
  });

  fill(api.Run,
       [](OrtSession& session, const OrtRunOptions* options, const char* const* input_names,
          const OrtValue* const* inputs, std::size_t input_count, const char* const* output_names,
          std::size_t output_count, OrtValue** outputs) -> Status {
         TYKE_ASSIGN(const auto feeds, pair_up("input", input_names, inputs, input_count, false));
         TYKE_ASSIGN(const auto wanted, pair_up("output", output_names, outputs, output_count, true));
         TYKE_ASSIGN(std::vector<Value> results, run(session, options, feeds, wanted));
         for (std::size_t i = 0; i < output_count; ++i) {
           if (outputs[i] == nullptr) outputs[i] = new OrtValue;
           outputs[i]->value = std::move(results[i]);
         }
         return {};
       });
  fill_releases(api.ReleaseSession, api.ReleaseModelMetadata);
}

}  // namespace tyke::c
