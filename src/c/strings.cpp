// Tensors of strings.

#include <cstddef>
#include <span>
#include <string>

#include "objects.hpp"

namespace tyke::c {
namespace {

Result<std::span<std::string>> strings_of(const OrtValue& value) {
  TYKE_ASSIGN(const TensorView* const tensor, tensor_of(value));
  if (tensor->type != ElementType::string)
    return fail(Code::bad_argument, "the tensor holds {}, and no strings", tensor->type);
  return std::span(static_cast<std::string*>(tensor->data), tensor->size());
}

Result<std::string*> string_at(const OrtValue& value, std::size_t index) {
  TYKE_ASSIGN(const auto strings, strings_of(value));
  if (index >= strings.size())
    return fail(Code::bad_argument, "index {} is out of range: there are {} strings", index, strings.size());
  return &strings[index];
}

std::size_t total_length(std::span<const std::string> strings) {
  std::size_t length = 0;
  for (const std::string& text : strings) length += text.size();
  return length;
}

/// Copies the strings one after another, with no nulls.
Status copy_out(std::span<const std::string> strings, void* buffer, std::size_t room) {
  const std::size_t length = total_length(strings);
  if (room < length)
    return fail(Code::bad_argument, "the text needs {} bytes, but the buffer has {}", length, room);
  TYKE_ASSIGN(std::span<char> rest, list_of(static_cast<char*>(buffer), length));
  for (const std::string& text : strings) rest = rest.subspan(text.copy(rest.data(), text.size()));
  return {};
}

Status check_count(std::size_t given, std::span<const std::string> strings) {
  if (given == strings.size()) return {};
  return fail(Code::bad_argument, "the tensor has {} strings, but the list has {} items", strings.size(),
              given);
}

}  // namespace

void add_strings(OrtApi& api) {
  fill(api.FillStringTensor, [](OrtValue& value, const char* const* texts, std::size_t count) -> Status {
    TYKE_ASSIGN(const auto strings, strings_of(value));
    TYKE_TRY(check_count(count, strings));
    TYKE_TRY(list_of(texts, count).status());
    for (std::size_t i = 0; i < count; ++i) {
      if (texts[i] == nullptr) return fail(Code::bad_argument, "string {} is null", i);
      strings[i] = texts[i];
    }
    return {};
  });
  fill(api.FillStringTensorElement, [](OrtValue& value, std::string_view given, std::size_t index) -> Status {
    TYKE_ASSIGN(std::string* const text, string_at(value, index));
    return give(*text, given);
  });
  fill(api.GetResizedStringTensorElementBuffer,
       [](OrtValue& value, std::size_t index, std::size_t length, char*& out) -> Status {
         TYKE_ASSIGN(std::string* const text, string_at(value, index));
         text->resize(length);
         return give(out, text->data());
       });
  fill(api.GetStringTensorDataLength, [](const OrtValue& value, std::size_t& out) -> Status {
    TYKE_ASSIGN(const auto strings, strings_of(value));
    return give(out, total_length(strings));
  });
  fill(api.GetStringTensorContent,
       [](const OrtValue& value, void* buffer, std::size_t room, std::size_t* offsets,
          std::size_t count) -> Status {
         TYKE_ASSIGN(const auto strings, strings_of(value));
         TYKE_TRY(check_count(count, strings));
         TYKE_TRY(list_of(offsets, count).status());
         for (std::size_t i = 0; i < count; ++i)
           offsets[i] = i == 0 ? 0 : offsets[i - 1] + strings[i - 1].size();
         return copy_out(strings, buffer, room);
       });
  fill(api.GetStringTensorElementLength,
       [](const OrtValue& value, std::size_t index, std::size_t& out) -> Status {
         TYKE_ASSIGN(const std::string* const text, string_at(value, index));
         return give(out, text->size());
       });
  fill(api.GetStringTensorElement,
       [](const OrtValue& value, std::size_t room, std::size_t index, void* buffer) -> Status {
         TYKE_ASSIGN(const std::string* const text, string_at(value, index));
         return copy_out({text, 1}, buffer, room);
       });
}

}  // namespace tyke::c
