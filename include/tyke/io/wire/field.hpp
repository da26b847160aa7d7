#pragma once

// Protobuf's wire format, in which a message is a run of numbered fields.

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace tyke::detail::wire {

static_assert(std::endian::native == std::endian::little, "tensors are read in ONNX's byte order");

/// Groups, which ONNX never had, are not among them.
enum class Encoding : std::uint8_t { varint = 0, fixed64 = 1, delimited = 2, fixed32 = 5 };

struct Field {
  std::uint32_t number = 0;
  Encoding encoding = Encoding::varint;
  std::uint64_t varint = 0;
  std::string_view content;  ///< Of any other encoding.
  std::string_view whole;    ///< With its tag.
};

/// Takes a number of at most `longest` bytes from the start of `bytes`. False if there is none.
[[gnu::always_inline]] inline bool take_varint(std::string_view& bytes, std::uint64_t& value,
                                               std::size_t longest = 10) {
  value = 0;
  for (std::size_t i = 0; i < longest && i < bytes.size(); ++i) {
    const auto byte = static_cast<std::uint8_t>(bytes[i]);
    value |= std::uint64_t{byte & 0x7FU} << (7 * i);
    if (byte >= 0x80) continue;
    bytes = {bytes.data() + i + 1, bytes.size() - i - 1};
    return true;
  }
  return false;
}

/// Takes the first field of `bytes`. False if it is damaged or cut short.
inline bool take_field(std::string_view& bytes, Field& field) {
  constexpr std::size_t longest_tag_or_length = 5;
  const char* const start = bytes.data();
  std::uint64_t tag = 0;
  if (!take_varint(bytes, tag, longest_tag_or_length) || tag < 8 || tag > UINT32_MAX) return false;
  field.number = static_cast<std::uint32_t>(tag / 8);
  field.encoding = static_cast<Encoding>(tag % 8);
  std::uint64_t length = 0;
  switch (field.encoding) {
    case Encoding::varint:
      if (!take_varint(bytes, field.varint)) return false;
      break;
    case Encoding::delimited:
      if (!take_varint(bytes, length, longest_tag_or_length)) return false;
      break;
    case Encoding::fixed32:
      length = 4;
      break;
    case Encoding::fixed64:
      length = 8;
      break;
    default:
      return false;
  }
  if (length > bytes.size()) return false;
  field.content = {bytes.data(), static_cast<std::size_t>(length)};
  bytes = {bytes.data() + field.content.size(), bytes.size() - field.content.size()};
  field.whole = {start, static_cast<std::size_t>(bytes.data() - start)};
  return true;
}

}  // namespace tyke::detail::wire
