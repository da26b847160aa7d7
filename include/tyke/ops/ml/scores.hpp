#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <numbers>
#include <span>
#include <string_view>

#include "tyke/core/operator.hpp"
#include "tyke/core/text_meter.hpp"
#include "tyke/ops/ml/column.hpp"
#include "tyke/ops/ml/rows.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// What a classical model does to each row of its scores.
enum class PostTransform : std::uint8_t { none, softmax, logistic, softmax_zero, probit };

}  // namespace tyke::ops::inline TYKE_ISA

namespace tyke::detail::inline TYKE_ISA {

inline void read_post_transform(AttributeReader& read, ops::PostTransform& field) {
  read("post_transform", field, "NONE|SOFTMAX|LOGISTIC|SOFTMAX_ZERO|PROBIT");
}

inline double logistic_of(double x) { return 1 / (1 + std::exp(-x)); }

/// The inverse of the normal distribution function, by Newton's method on the logarithm of the nearer tail.
/// That is concave, and the start lies left of the root, so the steps approach it from one side.
inline double probit_of(double p) {
  if (p == 0.5) return 0;
  const double tail = std::min(p, 1 - p);
  double x = -std::sqrt(-2 * std::log(tail));
  for (int step = 0; step < 8; ++step) {
    const double reached = std::erfc(-x / std::numbers::sqrt2) / 2;
    if (!(reached > 0)) break;
    const double density = std::exp(-x * x / 2) * std::numbers::inv_sqrtpi / std::numbers::sqrt2;
    x -= std::log(reached / tail) * reached / density;
  }
  return p < 0.5 ? x : -x;
}

inline void softmax_of(std::span<double> scores, bool keep_zeros) {
  const auto is_kept = [keep_zeros](double score) { return keep_zeros && score == 0; };
  double largest = -std::numeric_limits<double>::infinity();
  for (const double score : scores) largest = is_kept(score) ? largest : std::max(largest, score);
  double sum = 0;
  for (double& score : scores) {
    score = is_kept(score) ? 0 : std::exp(score - largest);
    sum += score;
  }
  for (double& score : scores) score = sum == 0 ? 0 : score / sum;
}

/// Transforms one row of scores, and stores it in a float or double tensor.
[[gnu::noinline]] inline void store_scores(std::span<double> scores, ops::PostTransform transform,
                                           const TensorView& target, std::size_t row) {
  using enum ops::PostTransform;
  if (transform == softmax || transform == softmax_zero) softmax_of(scores, transform == softmax_zero);
  std::size_t position = row * scores.size();
  for (double score : scores) {
    if (transform == logistic) score = logistic_of(score);
    if (transform == probit) score = probit_of(score);
    if (target.type == ElementType::float64) {
      static_cast<double*>(target.data)[position++] = score;
    } else {
      static_cast<float*>(target.data)[position++] = static_cast<float>(score);
    }
  }
}

/// The position of the first largest score.
inline std::size_t top_class(std::span<const double> scores) {
  return static_cast<std::size_t>(std::max_element(scores.begin(), scores.end()) - scores.begin());
}

/// A classifier's labels, which must be of the type of output 0.
[[gnu::noinline]] inline Result<Column> class_labels(const Preparer& preparer,
                                                     std::span<const std::int64_t> numbers,
                                                     std::span<const std::string_view> strings) {
  TYKE_ASSIGN(const Column labels, Column::one_of("class labels", {numbers, strings}));
  if (labels.size() == 0) return invalid("the class labels are missing");
  TYKE_TRY(labels.check_type("class labels", preparer.output_type(0)));
  return labels;
}

/// Gives the shapes of a classifier's labels and scores.
[[gnu::noinline]] inline Status plan_classes(Planner& planner, const FeatureRows& rows, std::size_t scores) {
  TYKE_TRY(planner.output(0, {static_cast<std::int64_t>(rows.count)}));
  return planner.output(1, rows.with_width(scores));
}

/// `for_each_row` for a classifier, whose task also gives the class of each row. Their labels become output
/// 0.
[[gnu::noinline]] inline Status classify(Context& context, const Column& labels, RowNeeds needs,
                                         FunctionRef<void(const RowBlock&, std::size_t* classes)> task) {
  const TensorView& y = context.output(0).view();
  TYKE_ASSIGN(std::size_t* const classes, context.scratch<std::size_t>(y.size()));
  TYKE_TRY(for_each_row(context, context.input(0), needs,
                        [&](const RowBlock& rows) { task(rows, classes + rows.first); }));
  if (context.stopped()) return {};  // some rows have no class
  TextMeter meter(context);
  for (std::size_t row = 0; row < y.size(); ++row) labels.store(classes[row], y, row);
  return meter.status();
}

}  // namespace tyke::detail::inline TYKE_ISA
