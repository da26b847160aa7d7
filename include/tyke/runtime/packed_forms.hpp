#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <unordered_map>

#include "tyke/core/preparer.hpp"

namespace tyke::detail {

/// Remembers what kernels have made of constants while a program is built, for `Preparer::pack_once`.
class PackedForms {
 public:
  const void* find(const PackingKey& key) const {
    const auto found = forms_.find(bytes_of(key));
    return found != forms_.end() ? found->second : nullptr;
  }

  void add(const PackingKey& key, const void* packed) { forms_[bytes_of(key)] = packed; }

 private:
  /// Files often share a weight but repeat its scales and zero points, so a constant of up to this size is
  /// known by its elements. A larger one is known by its address. No two can have had the same address,
  /// because all of them exist before the first is packed and freed.
  static constexpr std::size_t small_constant_bytes = 16384;

  static std::string bytes_of(const PackingKey& key) {
    std::string bytes;
    const auto append = [&](const auto& field) {
      bytes.append(reinterpret_cast<const char*>(&field), sizeof field);
    };
    append(reinterpret_cast<std::uintptr_t>(key.packer));
    append(key.settings.size());
    for (const std::size_t setting : key.settings) append(setting);
    for (const TensorView* constant : key.constants) {
      append(constant->type);
      if (!*constant) continue;
      append(constant->shape.rank());
      for (const std::int64_t extent : constant->shape) append(extent);
      const std::size_t size = byte_size(constant->type, constant->size());
      if (size <= small_constant_bytes && constant->type != ElementType::string) {
        bytes.append(static_cast<const char*>(constant->data), size);
      } else {
        append(reinterpret_cast<std::uintptr_t>(constant->data));
      }
    }
    return bytes;
  }

  std::unordered_map<std::string, const void*> forms_;
};

}  // namespace tyke::detail
