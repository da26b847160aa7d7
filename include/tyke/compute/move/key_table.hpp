#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "tyke/types/isa.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// A number or a text, in one of many groups.
struct Key {
  std::uint64_t number = 0;
  std::string_view text{};
  std::uint64_t group = 0;

  friend bool operator==(const Key&, const Key&) = default;
};

/// A map from keys to positions, filled while a kernel is prepared. The keys' texts must outlive it.
class KeyTable {
 public:
  static constexpr std::size_t absent = ~std::size_t{0};

  KeyTable() = default;

  /// A table for up to `capacity` keys. Its hash is salted by an address, so that a model cannot hold keys
  /// that were chosen to collide.
  [[gnu::noinline]] explicit KeyTable(std::size_t capacity)
      : slots_(std::bit_ceil(2 * capacity + 1), absent),
        salt_(reinterpret_cast<std::uintptr_t>(slots_.data())) {}

  /// The key's position, to read or set; `absent` for a new key. It lasts until the next call.
  [[gnu::noinline]] std::size_t& operator[](const Key& key) {
    std::size_t& slot = slots_[slot_of(key)];
    if (slot == absent) {
      slot = entries_.size();
      entries_.push_back({key, absent});
    }
    return entries_[slot].position;
  }

  std::size_t find(const Key& key) const {
    const std::size_t entry = slots_.empty() ? absent : slots_[slot_of(key)];
    return entry == absent ? absent : entries_[entry].position;
  }

 private:
  struct Entry {
    Key key;
    std::size_t position;
  };

  static std::uint64_t mix(std::uint64_t hash, std::uint64_t word) {
    hash = (hash ^ word) * 0x9E3779B97F4A7C15U;
    return hash ^ (hash >> 32U);
  }

  [[gnu::noinline]] std::size_t slot_of(const Key& key) const {
    std::uint64_t hash = mix(mix(salt_, key.number), key.group);
    for (const char c : key.text) hash = mix(hash, static_cast<unsigned char>(c));
    for (auto slot = static_cast<std::size_t>(mix(hash, salt_));; ++slot) {
      slot &= slots_.size() - 1;
      if (slots_[slot] == absent || entries_[slots_[slot]].key == key) return slot;
    }
  }

  std::vector<std::size_t> slots_;
  std::vector<Entry> entries_;
  std::uint64_t salt_ = 0;
};

}  // namespace tyke::detail::inline TYKE_ISA
