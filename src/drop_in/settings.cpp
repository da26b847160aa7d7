#include "settings.hpp"

#include <charconv>
#include <chrono>
#include <utility>

#include "tyke/core/message.hpp"
#include "tyke/platform/process.hpp"

namespace tyke::drop_in {
namespace {

/// Each of these keys is refused with this value.
constexpr std::pair<std::string_view, std::string_view> refused_entries[] = {
    {"session.load_model_format", "ORT"},
    {"session.save_model_format", "ORT"},
    {"optimization.enable_gelu_approximation", "1"},
    {"optimization.enable_cast_chain_elimination", "1"},
    {"session.enable_quant_qdq_cleanup", "1"},
    {"mlas.enable_gemm_fastmath_arm64_bfloat16", "1"},
    {"session.disable_cpu_ep_fallback", "1"},
    {"ep.context_enable", "1"},
};

Result<std::uint64_t> whole_number(std::string_view text, std::uint64_t most = INT64_MAX) {
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error == std::errc() && end == text.data() + text.size() && number <= most) return number;
  return detail::fail_long(Code::bad_argument, "'{}' is no whole number from 0 to {}", text, most);
}

Result<bool> switched_on(std::string_view text) {
  TYKE_ASSIGN(const std::uint64_t number, whole_number(text, 1));
  return number == 1;
}

Status apply_own_entry(std::string_view key, const std::string& value, Translation& to) {
  constexpr std::uint64_t longest_time = 1'000'000'000'000;
  if (key == "tyke.isa") {
    to.isa = value;
  } else if (key == "tyke.passes") {
    TYKE_ASSIGN(to.session.passes, PassSet::parse(value));
  } else if (key == "tyke.strict") {
    TYKE_ASSIGN(to.session.strict, switched_on(value));
  } else if (key == "tyke.memory_limit") {
    TYKE_ASSIGN(to.session.limits.memory, whole_number(value));
  } else if (key == "tyke.trip_limit") {
    TYKE_ASSIGN(to.session.limits.trips, whole_number(value));
  } else if (key == "tyke.time_limit_ms") {
    TYKE_ASSIGN(const std::uint64_t time, whole_number(value, longest_time));
    to.session.limits.time = std::chrono::milliseconds(time);
  } else {
    return fail(Code::bad_argument,
                "tyke's own are tyke.isa, tyke.passes, tyke.strict, tyke.memory_limit, tyke.trip_limit and "
                "tyke.time_limit_ms");
  }
  return {};
}

Status apply_entry(std::string_view key, const std::string& value, Translation& to) {
  if (key.starts_with("tyke.")) return apply_own_entry(key, value, to);
  for (const auto& refused : refused_entries) {
    if (key == refused.first && value == refused.second)
      return fail(Code::unsupported, "tyke does not support the value '{}'", value);
  }
  if (key == "session.set_denormal_as_zero") {
    TYKE_ASSIGN(to.session.flush_denormals, switched_on(value));
  } else if (key == "session.allow_released_opsets_only") {
    to.session.allow_newer_opset = value == "0";
  } else if (key == "session.model_external_initializers_file_folder_path") {
    to.load.external_data_folder = value;
  } else if (key == "session.disable_quant_qdq" && value == "1") {
    to.session.passes = to.session.passes.without(Pass::fuse_quantized);
  }
  return {};
}

}  // namespace

Result<Translation> translate(const Settings& settings) {
  Translation to;
  // ONNX Runtime's users may overwrite a model's file, and may fill the machine with results.
  to.load.map_weights = false;
  to.session.limits.memory = detail::machine_memory_bytes();
  to.session.threads = settings.threads;
  to.session.executor = settings.shared_threads.get();
  to.session.passes = settings.optimize ? PassSet::all() : PassSet::none();
  to.session.log = settings.log;
  to.session.cancel = settings.cancel;
  for (const auto& [key, value] : settings.entries) {
    const Status status = apply_entry(key, value, to);
    if (!status.ok()) return detail::within(detail::formatted("config entry '{}'", key), status);
  }
  return to;
}

Status check_run_entry(std::string_view key, std::string_view value) {
  if (!key.starts_with("tyke.")) return {};
  return detail::fail_long(Code::bad_argument, "'{}' = '{}' is no option of a run; give it to the session",
                           key, value);
}

}  // namespace tyke::drop_in
