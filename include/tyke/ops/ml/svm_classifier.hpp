#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "tyke/core/operator.hpp"
#include "tyke/ops/ml/linear_scores.hpp"
#include "tyke/ops/ml/scores.hpp"
#include "tyke/ops/ml/support_vectors.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// Class probabilities from those of each pair, where `wins[i * n + j]` is that of class i against class j.
/// This is the second method of Wu, Lin and Weng (2004). It stops where LIBSVM does, which trains these
/// models, so that it gives the same numbers. `work` holds n * (n + 1) doubles.
inline void couple_pairs(const double* wins, std::span<double> p, double* work) {
  const std::size_t n = p.size();
  double* const q = work;
  double* const slope = work + n * n;
  for (std::size_t i = 0; i < n; ++i) {
    p[i] = 1 / static_cast<double>(n);
    q[i * n + i] = 0;
    for (std::size_t j = 0; j < n; ++j) {
      if (j == i) continue;
      q[i * n + i] += wins[j * n + i] * wins[j * n + i];
      q[i * n + j] = -wins[j * n + i] * wins[i * n + j];
    }
  }
  for (int round = 0; round < 100; ++round) {
    double objective = 0;  // p'Qp, which is least where every entry of Qp equals it
    for (std::size_t i = 0; i < n; ++i) {
      slope[i] = 0;
      for (std::size_t j = 0; j < n; ++j) slope[i] += q[i * n + j] * p[j];
      objective += p[i] * slope[i];
    }
    double error = 0;
    for (std::size_t i = 0; i < n; ++i) {
      if (!(std::fabs(slope[i] - objective) <= error)) error = std::fabs(slope[i] - objective);
    }
    if (error < 0.005 / static_cast<double>(n)) return;
    for (std::size_t i = 0; i < n; ++i) {
      const double step = (objective - slope[i]) / q[i * n + i];
      const double total = 1 + step;
      objective = (objective + step * (step * q[i * n + i] + 2 * slope[i])) / (total * total);
      p[i] += step;
      for (std::size_t j = 0; j < n; ++j) {
        slope[j] = (slope[j] + step * q[i * n + j]) / total;
        p[j] /= total;
      }
    }
  }
}

}  // namespace tyke::detail::inline TYKE_ISA

namespace tyke::ops::inline TYKE_ISA {

/// Each pair of classes holds a vote, and the class with the most wins. The scores are the pairs' decision
/// values, or with `prob_a` and `prob_b` the classes' probabilities. Without support vectors it is a linear
/// model with a score for each class.
struct ai_onnx_ml_SVMClassifier {
  static constexpr OpId id{"SVMClassifier", "ai.onnx.ml"};

  SupportVectors vectors{};
  std::span<const std::int64_t> vectors_per_class{};
  std::span<const float> coefficients{};
  std::span<const float> rho{};
  std::span<const float> prob_a{};
  std::span<const float> prob_b{};
  std::span<const std::int64_t> classlabels_ints{};
  std::span<const std::string_view> classlabels_strings{};
  PostTransform post_transform = PostTransform::none;

  void attributes(AttributeReader& read) {
    vectors.attributes(read);
    read("vectors_per_class", vectors_per_class);
    read("coefficients", coefficients);
    read("rho", rho);
    read("prob_a", prob_a);
    read("prob_b", prob_b);
    read("classlabels_ints", classlabels_ints);
    read("classlabels_strings", classlabels_strings);
    detail::read_post_transform(read, post_transform);
  }

  struct State {
    detail::Column labels;
    std::size_t vector_count = 0;
    std::size_t score_count = 0;
  };

  Status prepare(Preparer& preparer, State& state) const {
    TYKE_ASSIGN(state.labels, detail::class_labels(preparer, classlabels_ints, classlabels_strings));
    const std::size_t classes = state.score_count = state.labels.size();
    for (const std::int64_t count : vectors_per_class) {
      if (static_cast<std::uint64_t>(count) > coefficients.size()) {
        return invalid("vectors_per_class holds {}, but there are {} coefficients", count,
                       coefficients.size());
      }
      state.vector_count += static_cast<std::size_t>(count);
    }
    if (state.vector_count == 0) return {};

    const std::size_t pairs = classes * (classes - 1) / 2;
    if (classes < 2 || vectors_per_class.size() != classes || rho.size() != pairs) {
      return invalid(
          "{} classes, at least 2, need as many vectors_per_class and {} values of rho, not {} and {}",
          classes, pairs, vectors_per_class.size(), rho.size());
    }
    if (coefficients.size() % (classes - 1) != 0 ||
        coefficients.size() / (classes - 1) != state.vector_count) {
      return invalid("{} coefficients do not fit {} classes and {} support vectors", coefficients.size(),
                     classes, state.vector_count);
    }
    if (prob_a.size() != prob_b.size() || (!prob_a.empty() && prob_a.size() != pairs)) {
      return invalid("prob_a and prob_b have {} and {} values for {} pairs of classes", prob_a.size(),
                     prob_b.size(), pairs);
    }
    if (prob_a.empty() && classes > 2) state.score_count = pairs;
    return {};
  }

  Status plan(Planner& planner, const State& state) const {
    TYKE_ASSIGN(const auto rows, detail::FeatureRows::of(planner.shape(0)));
    TYKE_TRY(state.vector_count != 0
                 ? vectors.check(state.vector_count, rows.width)
                 : detail::check_linear(coefficients.size(), 0, state.score_count, rows.width));
    return detail::plan_classes(planner, rows, state.score_count);
  }

  Status run(Context& context, const State& state) const {
    const std::size_t classes = state.labels.size();
    const std::size_t pairwise =
        state.vector_count == 0 ? 0 : state.vector_count + 2 * classes * (classes + 1);
    const detail::RowNeeds needs{state.score_count + pairwise,
                                 vectors.support_vectors.size() + coefficients.size()};
    return detail::classify(
        context, state.labels, needs, [&](const detail::RowBlock& row, std::size_t* chosen) {
          const std::span<double> scores(row.work, state.score_count);
          *chosen = state.vector_count == 0 ? score_classes(row, scores) : score_pairs(state, row, scores);
          detail::store_scores(scores, post_transform, context.output(1), row.first);
        });
  }

 private:
  std::size_t score_classes(const detail::RowBlock& row, std::span<double> scores) const {
    detail::linear_scores(coefficients, {}, row, scores);
    for (std::size_t i = 0; !rho.empty() && i < scores.size(); ++i) {
      scores[i] += static_cast<double>(rho[rho.size() == scores.size() ? i : 0]);
    }
    return detail::top_class(scores);
  }

  std::size_t score_pairs(const State& state, const detail::RowBlock& row, std::span<double> scores) const {
    const std::size_t classes = state.labels.size();
    const std::span<double> kernels(row.work + scores.size(), state.vector_count);
    const std::span<double> votes(kernels.data() + kernels.size(), classes);
    double* const wins = votes.data() + classes;
    vectors.compare({row.features, row.width}, kernels);
    std::fill(votes.begin(), votes.end(), 0.0);

    // A class's vectors have one row of coefficients for each other class.
    const auto count_of = [this](std::size_t i) { return static_cast<std::size_t>(vectors_per_class[i]); };
    const auto share = [&](std::size_t owner, std::size_t first, std::size_t opponent) {
      return detail::weighted_sum(coefficients.subspan(opponent * kernels.size() + first, count_of(owner)),
                                  kernels.data() + first);
    };
    std::size_t pair = 0;
    for (std::size_t i = 0, first_i = 0; i < classes; first_i += count_of(i++)) {
      for (std::size_t j = i + 1, first_j = first_i + count_of(i); j < classes;
           first_j += count_of(j++), ++pair) {
        const double decision =
            share(i, first_i, j - 1) + share(j, first_j, i) + static_cast<double>(rho[pair]);
        votes[decision > 0 ? i : j] += 1;
        if (!prob_a.empty()) {
          constexpr double margin = 1e-7;  // keeps the coupling's equations solvable
          const double odds =
              static_cast<double>(prob_a[pair]) * decision + static_cast<double>(prob_b[pair]);
          wins[i * classes + j] = std::clamp(detail::logistic_of(-odds), margin, 1 - margin);
          wins[j * classes + i] = 1 - wins[i * classes + j];
        } else if (classes == 2) {
          scores[0] = -decision;
          scores[1] = decision;
        } else {
          scores[pair] = decision;
        }
      }
    }
    if (!prob_a.empty()) detail::couple_pairs(wins, scores, wins + classes * classes);
    return detail::top_class(votes);
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
