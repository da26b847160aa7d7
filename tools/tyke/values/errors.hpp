#pragma once

#include <cstddef>
#include <string>

#include "tyke/core/value.hpp"

namespace tyke::cli {

/// How far results lie from those of a reference, over any number of runs.
struct Errors {
  double largest = 0;   ///< Of the differences. It is infinite if one is not finite, or the forms differ.
  double relative = 0;  ///< In the worst run: the largest difference over the reference's largest value.
  std::size_t not_finite = 0;     ///< Elements that are not finite, where the reference is.
  std::size_t nans = 0;           ///< Those of them that are NaN.
  std::size_t rows = 0;           ///< Along the last axis that is longer than 1, of floats.
  std::size_t agreeing_rows = 0;  ///< Those whose largest element is in the same place.
  std::string mismatch;           ///< How the shapes or the strings differ, if they do.

  void add(const Value& result, const Value& reference);

  double mean() const;
  double cosine() const;
  /// The root of the squared differences' share of the squared reference. It is steadier than `relative`.
  double noise() const;

 private:
  void add_numbers(const Tensor& result, const Tensor& reference, double& difference, double& peak);
  void add_parts(const Value& result, const Value& reference, double& difference, double& peak);

  std::size_t count_ = 0;
  double sum_ = 0;
  double squared_differences_ = 0;
  double products_ = 0;
  double result_squares_ = 0;
  double reference_squares_ = 0;
};

Errors errors_between(const Value& result, const Value& reference);

/// The extent of the last axis that is longer than 1, or else 1.
std::size_t classes_of(const Shape& shape);

}  // namespace tyke::cli
