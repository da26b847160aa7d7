#pragma once

// Lets one kernel serve types that it is not instantiated for, by converting whole tensors through scratch.

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "tyke/compute/convert/unpack.hpp"
#include "tyke/compute/convert/widen.hpp"
#include "tyke/core/copy_elements.hpp"
#include "tyke/core/kernel.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// How the elements of an adapted type are shown to a kernel, and taken back.
struct Adaptation {
  ElementType shown;
  void (*show)(const TensorView& stored, void* shown);
  void (*store)(const void* shown, const TensorView& stored);
};

/// Stands between a kernel and its real caller.
class Adapter final : public Host {
 public:
  Adapter(const Adaptation& how, ElementSet adapted, Call& outer)
      : how_(how), adapted_(adapted), outer_(outer) {}

  [[gnu::noinline]] Status run(const PreparedKernel& prepared) {
    TYKE_ASSIGN(const std::span<TensorView> inputs, shown_views(outer_.inputs));
    TYKE_ASSIGN(const std::span<TensorView> outputs, shown_views(outer_.outputs));
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      // A constant that `prepare` released has no data.
      if (!adapted_.contains(outer_.inputs[i].type) || inputs[i].data == nullptr) continue;
      TYKE_TRY(take_scratch(inputs[i]));
      how_.show(outer_.inputs[i], inputs[i].data);
    }
    Call inner = outer_;
    inner.inputs = inputs;
    inner.outputs = outputs;
    inner.host = this;
    const Status status = plan_and_run(prepared, inner);
    outer_.inputs_read_to_plan = inner.inputs_read_to_plan;
    outer_.shaped_while_running = inner.shaped_while_running;
    if (!status.ok()) return status;
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      const TensorView& stored = outer_.outputs[i];
      if (adapted_.contains(stored.type) && outputs[i].data != nullptr) how_.store(outputs[i].data, stored);
    }
    return {};
  }

  Status allocate(Call& call, std::size_t output) override {
    TYKE_TRY(outer_.allocate(output, call.outputs[output].shape));
    if (adapted_.contains(outer_.outputs[output].type)) return take_scratch(call.outputs[output]);
    call.outputs[output].data = outer_.outputs[output].data;
    return {};
  }

  Status alias(Call& call, std::size_t output, std::size_t input, std::size_t offset) override {
    if (adapted_.contains(outer_.outputs[output].type) || adapted_.contains(outer_.inputs[input].type)) {
      TYKE_TRY(allocate(call, output));
      copy_numbers(call.inputs[input], offset, call.outputs[output]);
      return {};
    }
    TYKE_TRY(outer_.alias(output, input, call.outputs[output].shape, offset));
    call.outputs[output].data = outer_.outputs[output].data;
    return {};
  }

  ValueHost* values() override { return outer_.host->values(); }

 private:
  Result<std::span<TensorView>> shown_views(std::span<const TensorView> stored) {
    TYKE_ASSIGN(void* const memory, outer_.scratch->take(stored.size(), sizeof(TensorView)));
    const std::span<TensorView> views(static_cast<TensorView*>(memory), stored.size());
    std::uninitialized_copy(stored.begin(), stored.end(), views.begin());
    for (TensorView& view : views) view.type = adapted_.contains(view.type) ? how_.shown : view.type;
    return views;
  }

  Status take_scratch(TensorView& view) {
    TYKE_ASSIGN(view.data, outer_.scratch->take(view.size(), bits_of(how_.shown) / 8));
    return {};
  }

  const Adaptation& how_;
  ElementSet adapted_;
  Call& outer_;
};

/// Runs a float kernel on narrow floats.
inline Status run_widened(const PreparedKernel& prepared, Call& call) {
  static constexpr Adaptation how{
      ElementType::float32,
      [](const TensorView& stored, void* shown) {
        codec_of(stored.type).widen(stored.data, static_cast<float*>(shown), stored.size());
      },
      [](const void* shown, const TensorView& stored) {
        codec_of(stored.type).narrow(static_cast<const float*>(shown), stored.data, stored.size());
      }};
  return Adapter(how, narrow_floats, call).run(prepared);
}

/// Runs a kernel that moves bytes on elements of less than a byte.
inline Status run_unpacked(const PreparedKernel& prepared, Call& call) {
  static constexpr Adaptation how{
      ElementType::uint8,
      [](const TensorView& stored, void* shown) {
        unpack_bits(bits_of(stored.type), stored.data, static_cast<std::uint8_t*>(shown), stored.size());
      },
      [](const void* shown, const TensorView& stored) {
        pack_bits(bits_of(stored.type), static_cast<const std::uint8_t*>(shown), stored.data, stored.size());
      }};
  return Adapter(how, packed_types, call).run(prepared);
}

}  // namespace tyke::detail::inline TYKE_ISA
