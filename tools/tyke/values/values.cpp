#include "values.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <vector>

#include "../print.hpp"
#include "tyke/compute/convert/convert.hpp"

namespace tyke::cli {
namespace {

using detail::formatted;

bool is_complex(ElementType type) {
  return type == ElementType::complex64 || type == ElementType::complex128;
}

/// The elements as doubles, two for each complex number.
std::vector<double> numbers_of(const Tensor& tensor, std::size_t first, std::size_t count) {
  const std::size_t parts = is_complex(tensor.type()) ? 2 : 1;
  const ElementType part =
      tensor.type() == ElementType::complex64 ? ElementType::float32 : ElementType::float64;
  std::vector<double> numbers(count * parts);
  if (count == 0) return numbers;
  detail::convert(parts == 2 ? part : tensor.type(), tensor.data(), first * parts, ElementType::float64,
                  numbers.data(), 0, numbers.size());
  return numbers;
}

std::string element_text(const Tensor& tensor, std::size_t index) {
  constexpr std::size_t longest_string = 40;
  if (tensor.type() == ElementType::string) {
    const std::string& text = tensor.elements<std::string>()[index];
    return json_string(text.substr(0, longest_string)) + (text.size() > longest_string ? "..." : "");
  }
  if (tensor.type() == ElementType::int64) return formatted("{}", tensor.elements<std::int64_t>()[index]);
  if (tensor.type() == ElementType::uint64) return formatted("{}", tensor.elements<std::uint64_t>()[index]);
  const std::vector<double> parts = numbers_of(tensor, index, 1);
  if (tensor.type() == ElementType::boolean) return parts[0] != 0 ? "true" : "false";
  if (parts.size() == 2) return formatted("{}{}{}i", parts[0], std::signbit(parts[1]) ? "" : "+", parts[1]);
  return detail::float_types.contains(tensor.type()) ? formatted("{}", parts[0]) : fixed(parts[0], 0);
}

constexpr std::size_t block = 4096;

std::string range_text(const Tensor& tensor) {
  double least = std::numeric_limits<double>::infinity();
  double most = -least;
  double sum = 0;
  std::size_t nans = 0;
  for (std::size_t first = 0; first < tensor.size(); first += block) {
    for (const double number : numbers_of(tensor, first, std::min(block, tensor.size() - first))) {
      nans += std::isnan(number) ? 1U : 0U;
      least = std::fmin(least, number);
      most = std::fmax(most, number);
      sum += std::isnan(number) ? 0 : number;
    }
  }
  if (nans == tensor.size()) return "; all NaN";
  const double mean = sum / static_cast<double>(tensor.size() - nans);
  return formatted("; min {}, max {}, mean {}{}", least, most, mean,
                   nans == 0 ? "" : formatted(", {} NaN", nans));
}

std::string summarize(const Tensor& tensor) {
  constexpr std::size_t shown = 6;
  std::string text = formatted("{}{}", tensor.type(), tensor.shape());
  for (std::size_t i = 0; i < std::min(shown, tensor.size()); ++i)
    text += (i == 0 ? " = " : ", ") + element_text(tensor, i);
  if (tensor.size() <= shown) return text;
  const bool ordered = tensor.type() != ElementType::string && !is_complex(tensor.type());
  return text + ", ..." + (ordered ? range_text(tensor) : "");
}

/// Calls `differs` with the index of each element that is out of tolerance.
template <class Differs>
void compare_numbers(const Tensor& actual, const Tensor& expected, Tolerance tolerance, Differs differs) {
  const ElementType type = actual.type();
  const bool inexact = detail::float_types.contains(type) || is_complex(type);
  if (type == ElementType::bfloat16 && tolerance.relative > 0) {
    tolerance.relative = std::max(tolerance.relative, 0x1p-6);  // as ONNX's own runner allows
  }
  for (std::size_t first = 0; first < actual.size(); first += block) {
    const std::size_t count = std::min(block, actual.size() - first);
    const std::vector<double> got = numbers_of(actual, first, count);
    const std::vector<double> want = numbers_of(expected, first, count);
    const auto close = [&](std::size_t i) {
      if (got[i] == want[i] || (std::isnan(got[i]) && std::isnan(want[i]))) return true;
      const double allowed = tolerance.absolute + (inexact ? tolerance.relative * std::abs(want[i]) : 0);
      return std::isfinite(want[i]) && std::abs(got[i] - want[i]) <= allowed;
    };
    for (std::size_t i = 0; i < count; ++i) {
      bool good = is_complex(type) ? close(2 * i) && close(2 * i + 1) : close(i);
      if (!inexact && bits_of(type) == 64 && tolerance.absolute < 1) {  // a double cannot tell them all apart
        good = static_cast<const std::uint64_t*>(actual.data())[first + i] ==
               static_cast<const std::uint64_t*>(expected.data())[first + i];
      }
      if (!good) differs(first + i);
    }
  }
}

std::string difference(const Tensor& actual, const Tensor& expected, Tolerance tolerance) {
  if (actual.type() != expected.type() || actual.shape() != expected.shape()) {
    return formatted("got {}{}, expected {}{}", actual.type(), actual.shape(), expected.type(),
                     expected.shape());
  }
  std::size_t count = 0;
  std::size_t first = 0;
  const auto differs = [&](std::size_t index) { first = count++ == 0 ? index : first; };
  if (actual.type() != ElementType::string) compare_numbers(actual, expected, tolerance, differs);
  const auto strings = actual.elements<std::string>();
  for (std::size_t i = 0; i < strings.size(); ++i) {
    if (strings[i] != expected.elements<std::string>()[i]) differs(i);
  }
  if (count == 0) return {};
  return formatted("{} of {} elements differ; element {} is {}, expected {}", count, actual.size(), first,
                   element_text(actual, first), element_text(expected, first));
}

}  // namespace

std::string summarize(const Value& value) {
  if (!value.has_value()) return "an empty optional";
  if (value.kind() == Value::Kind::tensor) return summarize(value.tensor());
  if (value.kind() == Value::Kind::map)
    return formatted("a map from {} to {}", summarize(value.keys()), summarize(value.values()));
  if (value.items().empty()) return formatted("an empty sequence of {}", value.element_type());
  return formatted("a sequence of {}, the first {}", value.items().size(), summarize(value.items().front()));
}

std::string difference(const Value& actual, const Value& expected, Tolerance tolerance) {
  if (actual.kind() != expected.kind() || actual.items().size() != expected.items().size()) {
    return formatted("got {}, expected {}", summarize(actual), summarize(expected));
  }
  if (actual.kind() == Value::Kind::tensor) return difference(actual.tensor(), expected.tensor(), tolerance);
  if (actual.kind() == Value::Kind::map) {
    const std::string keys = difference(actual.keys(), expected.keys(), {0, 0});
    return keys.empty() ? difference(actual.values(), expected.values(), tolerance) : "keys: " + keys;
  }
  for (std::size_t i = 0; i < actual.items().size(); ++i) {
    const std::string item = difference(actual.items()[i], expected.items()[i], tolerance);
    if (!item.empty()) return formatted("item {}: {}", i, item);
  }
  return {};
}

Result<Value> example_value(const NodeArg& input) {
  if (!input.has_tensor_or_scalar_shape()) {
    return detail::fail_long(Code::bad_argument,
                             "input '{}' has no declared shape, so give it with --input or --input-dir",
                             input.name());
  }
  Shape shape;
  for (const Dimension& dimension : *input.shape())
    shape.push_back(dimension.is_number() ? dimension.extent() : 1);
  TYKE_ASSIGN(Tensor tensor, Tensor::allocate(input.value_type().element, shape));
  if (tensor.type() != ElementType::string) std::memset(tensor.data(), 0, tensor.byte_size());
  std::uint32_t state = 1;
  std::vector<float> numbers(block);
  for (std::size_t first = 0; detail::float_types.contains(tensor.type()) && first < tensor.size();
       first += block) {
    for (float& number : numbers)
      number = static_cast<float>((state = state * 1664525 + 1013904223) >> 8) * 0x1p-24F;
    detail::convert(ElementType::float32, numbers.data(), 0, tensor.type(), tensor.data(), first,
                    std::min(block, tensor.size() - first));
  }
  return Value(tensor);
}

}  // namespace tyke::cli
