#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "tyke/io/wire/field.hpp"

namespace tyke::detail::wire {

/// Writes a message, one field after another.
class Writer {
 public:
  std::string bytes;

  void integer(unsigned number, std::int64_t value) {
    put_tag(number, Encoding::varint);
    put_varint(static_cast<std::uint64_t>(value));
  }

  /// A string, or a serialised message.
  void text(unsigned number, std::string_view content) {
    put_tag(number, Encoding::delimited);
    put_varint(content.size());
    bytes += content;
  }

 private:
  void put_tag(unsigned number, Encoding encoding) {
    put_varint(number * 8 + static_cast<unsigned>(encoding));
  }

  void put_varint(std::uint64_t value) {
    for (; value >= 0x80; value >>= 7) bytes += static_cast<char>(value | 0x80);
    bytes += static_cast<char>(value);
  }
};

}  // namespace tyke::detail::wire
