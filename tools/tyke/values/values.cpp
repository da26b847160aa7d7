#include "values.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <vector>

#include "../print.hpp"
#include "elements.hpp"

namespace tyke::cli {
namespace {

using detail::formatted;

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

std::string range_text(const Tensor& tensor) {
  double least = std::numeric_limits<double>::infinity();
  double most = -least;
  double sum = 0;
  std::size_t nans = 0;
  for (std::size_t first = 0; first < tensor.size(); first += block_of_numbers) {
    for (const double number : numbers_of(tensor, first, std::min(block_of_numbers, tensor.size() - first))) {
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

/// Calls `differs` with the index and the error of each element that is out of tolerance.
template <class Differs>
void compare_numbers(const Tensor& actual, const Tensor& expected, Tolerance tolerance, Differs differs) {
  const ElementType type = actual.type();
  const bool inexact = detail::float_types.contains(type) || is_complex(type);
  if (type == ElementType::bfloat16 && tolerance.relative > 0) {
    tolerance.relative = std::max(tolerance.relative, 0x1p-6);  // as ONNX's own runner allows
  }
  for (std::size_t first = 0; first < actual.size(); first += block_of_numbers) {
    const std::size_t count = std::min(block_of_numbers, actual.size() - first);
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
      const auto error = [&](std::size_t part) { return close(part) ? 0 : std::abs(got[part] - want[part]); };
      if (!good) differs(first + i, is_complex(type) ? std::hypot(error(2 * i), error(2 * i + 1)) : error(i));
    }
  }
}

std::string difference(const Tensor& actual, const Tensor& expected, Tolerance tolerance) {
  if (actual.type() != expected.type() || actual.shape() != expected.shape()) {
    return formatted("got {}{}, expected {}{}", actual.type(), actual.shape(), expected.type(),
                     expected.shape());
  }
  std::size_t count = 0;
  std::size_t worst = 0;
  double largest = -1;
  const auto differs = [&](std::size_t index, double error) {
    ++count;
    if (std::isnan(largest) || error <= largest) return;
    largest = error;
    worst = index;
  };
  if (actual.type() != ElementType::string) compare_numbers(actual, expected, tolerance, differs);
  const auto strings = actual.elements<std::string>();
  for (std::size_t i = 0; i < strings.size(); ++i) {
    if (strings[i] != expected.elements<std::string>()[i]) differs(i, 0);
  }
  if (count == 0) return {};
  return formatted("{} of {} elements differ; {}element {} is {}, expected {}", count, actual.size(),
                   largest != 0 ? formatted("the largest error is {}: ", rounded(largest)) : "", worst,
                   element_text(actual, worst), element_text(expected, worst));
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

}  // namespace tyke::cli
