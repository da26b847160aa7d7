#pragma once

// All that a header from `tyke compile` may use. Such headers are stored, so nothing here may change its
// meaning: a change that they would notice belongs in a `v2`.

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <new>
#include <span>
#include <string_view>

#include "tyke/registry/direct_call.hpp"
#include "tyke/registry/family_list.hpp"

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

/// An argument of one call; `{}` if it is omitted. Like an `Attribute`, it lasts only as long as that
/// statement.
struct Tensor {
  Type type = Type::undefined;
  Ints shape{};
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
  Attribute(const char* name, Ints value)
      : Attribute(name, AttributeKind::integers, value.begin(), value.size()) {}
  Attribute(const char* name, Floats value)
      : Attribute(name, AttributeKind::floats, value.begin(), value.size()) {}
  Attribute(const char* name, Strings value)
      : Attribute(name, AttributeKind::strings, value.begin(), value.size()) {}
  Attribute(const char* name, const Tensor& value) : Attribute(name, AttributeKind::tensor, &value, 1) {}

 private:
  friend struct Caller;

  Attribute(const char* name, AttributeKind kind, const void* data, std::size_t count)
      : name_(name), kind_(kind), number_(static_cast<std::int64_t>(count)), data_(data) {}

  const char* name_;
  AttributeKind kind_;
  float floating_ = 0;
  std::int64_t number_ = 0;
  const void* data_ = nullptr;
};

/// Not for compiled headers: the part of a call that is no template.
struct Caller {
  detail::Scratch scratch;

  static TensorView view(const Tensor& tensor) {
    return {tensor.type, Shape(tensor.shape), const_cast<void*>(tensor.data)};
  }

  [[gnu::noinline]] Result<std::span<TensorView>> views(std::span<const Tensor> tensors) {
    TYKE_ASSIGN(void* const memory, scratch.take(tensors.size(), sizeof(TensorView)));
    auto* const made = static_cast<TensorView*>(memory);
    for (std::size_t i = 0; i < tensors.size(); ++i) new (made + i) TensorView(view(tensors[i]));
    return std::span(made, tensors.size());
  }

  Result<std::span<const AttributeView>> views(std::span<const Attribute> attributes) {
    TYKE_ASSIGN(void* const memory, scratch.take(attributes.size(), sizeof(AttributeView)));
    auto* next = static_cast<AttributeView*>(memory);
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
      if (given.kind_ != AttributeKind::tensor) continue;
      TYKE_ASSIGN(const std::span<TensorView> tensor, views({static_cast<const Tensor*>(given.data_), 1}));
      made.tensor = tensor.data();
    }
    return std::span<const AttributeView>(next - attributes.size(), next);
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
    status_ = [&]() -> Status {
      Caller caller{detail::Scratch(scratch_)};
      TYKE_ASSIGN(const auto attribute_views, caller.views(attributes));
      TYKE_ASSIGN(const auto input_views, caller.views(inputs));
      TYKE_ASSIGN(const auto output_views, caller.views(outputs));
      detail::Call call{input_views, output_views, version, nullptr, &caller.scratch};
      AttributeReader reader(attribute_views, version);
      kernel.construct(instance, reader);
      Status status = reader.finish();
      if (status.ok()) status = detail::run_into_buffers(kernel, instance, call, &detail::copy_numbers);
      if (kernel.destroy != nullptr) kernel.destroy(instance);
      return status;
    }();
  }

  std::span<std::byte> scratch_;
  Status status_;
};

}  // namespace TYKE_ISA
}  // namespace tyke::compiled::v1
