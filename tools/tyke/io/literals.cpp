#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <vector>

#include "../numbers.hpp"
#include "../values/elements.hpp"
#include "files.hpp"
#include "literals.hpp"
#include "tyke/compute/convert/convert.hpp"

namespace tyke::cli {

namespace {

using Json = nlohmann::json;

Json literal_json(const std::string& text, ElementType type) {
  if (type == ElementType::string && !text.starts_with('[') && !text.starts_with('"')) return text;
  if (const auto number = parse_number<std::int64_t>(text)) return *number;
  if (const auto number = parse_number<std::uint64_t>(text)) return *number;
  if (const auto number = parse_number<double>(text)) return *number;
  if (text == "True" || text == "False") return text == "True";
  return Json::parse(text, nullptr, false);
}

/// False unless the lists have this shape throughout.
bool flatten(const Json& item, std::span<const std::int64_t> shape, std::vector<const Json*>& elements) {
  if (shape.empty()) return !elements.emplace_back(&item)->is_array();
  return item.is_array() && std::ssize(item) == shape.front() &&
         std::ranges::all_of(item,
                             [&](const Json& inner) { return flatten(inner, shape.subspan(1), elements); });
}

/// False if the type cannot hold it. A float is rounded.
bool store_element(const Json& item, Tensor& tensor, std::size_t index) {
  const ElementType type = tensor.type();
  if (type == ElementType::string && item.is_string())
    tensor.elements<std::string>()[index] = item.get<std::string>();
  if (type == ElementType::string) return item.is_string();
  if (item.is_boolean() ? type != ElementType::boolean : !item.is_number()) return false;
  const double number = item.is_boolean() ? static_cast<double>(item.get<bool>()) : item.get<double>();
  if (item.is_number_integer() && (type == ElementType::int64 || type == ElementType::uint64)) {
    const auto bits = item.get<std::uint64_t>();
    static_cast<std::uint64_t*>(tensor.data())[index] = bits;
    return type == ElementType::uint64 ? number >= 0 : number < 0 || bits <= INT64_MAX;
  }
  double stored = 0;
  detail::convert(ElementType::float64, &number, 0, type, tensor.data(), index, 1, {.saturate = false});
  detail::convert(type, tensor.data(), index, ElementType::float64, &stored, 0, 1);
  return detail::float_types.contains(type) ? std::isfinite(stored) == std::isfinite(number)
                                            : stored == number;
}

}  // namespace

bool looks_like_literal(const std::string& text, const NodeArg& input) {
  const std::string extension = extension_of(text);
  if (extension == ".npy" || extension == ".npz" || extension == ".pb") return false;
  if (input.type().element == ElementType::string || text.starts_with('[')) return true;
  const bool has_only_numbers =
      !text.empty() && text.find_first_not_of("0123456789+-., ") == std::string::npos;
  return has_only_numbers || !literal_json(text, input.type().element).is_discarded();
}

Result<Tensor> parse_literal(const std::string& text, const NodeArg& input) {
  const ElementType type = input.type().element;
  if (!input.type().layers.empty() || type == ElementType::complex64 || type == ElementType::complex128)
    return detail::fail_long(Code::bad_argument, "{} must come from a file", to_string(input.type()));
  const Json json = literal_json(text, type);
  if (json.is_discarded())
    return detail::fail_long(Code::bad_argument,
                             "'{}' is no file, no number such as 0.5 and no list such as [1, 2]", text);
  std::vector<std::int64_t> extents;
  for (const Json* item = &json; item != nullptr && item->is_array();
       item = item->empty() ? nullptr : &item->front())
    extents.push_back(std::ssize(*item));
  std::vector<const Json*> elements;
  if (extents.size() > max_rank || !flatten(json, extents, elements))
    return detail::fail_long(Code::bad_argument, "the lists of '{}' do not form a tensor", text);
  Shape shape;
  const std::size_t rank = input.shape() != nullptr ? std::min(input.shape()->size(), max_rank) : 0;
  while (shape.rank() + extents.size() < rank) shape.push_back(1);
  for (const std::int64_t extent : extents) shape.push_back(extent);
  TYKE_ASSIGN(Tensor tensor, blank_tensor(type, shape));
  for (std::size_t i = 0; i < elements.size(); ++i) {
    if (!store_element(*elements[i], tensor, i))
      return detail::fail_long(Code::bad_argument, "element {} of '{}' is no value of {}", i, text, type);
  }
  return tensor;
}

}  // namespace tyke::cli
