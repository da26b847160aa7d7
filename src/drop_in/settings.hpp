#pragma once

// ONNX Runtime's session options, as the Python and C layers take them, and what they mean to tyke.

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "tyke/core/executor.hpp"
#include "tyke/core/log.hpp"
#include "tyke/core/tensor.hpp"
#include "tyke/io/load_options.hpp"
#include "tyke/runtime/options.hpp"

namespace tyke::drop_in {

/// The release of ONNX Runtime whose interfaces the layers follow. Clients compare it with what they need.
inline constexpr const char* followed_version = "1.32.0";

struct Settings {
  std::size_t threads = 0;
  std::shared_ptr<Executor> shared_threads{};  ///< Used in place of those.
  bool optimize = true;
  std::map<std::string, std::string> entries{};
  std::map<std::string, std::int64_t> extents_by_name{};
  std::map<std::string, std::int64_t> extents_by_denotation{};
  std::map<std::string, Tensor> initializers{};  ///< Replace the model's own.
  std::string optimized_model_path{};
  Log log{};
  const std::atomic<bool>* cancel = nullptr;  ///< Ends the loading.
};

/// What settings ask of tyke's own interface.
struct Translation {
  LoadOptions load;
  SessionOptions session;
  std::string isa;
};

/// Entries that only tune ONNX Runtime are ignored. One that would change results and is not supported fails.
Result<Translation> translate(const Settings& settings);

/// The same check for an entry of a run's options.
Status check_run_entry(std::string_view key, std::string_view value);

}  // namespace tyke::drop_in
