#pragma once

// What ONNX Runtime's opaque handles point to here.

#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "drop_in/named_session.hpp"
#include "slots.hpp"

namespace tyke::c {

struct Logger {
  OrtLoggingLevel level = ORT_LOGGING_LEVEL_WARNING;
  std::string id{};
  OrtLoggingFunction function = nullptr;  ///< Without one, warnings go to standard error.
  void* parameter = nullptr;
};

}  // namespace tyke::c

struct OrtThreadingOptions {
  std::size_t threads = 0;
};

struct OrtEnv {
  tyke::c::Logger logger;
  std::shared_ptr<tyke::Executor> threads{};  ///< For the sessions that have none of their own.
};

struct OrtSessionOptions {
  tyke::drop_in::Settings settings{};
  bool own_threads = true;
  int log_level = -1;  ///< Negative for the environment's.
  tyke::c::Logger logger{};
  std::shared_ptr<std::atomic<bool>> cancel = std::make_shared<std::atomic<bool>>(false);
};

struct OrtRunOptions {
  std::atomic<bool> terminate{false};
  int verbosity = 0;
  int severity = -1;
  std::string tag{};
  std::map<std::string, std::string> entries{};
};

struct OrtSession {
  tyke::drop_in::NamedSession session;
};

struct OrtModelMetadata : tyke::drop_in::Metadata {};

struct OrtMemoryInfo {
  OrtAllocatorType allocator = OrtDeviceAllocator;
  int id = 0;
  OrtMemType kind = OrtMemTypeDefault;
  std::string name = "Cpu";

  friend bool operator==(const OrtMemoryInfo&, const OrtMemoryInfo&) = default;
};

struct OrtValue {
  tyke::Value value;
};

// Each of these is a view of a type from one of its layers inwards.
struct OrtTensorTypeAndShapeInfo {
  tyke::TypeInfo type;
};
struct OrtMapTypeInfo : OrtTensorTypeAndShapeInfo {};
struct OrtSequenceTypeInfo : OrtMapTypeInfo {};
struct OrtOptionalTypeInfo : OrtSequenceTypeInfo {};
struct OrtTypeInfo : OrtOptionalTypeInfo {};

namespace tyke::c {

OrtAllocator& default_allocator();
const OrtMemoryInfo& cpu_memory();

/// Memory for a client, who frees it with the same allocator.
Result<void*> allocate(OrtAllocator& allocator, std::size_t bytes);
Status give_text(std::string_view text, OrtAllocator& allocator, char*& out);

/// The two number the types that came after the 4-bit float differently.
Result<ElementType> from_ort(ONNXTensorElementDataType type);
ONNXTensorElementDataType to_ort(ElementType type);

Status give_type(TypeInfo type, OrtTypeInfo*& out);

/// Fails unless the value is a tensor. Clients may write to any.
Result<const TensorView*> tensor_of(const OrtValue& value);

/// As `NamedSession::run`. An output that is given as a tensor is the buffer for its result.
Result<std::vector<Value>> run(const OrtSession& session, const OrtRunOptions* options,
                               std::span<const NamedValue> feeds, std::span<const NamedValue> outputs);

}  // namespace tyke::c
