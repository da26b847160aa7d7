// The library's entry points, and its table of functions.

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>

#include "objects.hpp"

namespace tyke::c {
namespace {

/// Clients that were built against a newer header than this library get its functions, and a refusal from the
/// rest.
constexpr std::uint32_t newest_version = 40;

struct Table {
  OrtApi api;
  std::array<OrtStatus* (*)(), 512> newer;
};

OrtStatus* not_implemented(const char* name) noexcept {
  const Status status =
      fail(Code::unsupported, "{} is not implemented: this library is tyke, and not ONNX Runtime", name);
  return to_ort(status);
}

/// `Name` is a lambda that gives the function's name. A function that cannot return a status gives null or
/// zero.
template <class Name, class Returned, class... Arguments>
auto refusal(Name /*name*/, Returned (* /*slot*/)(Arguments...)) {
  return +[](Arguments...) noexcept {
    if constexpr (std::is_same_v<Returned, OrtStatus*>) {
      return not_implemented(Name()());
    } else {
      return Returned();
    }
  };
}

void refuse_everything(Table& table) {
#define TYKE_DETAIL_SLOT(name) table.api.name = refusal([] { return #name; }, table.api.name);
#include "slots.inc"
#undef TYKE_DETAIL_SLOT
  static_assert(sizeof(OrtApi) == slot_count * sizeof(void*), "list_slots.py has missed a function");
  table.newer.fill([] { return not_implemented("a function that is newer than the header of this build"); });
}

const OrtApi* get_api(std::uint32_t version) noexcept {
  static const Table table = [] {
    Table filled{};
    refuse_everything(filled);
    for (const auto add : {add_environment, add_memory, add_options, add_sessions, add_bindings, add_types,
                           add_values, add_strings})
      add(filled.api);
    return filled;
  }();
  return version >= 1 && version <= newest_version ? &table.api : nullptr;
}

}  // namespace
}  // namespace tyke::c

extern "C" {

[[gnu::visibility("default")]] const OrtApiBase* tyke_api_base() noexcept {
  static constexpr OrtApiBase base{tyke::c::get_api,
                                   []() noexcept { return tyke::drop_in::followed_version; }};
  return &base;
}

[[gnu::visibility("default")]] OrtStatus* tyke_append_cpu_provider(OrtSessionOptions* /*options*/,
                                                                   int /*use_arena*/) noexcept {
  return nullptr;
}

// ONNX Runtime's names for those two, in the version of each release.
#include "versions.inc"
}
