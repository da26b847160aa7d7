#pragma once

// All that a header from `tyke compile` may use. Such headers are stored, so nothing here may change its
// meaning: a change that they would notice belongs in a `v2`.

#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <new>
#include <span>
#include <string_view>

#include "tyke/registry/bind/direct_call.hpp"
#include "tyke/registry/generated/family_list.hpp"

/// The header of an operator, for `#include`.
#define TYKE_COMPILED_V1_OPERATOR(name) TYKE_DETAIL_HEADER_##name

namespace tyke::ops {}

namespace tyke::compiled::v1 {

namespace ops = tyke::ops;
using tyke::Status;
using Type = tyke::ElementType;
using Ints = std::initializer_list<std::int64_t>;
using Floats = std::initializer_list<float>;
using Strings = std::initializer_list<std::string_view>;

/// Stands for `Ints{values...}` as constant data, which takes no code to build.
template <std::int64_t... values>
inline constexpr std::array<std::int64_t, sizeof...(values)> ints{values...};

/// An argument of one call; `{}` if it is omitted. Like an `Attribute`, it lasts only as long as that
/// statement.
struct Tensor {
  Tensor() = default;
  [[gnu::noinline]] Tensor(Type of, std::span<const std::int64_t> extents, const void* elements)
      : type(of), shape(extents), data(elements) {}
  Tensor(Type of, Ints extents, const void* elements) : Tensor(of, std::span(extents), elements) {}

  Type type = Type::undefined;
  std::span<const std::int64_t> shape;
  const void* data = nullptr;
};

class Attribute {
 public:
  Attribute(const char* name, std::int64_t value)
      : name_(name), kind_(AttributeKind::integer), number_(value) {}
  Attribute(const char* name, int value) : Attribute(name, std::int64_t{value}) {}
  Attribute(const char* name, float value) : name_(name), kind_(AttributeKind::floating), floating_(value) {}
  Attribute(const char* name, std::string_view value)
      : Attribute(name, AttributeKind::string, value.data(), value.size()) {}
  Attribute(const char* name, std::span<const std::int64_t> value)
      : Attribute(name, AttributeKind::integers, value.data(), value.size()) {}
  Attribute(const char* name, Ints value) : Attribute(name, std::span(value)) {}
  Attribute(const char* name, Floats value)
      : Attribute(name, AttributeKind::floats, value.begin(), value.size()) {}
  Attribute(const char* name, Strings value)
      : Attribute(name, AttributeKind::strings, value.begin(), value.size()) {}
  Attribute(const char* name, const Tensor& value) : Attribute(name, AttributeKind::tensor, &value, 1) {}

 private:
  friend struct Caller;

  [[gnu::noinline]] Attribute(const char* name, AttributeKind kind, const void* data, std::size_t count)
      : name_(name), kind_(kind), number_(static_cast<std::int64_t>(count)), data_(data) {}

  const char* name_;
  AttributeKind kind_;
  float floating_ = 0;
  std::int64_t number_ = 0;
  const void* data_ = nullptr;
};

/// Not for compiled headers: turns the arguments of one call into those of a kernel.
struct Caller {
  std::span<const Attribute> attributes;
  std::span<const Tensor> inputs;
  std::span<const Tensor> outputs;

  [[gnu::noinline]] static TensorView view(const Tensor& tensor) {
    return {tensor.type, Shape(tensor.shape), const_cast<void*>(tensor.data)};
  }

  std::size_t view_bytes() const {
    std::size_t tensors = inputs.size() + outputs.size();
    for (const Attribute& given : attributes) tensors += given.kind_ == AttributeKind::tensor ? 1 : 0;
    return attributes.size() * sizeof(AttributeView) + tensors * sizeof(TensorView);
  }

  /// Makes all views in `view_bytes` of memory. Returns those of the attributes, and gives the rest to
  /// `call`.
  std::span<const AttributeView> make_views(void* memory, detail::Call& call) const {
    static_assert(sizeof(AttributeView) % alignof(TensorView) == 0);
    auto* next = static_cast<AttributeView*>(memory);
    auto* tensor = reinterpret_cast<TensorView*>(next + attributes.size());
    call.inputs = {tensor, inputs.size()};
    for (const Tensor& given : inputs) new (tensor++) TensorView(view(given));
    call.outputs = {tensor, outputs.size()};
    for (const Tensor& given : outputs) new (tensor++) TensorView(view(given));
    for (const Attribute& given : attributes) {
      const auto count = static_cast<std::size_t>(given.number_);
      AttributeView& made =
          *new (next++) AttributeView{given.name_, given.kind_, {}, given.floating_, given.number_};
      if (given.kind_ == AttributeKind::string) made.string = {static_cast<const char*>(given.data_), count};
      if (given.kind_ == AttributeKind::floats) made.floats = {static_cast<const float*>(given.data_), count};
      if (given.kind_ == AttributeKind::integers)
        made.integers = {static_cast<const std::int64_t*>(given.data_), count};
      if (given.kind_ == AttributeKind::strings)
        made.strings = {static_cast<const std::string_view*>(given.data_), count};
      if (given.kind_ == AttributeKind::tensor)
        made.tensor = new (tensor++) TensorView(view(*static_cast<const Tensor*>(given.data_)));
    }
    return {static_cast<AttributeView*>(memory), attributes.size()};
  }
};

inline namespace TYKE_ISA {

/// The scratch to reserve here, given what the model needed when it was compiled for the instruction set
/// `isa`. Tiles grow with the vectors, so another set gets a margin.
constexpr std::size_t scratch_bytes(std::size_t measured, std::string_view isa) {
  const auto vector_bytes = [](std::string_view name) -> std::size_t {
    return name.starts_with("avx512") ? 64 : name.starts_with("avx") ? 32 : name == "scalar" ? 4 : 16;
  };
  const std::size_t wider = detail::ceil_div(vector_bytes(isa_name), vector_bytes(isa));
  return detail::round_up(isa == isa_name ? measured : 2 * wider * measured, detail::buffer_alignment);
}

/// Runs operators one after another, and does nothing once one has failed.
class Steps {
 public:
  Steps(std::byte* scratch, std::size_t bytes) : scratch_(scratch, bytes) {
    if (detail::aligned_part(scratch_).data() != scratch)
      status_ = fail(Code::bad_argument, "the arena is not aligned to 64 bytes");
  }

  /// Runs the operator's definition of opset `version`, built for these data types.
  template <class Op, int version, Type... types>
  void call(std::initializer_list<Attribute> attributes, std::initializer_list<Tensor> inputs,
            std::initializer_list<Tensor> outputs) {
    constexpr KernelDef def = KernelDefBuilder(Op::id.name)
                                  .domain(Op::id.domain)
                                  .versions(version, version)
                                  .data_types({types...})
                                  .build();
    constexpr detail::KernelTypes built = detail::kernel_types(def, detail::dispatch_argument_of<Op>());
    alignas(detail::Instance<Op>) std::byte instance[sizeof(detail::Instance<Op>)];
    run(detail::kernel_of<Op, built>, instance, version, attributes, inputs, outputs);
  }

  void copy(const Tensor& source, void* target) {
    if (status_.ok())
      detail::copy_numbers(Caller::view(source), 0, Caller::view({source.type, source.shape, target}));
  }

  Status status() const { return status_; }

 private:
  [[gnu::noinline]] void run(const detail::Kernel& kernel, void* instance, int version,
                             std::span<const Attribute> attributes, std::span<const Tensor> inputs,
                             std::span<const Tensor> outputs) {
    if (!status_.ok()) return;
    const Caller caller{attributes, inputs, outputs};
    detail::Scratch scratch(scratch_);
    const Result<void*> memory = scratch.take(caller.view_bytes(), 1);
    status_ = memory.status();
    if (!status_.ok()) return;
    detail::Call call{{}, {}, version, nullptr, &scratch};
    AttributeReader reader(caller.make_views(*memory, call), version);
    kernel.construct(instance, reader);
    status_ = reader.finish();
    if (status_.ok()) status_ = detail::run_into_buffers(kernel, instance, call, &detail::copy_numbers);
    if (kernel.destroy != nullptr) kernel.destroy(instance);
  }

  std::span<std::byte> scratch_;
  Status status_;
};

}  // namespace TYKE_ISA
}  // namespace tyke::compiled::v1
