#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>

#include "tyke/core/operator.hpp"
#include "tyke/ops/ml/rows.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// The support vectors of an SVM, and the kernel function that compares a row with them.
struct SupportVectors {
  enum class KernelType : std::uint8_t { linear, poly, rbf, sigmoid };

  KernelType kernel_type = KernelType::linear;
  std::span<const float> kernel_params{};  ///< gamma, coef0 and degree; zero where left out.
  std::span<const float> support_vectors{};

  void attributes(AttributeReader& read) {
    read("kernel_type", kernel_type, "LINEAR|POLY|RBF|SIGMOID");
    read("kernel_params", kernel_params);
    read("support_vectors", support_vectors);
  }

  /// Fails unless there are `count` vectors, at least one, of this many features.
  [[gnu::noinline]] Status check(std::size_t count, std::size_t features) const {
    if (support_vectors.size() % count == 0 && support_vectors.size() / count == features) return {};
    return invalid("support_vectors has {} values, not {} vectors of {} features", support_vectors.size(),
                   count, features);
  }

  /// Gives the kernel function of a row and each vector.
  [[gnu::noinline]] void compare(std::span<const double> row, std::span<double> results) const {
    const auto parameter = [this](std::size_t i) -> double {
      return i < kernel_params.size() ? kernel_params[i] : 0;
    };
    const double gamma = parameter(0);
    for (std::size_t i = 0; i < results.size(); ++i) {
      const auto vector = support_vectors.subspan(i * row.size(), row.size());
      if (kernel_type == KernelType::rbf) {
        double squares = 0;
        for (std::size_t k = 0; k < row.size(); ++k) {
          const double difference = row[k] - static_cast<double>(vector[k]);
          squares += difference * difference;
        }
        results[i] = std::exp(-gamma * squares);
        continue;
      }
      results[i] = detail::weighted_sum(vector, row.data());
      if (kernel_type == KernelType::poly)
        results[i] = std::pow(gamma * results[i] + parameter(1), parameter(2));
      if (kernel_type == KernelType::sigmoid) results[i] = std::tanh(gamma * results[i] + parameter(1));
    }
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
