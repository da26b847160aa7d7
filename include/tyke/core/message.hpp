#pragma once

#include <algorithm>
#include <charconv>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>

#include "tyke/core/status.hpp"
#include "tyke/types/value_type.hpp"

namespace tyke {
namespace detail {

/// Writes text into a fixed buffer, and counts what does not fit.
struct TextSink {
  std::span<char> buffer;
  bool escapes_newlines = false;  ///< Of the parts, so that a name in a failure cannot forge a line.
  std::size_t length = 0;

  [[gnu::noinline]] void write(std::string_view text) {
    if (length < buffer.size())
      std::char_traits<char>::copy(buffer.data() + length, text.data(),
                                   std::min(text.size(), buffer.size() - length));
    length += text.size();
  }

  [[gnu::noinline]] void write_integer(std::uint64_t magnitude, bool negative) {
    char digits[21];
    std::size_t first = sizeof digits;
    do {
      digits[--first] = static_cast<char>('0' + magnitude % 10);
      magnitude /= 10;
    } while (magnitude != 0);
    if (negative) digits[--first] = '-';
    write({digits + first, sizeof digits - first});
  }

  void write_signed(std::int64_t value) {
    const auto bits = static_cast<std::uint64_t>(value);
    write_integer(value < 0 ? 0 - bits : bits, value < 0);
  }
};

/// One argument of a message. It carries its own printer, so that a program links only those it uses. The
/// common constructors are out of line, which halves the code of a failure.
class MessagePart {
 public:
  template <std::integral T>
  [[gnu::noinline]] MessagePart(T value)
      : print_(std::is_signed_v<T> ? print_signed : print_unsigned),
        number_(static_cast<std::uint64_t>(value)) {}
  template <std::floating_point T>
  MessagePart(T value)
      : print_(print_float), number_(std::bit_cast<std::uint64_t>(static_cast<double>(value))) {}
  [[gnu::noinline]] MessagePart(std::string_view text)
      : print_(print_text), data_(text.data()), number_(text.size()) {}
  MessagePart(const char* text) : MessagePart(std::string_view(text)) {}
  MessagePart(const std::string& text) : MessagePart(std::string_view(text)) {}
  MessagePart(ElementType type) : MessagePart(name_of(type)) {}
  MessagePart(const ValueType& type) : print_(print_value_type), data_(&type) {}
  MessagePart(const ElementSet& types) : print_(print_element_set), number_(types.bits) {}
  template <std::convertible_to<std::span<const std::int64_t>> Numbers>
  [[gnu::noinline]] MessagePart(const Numbers& numbers)
      : print_(print_numbers), data_(numbers.data()), number_(numbers.size()) {}

  void print(TextSink& sink) const { print_(*this, sink); }

 private:
  static void print_signed(const MessagePart& part, TextSink& sink) {
    sink.write_signed(static_cast<std::int64_t>(part.number_));
  }
  static void print_unsigned(const MessagePart& part, TextSink& sink) {
    sink.write_integer(part.number_, false);
  }
  static void print_float(const MessagePart& part, TextSink& sink) {
    char text[32];
    const auto value = std::bit_cast<double>(part.number_);
    sink.write({text, std::to_chars(text, text + sizeof text, value, std::chars_format::general, 7).ptr});
  }
  static void print_text(const MessagePart& part, TextSink& sink) {
    const std::string_view text(static_cast<const char*>(part.data_), static_cast<std::size_t>(part.number_));
    if (!sink.escapes_newlines) return sink.write(text);
    for (const char& c : text) sink.write(c == '\n' ? std::string_view("\\x0a") : std::string_view(&c, 1));
  }
  static void print_numbers(const MessagePart& part, TextSink& sink) {
    sink.write("[");
    for (std::size_t i = 0; i < part.number_; ++i) {
      if (i != 0) sink.write(", ");
      sink.write_signed(static_cast<const std::int64_t*>(part.data_)[i]);
    }
    sink.write("]");
  }
  static void print_element_set(const MessagePart& part, TextSink& sink) {
    std::string_view separator;
    for (const ElementType type : ElementSet::from_bits(static_cast<std::uint32_t>(part.number_))) {
      sink.write(std::exchange(separator, ", "));
      sink.write(name_of(type));
    }
  }
  static void print_value_type(const MessagePart& part, TextSink& sink) {
    const auto& type = *static_cast<const ValueType*>(part.data_);
    constexpr char openings[container_count][17] = {"",
                                                    "seq(",
                                                    "optional(",
                                                    "optional(seq(",
                                                    "map(int64, ",
                                                    "map(string, ",
                                                    "seq(map(int64, ",
                                                    "seq(map(string, "};
    const std::string_view opening = openings[static_cast<std::size_t>(type.container)];
    sink.write(opening);
    sink.write(name_of(type.element));
    for (const char c : opening) sink.write(c == '(' ? ")" : "");
  }

  void (*print_)(const MessagePart&, TextSink&);
  const void* data_ = nullptr;
  std::uint64_t number_ = 0;
};

/// Writes `pattern` with each "{}" replaced by the next part.
[[gnu::noinline]] inline void write_message(TextSink& sink, const char* pattern,
                                            std::initializer_list<MessagePart> parts) {
  const MessagePart* part = parts.begin();
  for (const char* at = pattern; *at != '\0'; ++at) {
    if (at[0] == '{' && at[1] == '}' && part != parts.end()) {
      (part++)->print(sink);
      ++at;
    } else {
      sink.write({at, 1});
    }
  }
}

[[gnu::cold, gnu::noinline]] inline Status failure(Code code, const char* pattern,
                                                   std::initializer_list<MessagePart> parts) {
  char text[Status::message_capacity];
  TextSink sink{text, true};
  write_message(sink, pattern, parts);
  return {code, {text, std::min(sink.length, sizeof text)}};
}

[[gnu::noinline]] inline std::string format_parts(const char* pattern,
                                                  std::initializer_list<MessagePart> parts,
                                                  bool escape_newlines) {
  TextSink measure{{}, escape_newlines};
  write_message(measure, pattern, parts);
  std::string text(measure.length, '\0');
  TextSink sink{text, escape_newlines};
  write_message(sink, pattern, parts);
  return text;
}

/// The message as a string of any length. The name `format` would clash with the standard's.
template <class... Parts>
std::string formatted(const char* pattern, const Parts&... parts) {
  return format_parts(pattern, {parts...}, false);
}

[[gnu::cold, gnu::noinline]] inline Status long_failure(Code code, const char* pattern,
                                                        std::initializer_list<MessagePart> parts) {
  return Status::with_long_message(code, format_parts(pattern, parts, true));
}

/// Like `fail`, but never cuts the message. For code outside kernels, whose messages hold paths and names.
template <class... Parts>
Status fail_long(Code code, const char* pattern, const Parts&... parts) {
  return long_failure(code, pattern, {parts...});
}

/// The same failure, with `where` and a colon before its message.
[[gnu::cold, gnu::noinline]] inline Status within(std::string_view where, const Status& status) {
  return Status::with_long_message(status.code(),
                                   format_parts("{}: ", {where}, true).append(status.message()));
}

}  // namespace detail

/// A failure whose message is `pattern` with each "{}" replaced by the next part: a number, text, an
/// element type or set of them, a `ValueType`, a `Shape` or other int64 list. A newline in a part is
/// written as `\x0a`. Needs no heap.
template <class... Parts>
Status fail(Code code, const char* pattern, const Parts&... parts) {
  return detail::failure(code, pattern, {parts...});
}

/// `fail(Code::invalid_model, ...)`: attributes or shapes that the spec forbids.
template <class... Parts>
Status invalid(const char* pattern, const Parts&... parts) {
  return detail::failure(Code::invalid_model, pattern, {parts...});
}

}  // namespace tyke
