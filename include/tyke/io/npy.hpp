#pragma once

// NumPy's .npy format, versions 1 to 3. It needs no protobuf.

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include "tyke/core/tensor.hpp"
#include "tyke/io/file_kind.hpp"

namespace tyke {
namespace detail::npy {

inline constexpr std::string_view magic = "\x93NUMPY";

/// NumPy's letter for a type, or 0 if it has none of its own.
constexpr char letter_of(ElementType type) {
  using enum ElementType;
  if (type == boolean) return 'b';
  if (type == float8e5m2 || type == float16 || type == float32 || type == float64) return 'f';
  if (type == complex64 || type == complex128) return 'c';
  if (packed_types.contains(type)) return 0;
  return signed_integers.contains(type) ? 'i' : unsigned_integers.contains(type) ? 'u' : '\0';
}

struct Header {
  char letter = 0;
  bool big_endian = false;
  bool fortran_order = false;
  std::size_t item_bytes = 0;
  Shape shape;
};

template <class... Parts>
Status damaged(const char* pattern, const Parts&... parts) {
  return within("not a valid .npy file", fail(Code::bad_argument, pattern, parts...));
}

inline void skip(std::string_view& text, std::string_view characters) {
  text.remove_prefix(std::min(text.find_first_not_of(characters), text.size()));
}

template <class Number>
bool read_number(std::string_view& text, Number& number) {
  const auto parsed = std::from_chars(text.data(), text.data() + text.size(), number);
  text.remove_prefix(static_cast<std::size_t>(parsed.ptr - text.data()));
  return parsed.ec == std::errc();
}

/// What follows a key of the header's dictionary; empty if it is missing.
inline std::string_view value_of(std::string_view dictionary, std::string_view key) {
  const std::size_t at = dictionary.find(key);
  if (at == std::string_view::npos) return {};
  dictionary.remove_prefix(at + key.size());
  skip(dictionary, "'\"");
  skip(dictionary, ": ");
  return dictionary;
}

/// Reads the header, and removes it from `bytes`.
inline Result<Header> read_header(std::string_view& bytes) {
  if (!bytes.starts_with(magic) || bytes.size() < 12)
    return damaged("{}", bytes.starts_with(magic) ? "it is truncated" : what_it_looks_like(bytes));
  const int version = bytes[6];
  if (version < 1 || version > 3) return damaged("version {} is unknown", version);
  std::uint32_t length = 0;
  const std::size_t start = version == 1 ? 10 : 12;
  std::memcpy(&length, bytes.data() + 8, start - 8);
  if (length > bytes.size() - start) return damaged("its header is truncated");
  const std::string_view dictionary = bytes.substr(start, length);
  bytes.remove_prefix(start + length);

  Header header;
  std::string_view type = value_of(dictionary, "descr");
  if (!type.starts_with('\'') && !type.starts_with('"')) return damaged("it has no plain element type");
  type.remove_prefix(1);
  header.big_endian = type.starts_with('>');
  skip(type, "<>|=");
  header.letter = type.empty() ? '\0' : type.front();
  if (header.letter == 'O') return damaged("it holds pickled Python objects");
  type.remove_prefix(type.empty() ? 0 : 1);
  std::uint32_t width = 0;
  if (!read_number(type, width)) return damaged("it has no plain element type");
  header.item_bytes = std::size_t{width} * (header.letter == 'U' ? 4 : 1);

  const std::string_view order = value_of(dictionary, "fortran_order");
  header.fortran_order = order.starts_with("True");
  if (!header.fortran_order && !order.starts_with("False")) return damaged("it has no fortran_order");

  std::string_view shape = value_of(dictionary, "shape");
  if (!shape.starts_with('(')) return damaged("it has no shape");
  shape.remove_prefix(1);
  for (skip(shape, " "); !shape.starts_with(')'); skip(shape, "L, ")) {
    std::int64_t extent = 0;
    if (!read_number(shape, extent)) return damaged("its shape is no list of integers");
    header.shape.push_back(extent);
  }
  return header;
}

/// NumPy saves ml_dtypes' float8e5m2 as a float of one byte. It saves their other types as bytes of no stated
/// meaning, which only `expected` can supply.
inline ElementType type_of(const Header& header, ElementType expected) {
  if (header.letter == 'S' || header.letter == 'U') return ElementType::string;
  for (const ElementType type : ElementSet::all()) {
    if (letter_of(type) == header.letter && header.letter != 0 && bits_of(type) == header.item_bytes * 8)
      return type;
  }
  const bool fits =
      bits_of(expected) != 0 && letter_of(expected) == 0 && byte_size(expected, 1) == header.item_bytes;
  return header.letter == 'V' && fits ? expected : ElementType::undefined;
}

/// Whether each byte is a code of this packed type. A signed code may have its sign extended.
inline bool holds_codes_of(ElementType type, std::string_view bytes) {
  const int codes = 1 << bits_of(type);
  const int least = signed_integers.contains(type) ? -codes / 2 : 0;
  return std::ranges::all_of(bytes, [&](char byte) {
    return static_cast<signed char>(byte) >= least && static_cast<signed char>(byte) < codes;
  });
}

inline void append_utf8(std::string& text, std::uint32_t code) {
  if (code > 0x10FFFF || (code >= 0xD800 && code < 0xE000)) code = 0xFFFD;
  const unsigned tail = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  text += static_cast<char>(tail == 0 ? code : (0xFF80U >> tail) | (code >> (6 * tail)));
  for (unsigned i = tail; i-- > 0;) text += static_cast<char>(0x80 | ((code >> (6 * i)) & 0x3F));
}

inline std::string read_string(const Header& header, std::string_view item) {
  std::string text(header.letter == 'S' ? item : "");
  for (std::size_t at = 0; header.letter == 'U' && at < item.size(); at += 4) {
    std::uint32_t code = 0;
    std::memcpy(&code, item.data() + at, 4);
    append_utf8(text, header.big_endian ? __builtin_bswap32(code) : code);
  }
  text.resize(text.find_last_not_of('\0') + 1);
  return text;
}

/// Where the element that is `index`th in row-major order lies in column-major order.
inline std::size_t fortran_position(const Shape& shape, std::size_t index) {
  std::size_t position = 0;
  for (std::size_t axis = shape.rank(); axis-- > 0; index /= shape.extent(axis)) {
    position = position * shape.extent(axis) + index % shape.extent(axis);
  }
  return position;
}

inline void read_item(const Header& header, std::string_view item, Tensor& tensor, std::size_t index) {
  const std::size_t bits = bits_of(tensor.type());
  auto* const data = static_cast<std::uint8_t*>(tensor.data());
  if (bits == 0) {
    tensor.elements<std::string>()[index] = read_string(header, item);
  } else if (bits < 8) {
    set_packed_code(bits, data, index, static_cast<std::uint8_t>(item[0]));
  } else if (header.letter == 'b') {
    data[index] = item[0] != 0 ? 1 : 0;
  } else {
    const std::size_t word = header.letter == 'c' ? item.size() / 2 : item.size();
    const std::size_t flip = header.big_endian ? word - 1 : 0;
    for (std::size_t i = 0; i < item.size(); ++i)
      data[index * item.size() + i] = static_cast<std::uint8_t>(item[i ^ flip]);
  }
}

}  // namespace detail::npy

/// The tensor in the bytes of a `.npy` file, of either byte order and either axis order. A type that NumPy
/// lacks, such as bfloat16, is read only if it is `expected`. Damaged data is `bad_argument`.
inline Result<Tensor> parse_npy(std::string_view bytes, ElementType expected = ElementType::undefined) {
  namespace npy = detail::npy;
  TYKE_ASSIGN(const npy::Header header, npy::read_header(bytes));
  TYKE_ASSIGN(const std::size_t count, detail::checked_count(header.shape, Code::bad_argument));
  const ElementType type = npy::type_of(header, expected);
  if (type == ElementType::undefined && header.letter == 'V') {
    return fail(
        Code::bad_argument,
        "its elements are untyped ('V{}'), and NumPy does not save {} so; a .pb file can state the type",
        header.item_bytes, expected == ElementType::undefined ? "a known type" : name_of(expected));
  }
  if (type == ElementType::undefined || header.item_bytes == 0) {
    return fail(Code::bad_argument, "ONNX has no type like NumPy's '{}{}'",
                std::string_view(&header.letter, 1), header.item_bytes);
  }
  if (bytes.size() % header.item_bytes != 0 || bytes.size() / header.item_bytes != count) {
    return npy::damaged("shape {} needs {} elements of {} bytes, but there are {} bytes", header.shape, count,
                        header.item_bytes, bytes.size());
  }
  if (detail::packed_types.contains(type) && !npy::holds_codes_of(type, bytes))
    return fail(Code::bad_argument, "its untyped bytes are not all values of {}", type);
  TYKE_ASSIGN(Tensor tensor, Tensor::allocate(type, header.shape));
  if (bits_of(type) >= 8 && type != ElementType::boolean && !header.big_endian && !header.fortran_order) {
    bytes.copy(static_cast<char*>(tensor.data()), bytes.size());
    return tensor;
  }
  if (type != ElementType::string) std::memset(tensor.data(), 0, tensor.byte_size());
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t position = header.fortran_order ? npy::fortran_position(header.shape, i) : i;
    npy::read_item(header, bytes.substr(position * header.item_bytes, header.item_bytes), tensor, i);
  }
  return tensor;
}

/// The bytes of a `.npy` file. Strings become byte strings, and the types that NumPy lacks untyped bytes.
inline std::string serialize_npy(const Tensor& tensor) {
  const std::size_t bits = bits_of(tensor.type());
  std::size_t width = std::max<std::size_t>(bits / 8, 1);
  for (const std::string& text : tensor.elements<std::string>()) width = std::max(width, text.size());
  const char own_letter = detail::npy::letter_of(tensor.type());
  const char letter = bits == 0 ? 'S' : own_letter != 0 ? own_letter : 'V';
  std::string dictionary = detail::formatted("{'descr': '<{}{}', 'fortran_order': False, 'shape': (",
                                             std::string_view(&letter, 1), width);
  for (const std::int64_t extent : tensor.shape()) dictionary += detail::formatted("{},", extent);
  dictionary += ")}";
  dictionary.append(63 - (10 + dictionary.size()) % 64, ' ') += '\n';

  std::string bytes(detail::npy::magic);
  bytes += {1, 0, static_cast<char>(dictionary.size() % 256), static_cast<char>(dictionary.size() / 256)};
  bytes += dictionary;
  for (const std::string& text : tensor.elements<std::string>())
    bytes.append(text).append(width - text.size(), '\0');
  if (bits >= 8 && tensor.size() != 0)
    bytes.append(static_cast<const char*>(tensor.data()), tensor.byte_size());
  for (std::size_t i = 0; bits != 0 && bits < 8 && i < tensor.size(); ++i) {
    bytes +=
        static_cast<char>(detail::get_packed_code(bits, static_cast<const std::uint8_t*>(tensor.data()), i));
  }
  return bytes;
}

}  // namespace tyke
