// Inputs and outputs that stay bound for many runs.

#include <algorithm>
#include <cstddef>
#include <vector>

#include "objects.hpp"

struct OrtIoBinding {
  const OrtSession* session;
  std::vector<tyke::NamedValue> inputs{};
  std::vector<tyke::NamedValue> outputs{};     ///< Each with its buffer, or no value.
  mutable std::vector<tyke::Value> results{};  ///< Of the last run, which takes the binding as constant.
};

namespace tyke::c {
namespace {

Status set_value(std::vector<NamedValue>& bound, std::string_view name, const Value& value) {
  const auto found = std::ranges::find(bound, name, &NamedValue::name);
  (found != bound.end() ? *found : bound.emplace_back()) = {std::string(name), value};
  return {};
}

Status bind_output(OrtIoBinding& binding, std::string_view name, const Value& buffer) {
  TYKE_TRY(binding.session->session.find_output(name).status());
  binding.results.clear();
  return set_value(binding.outputs, name, buffer);
}

/// The names are joined, with no nulls.
Status give_names(const OrtIoBinding& binding, OrtAllocator& allocator, char*& text, std::size_t*& lengths,
                  std::size_t& count) {
  text = nullptr;
  lengths = nullptr;
  count = binding.outputs.size();
  if (count == 0) return {};
  std::string joined;
  for (const NamedValue& output : binding.outputs) joined += output.name;
  TYKE_ASSIGN(void* const memory, allocate(allocator, count * sizeof(std::size_t)));
  if (const Status status = give_text(joined, allocator, text); !status.ok()) {
    allocator.Free(&allocator, memory);
    return status;
  }
  lengths = static_cast<std::size_t*>(memory);
  for (std::size_t i = 0; i < count; ++i) lengths[i] = binding.outputs[i].name.size();
  return {};
}

Status give_results(const OrtIoBinding& binding, OrtAllocator& allocator, OrtValue**& values,
                    std::size_t& count) {
  values = nullptr;
  count = binding.outputs.size();
  if (count == 0) return {};
  TYKE_ASSIGN(void* const memory, allocate(allocator, count * sizeof(OrtValue*)));
  values = static_cast<OrtValue**>(memory);
  for (std::size_t i = 0; i < count; ++i)
    values[i] = new OrtValue{binding.results.empty() ? binding.outputs[i].value : binding.results[i]};
  return {};
}

}  // namespace

void add_bindings(OrtApi& api) {
  fill(api.CreateIoBinding,
       [](OrtSession& session, OrtIoBinding*& out) { return give(out, new OrtIoBinding{&session}); });
  fill(api.BindInput, [](OrtIoBinding& binding, std::string_view name, const OrtValue& input) -> Status {
    TYKE_TRY(binding.session->session.find_input(name).status());
    return set_value(binding.inputs, name, input.value);
  });
  fill(api.BindOutput, [](OrtIoBinding& binding, std::string_view name, const OrtValue& buffer) {
    return bind_output(binding, name, buffer.value);
  });
  fill(api.BindOutputToDevice, [](OrtIoBinding& binding, std::string_view name,
                                  const OrtMemoryInfo& /*info*/) { return bind_output(binding, name, {}); });
  fill(api.RunWithBinding,
       [](OrtSession& session, const OrtRunOptions* options, const OrtIoBinding& binding) -> Status {
         binding.results.clear();
         TYKE_ASSIGN(binding.results, run(session, options, binding.inputs, binding.outputs));
         return {};
       });
  fill(api.GetBoundOutputNames,
       [](const OrtIoBinding& binding, OrtAllocator& allocator, char*& text, std::size_t*& lengths,
          std::size_t& count) { return give_names(binding, allocator, text, lengths, count); });
  fill(api.GetBoundOutputValues,
       [](const OrtIoBinding& binding, OrtAllocator& allocator, OrtValue**& values, std::size_t& count) {
         return give_results(binding, allocator, values, count);
       });
  fill(api.ClearBoundInputs, [](OrtIoBinding& binding) { binding.inputs.clear(); });
  fill(api.ClearBoundOutputs, [](OrtIoBinding& binding) {
    binding.outputs.clear();
    binding.results.clear();
  });
  accept(api.SynchronizeBoundInputs, api.SynchronizeBoundOutputs);
  fill_releases(api.ReleaseIoBinding);
}

}  // namespace tyke::c
