#include <algorithm>
#include <cmath>
#include <limits>

#include "elements.hpp"
#include "errors.hpp"
#include "values.hpp"

namespace tyke::cli {

namespace {

constexpr double infinite_error = std::numeric_limits<double>::infinity();

/// The place of the largest of `count` elements.
std::size_t best_class(const Tensor& scores, std::size_t first, std::size_t count) {
  const std::vector<double> row = numbers_of(scores, first, count);
  return static_cast<std::size_t>(std::ranges::max_element(row) - row.begin());
}

}  // namespace

std::size_t classes_of(const Shape& shape) {
  std::size_t axis = shape.rank();
  while (axis > 0 && shape[axis - 1] == 1) --axis;
  return axis == 0 ? 1 : shape.extent(axis - 1);
}

void Errors::add_numbers(const Tensor& result, const Tensor& reference, double& difference, double& peak) {
  for (std::size_t first = 0; first < result.size(); first += block_of_numbers) {
    const std::size_t count = std::min(block_of_numbers, result.size() - first);
    const std::vector<double> got = numbers_of(result, first, count);
    const std::vector<double> want = numbers_of(reference, first, count);
    for (std::size_t i = 0; i < got.size(); ++i) {
      if (!std::isfinite(got[i]) || !std::isfinite(want[i])) {
        if (got[i] == want[i] || (std::isnan(got[i]) && std::isnan(want[i]))) continue;
        difference = infinite_error;
        not_finite += std::isfinite(want[i]) ? 1U : 0U;
        nans += std::isnan(got[i]) && std::isfinite(want[i]) ? 1U : 0U;
        continue;
      }
      const double error = std::abs(got[i] - want[i]);
      difference = std::max(difference, error);
      peak = std::max(peak, std::abs(want[i]));
      ++count_;
      sum_ += error;
      squared_differences_ += error * error;
      products_ += got[i] * want[i];
      result_squares_ += got[i] * got[i];
      reference_squares_ += want[i] * want[i];
    }
  }
  const std::size_t classes = classes_of(result.shape());
  if (classes < 2 || !detail::float_types.contains(result.type())) return;
  for (std::size_t first = 0; first < result.size(); first += classes, ++rows)
    agreeing_rows += best_class(result, first, classes) == best_class(reference, first, classes) ? 1U : 0U;
}

void Errors::add_parts(const Value& result, const Value& reference, double& difference, double& peak) {
  const Tensor& got = result.values();
  const Tensor& want = reference.values();
  const bool has_strings = got.type() == ElementType::string || want.type() == ElementType::string;
  const bool is_alike = result.kind() == reference.kind() &&
                        result.items().size() == reference.items().size() && got.shape() == want.shape() &&
                        is_complex(got.type()) == is_complex(want.type());
  if (!is_alike || has_strings) {
    const std::string found = cli::difference(result, reference, {});
    if (!found.empty()) difference = infinite_error;
    if (mismatch.empty()) mismatch = found;
    return;
  }
  add_numbers(got, want, difference, peak);
  for (std::size_t i = 0; i < result.items().size(); ++i)
    add_parts(result.items()[i], reference.items()[i], difference, peak);
}

void Errors::add(const Value& result, const Value& reference) {
  double difference = 0;
  double peak = 0;
  add_parts(result, reference, difference, peak);
  largest = std::max(largest, difference);
  if (difference != 0) relative = std::max(relative, difference / peak);
}

double Errors::mean() const { return count_ == 0 ? 0 : sum_ / static_cast<double>(count_); }

double Errors::cosine() const {
  if (squared_differences_ == 0) return largest == 0 ? 1 : 0;
  return products_ == 0 ? 0 : products_ / std::sqrt(result_squares_) / std::sqrt(reference_squares_);
}

double Errors::noise() const {
  return largest == 0 || std::isinf(largest) ? largest : std::sqrt(squared_differences_ / reference_squares_);
}

Errors errors_between(const Value& result, const Value& reference) {
  Errors errors;
  errors.add(result, reference);
  return errors;
}

}  // namespace tyke::cli
