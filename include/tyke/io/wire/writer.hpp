#pragma once

#include <cstddef>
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

  void real(unsigned number, float value) {
    put_tag(number, Encoding::fixed32);
    bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
  }

  void text_unless_empty(unsigned number, std::string_view content) {
    if (!content.empty()) text(number, content);
  }

  /// While it lives, the fields that are written belong to a nested message. Large ones need no second buffer
  /// so.
  class [[nodiscard]] Nested {
   public:
    Nested(Writer& writer, unsigned number) : writer_(writer) {
      writer.put_tag(number, Encoding::delimited);
      start_ = writer.bytes.size();
      writer.bytes.append(longest_varint, '\0');  // so that closing never allocates
    }
    Nested(const Nested&) = delete;
    Nested& operator=(const Nested&) = delete;
    [[gnu::noinline]] ~Nested() {
      Writer length;
      length.put_varint(writer_.bytes.size() - start_ - longest_varint);
      writer_.bytes.replace(start_, longest_varint, length.bytes);
    }

   private:
    static constexpr std::size_t longest_varint = 10;

    Writer& writer_;
    std::size_t start_;
  };
  Nested nest(unsigned number) { return {*this, number}; }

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
