#pragma once

// Runs a kernel once, outside a session, on memory that the caller has.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "tyke/core/copy_elements.hpp"
#include "tyke/registry/bind/bind.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// A caller that cannot share memory, so an alias becomes a copy.
class CopyingHost : public Host {
 public:
  using Copy = void (*)(const TensorView& source, std::size_t offset, const TensorView& target);

  Status alias(Call& call, std::size_t output, std::size_t input, std::size_t offset) final {
    TYKE_TRY(allocate(call, output));
    copy_(call.inputs[input], offset, call.outputs[output]);
    return {};
  }

 protected:
  explicit CopyingHost(Copy copy) : copy_(copy) {}
  ~CopyingHost() = default;

 private:
  Copy copy_;
};

/// Links the code for strings only if there are any.
template <ElementSet types>
constexpr CopyingHost::Copy copy_for() {
  if constexpr (types.contains(ElementType::string)) {
    return &copy_elements;
  } else {
    return &copy_numbers;
  }
}

/// Outputs that come with their memory, and with a shape that says how much there is.
class BufferHost final : public CopyingHost {
 public:
  BufferHost(std::span<const std::size_t> capacities, Copy copy)
      : CopyingHost(copy), capacities_(capacities) {}

  Status allocate(Call& call, std::size_t index) override {
    const TensorView& output = call.outputs[index];
    if (output.size() <= capacities_[index]) return {};
    return fail(Code::bad_argument, "output {} has shape {}, but room for only {} elements", index,
                output.shape, capacities_[index]);
  }

 private:
  std::span<const std::size_t> capacities_;
};

/// Prepares a constructed instance, with nothing counted as constant, and runs it.
[[gnu::noinline]] inline Status run_once(const Kernel& kernel, void* instance, Call& call) {
  const Preparation preparation{call.inputs, call.outputs, call.version, nullptr, call.executor};
  TYKE_ASSIGN(const PreparedKernel prepared, prepare_kernel(kernel, instance, preparation));
  return execute(prepared, call);
}

[[gnu::noinline]] inline Status run_into_buffers(const Kernel& kernel, void* instance, Call& call,
                                                 CopyingHost::Copy copy) {
  const Scratch::Scope scope(*call.scratch);
  constexpr std::size_t usual_outputs = 8;
  std::size_t few[usual_outputs];
  void* memory = few;
  if (call.outputs.size() > usual_outputs) {
    TYKE_ASSIGN(memory, call.scratch->take(call.outputs.size(), sizeof(std::size_t)));
  }
  const std::span<std::size_t> capacities(static_cast<std::size_t*>(memory), call.outputs.size());
  for (std::size_t i = 0; i < capacities.size(); ++i) capacities[i] = call.outputs[i].size();
  BufferHost host(capacities, copy);
  call.host = &host;
  const Status status = run_once(kernel, instance, call);
  call.host = nullptr;
  return status;
}

/// The part of a buffer that starts at an aligned address.
inline std::span<std::byte> aligned_part(std::span<std::byte> buffer) {
  const std::size_t skipped = (0 - reinterpret_cast<std::uintptr_t>(buffer.data())) % buffer_alignment;
  return buffer.subspan(std::min(skipped, buffer.size()));
}

}  // namespace tyke::detail::inline TYKE_ISA
