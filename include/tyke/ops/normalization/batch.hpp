#pragma once

#include <cstddef>

#include "tyke/compute/convert/operands.hpp"
#include "tyke/compute/reduce/lines.hpp"
#include "tyke/compute/reduce/normalize_row.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// (x - mean) / sqrt(variance + epsilon) * scale + bias for each channel. In training the statistics are
/// those of the batch, and the further outputs are the updated running ones, then (before opset 14) the
/// batch's own.
struct BatchNormalization {
  static constexpr OpId id{"BatchNormalization"};
  static constexpr Dispatch dispatch = Dispatch::blockwise;
  static constexpr bool in_place = true;

  float epsilon = 1e-5F;
  float momentum = 0.9F;
  bool training_mode = false;
  bool spatial = true;  ///< If false, each element of a sample is a channel of its own.

  struct Plan {
    std::size_t samples = 0;
    std::size_t channels = 0;
    std::size_t plane = 0;
    bool training = false;
  };

  void attributes(AttributeReader& read) {
    read("epsilon", epsilon);
    read("momentum", momentum);
    read("training_mode", training_mode);
    read("spatial", spatial);
    if (read.version() >= 7) return;
    bool is_test = false;
    read("is_test", is_test);
    training_mode = !is_test;
  }

  Status plan(Planner& planner, Plan& plan) const {
    const Shape& x = planner.shape(0);
    if (x.rank() == 0) return invalid("the input must have a batch axis");
    // Before opset 7 the parameters of a node that is not spatial are still said to be one for each channel.
    const bool by_channel = spatial || (planner.version() < 7 && planner.shape(1).count() == x.count(1, 2));
    const std::size_t plane_axis = by_channel ? 2 : x.rank();
    plan = {x.extent(0), x.count(1, plane_axis), x.count(plane_axis), training_mode};
    for (std::size_t input = 1; input < 5; ++input) {
      const Shape& shape = planner.shape(input);
      if (shape.count() != plan.channels || (spatial && shape.rank() != 1)) {
        return invalid("input {} must list {} channels, but has shape {}", input, plan.channels, shape);
      }
    }
    for (std::size_t output = 1; output < planner.output_count(); ++output) {
      if (!planner.has_output(output)) continue;
      if (planner.version() >= 14 && !training_mode)
        return invalid("only training mode has more than one output");
      plan.training = plan.training || planner.version() >= 7;
      TYKE_TRY(planner.output(output, planner.shape(3)));
    }
    return planner.output(0, x);
  }

  template <class T>
  Status run(Context& context, const Plan& plan, In<T> x) const {
    return normalize<detail::Compute<T>>(context, plan, detail::codec_for<T>(x.type()));
  }

 private:
  template <class T>
  Status normalize(Context& context, const Plan& plan, const detail::Codec* codec) const {
    using V = detail::RowStep<T>;
    const std::size_t channels = plan.channels;
    TYKE_ASSIGN(const T* const scale, detail::read_as<T>(context, context.input(1)));
    TYKE_ASSIGN(const T* const bias, detail::read_as<T>(context, context.input(2)));
    TYKE_ASSIGN(T* const mean, context.scratch<T>(3 * channels));
    T* const variance = mean + channels;
    T* const factor = variance + channels;
    if (plan.training) {
      TYKE_TRY(measure(context, plan, mean, variance));
    } else {
      copy_statistic(context.input(3), mean);
      copy_statistic(context.input(4), variance);
    }
    TYKE_TRY(write_statistics(context, plan.training, 0, mean));
    TYKE_TRY(write_statistics(context, plan.training, 1, variance));
    const auto factor_of = [offset = V(static_cast<T>(epsilon))](V a, V b) {
      return a / detail::math::sqrt(b + offset);
    };
    detail::transform_row(factor, channels, factor_of, scale, variance);

    // With no plane to run along, a line is a whole sample.
    const bool flat = plan.plane == 1;
    const detail::Lines lines{flat ? plan.samples : plan.samples * channels, flat ? channels : plan.plane};
    return detail::map_lines<T>(
        context, lines, codec, context.input(0), context.output(0), [&](const T* x, T* y, std::size_t line) {
          const auto formula = [](V values, V centre, V a, V b) {
            return detail::math::multiply_add(values - centre, a, b);
          };
          if (flat) return detail::transform_row(y, channels, formula, x, mean, factor, bias);
          const std::size_t channel = line < channels ? line : line % channels;  // spares a slow division
          detail::rescale_row(x, y, plan.plane, mean[channel], factor[channel], bias[channel]);
        });
  }

  template <class T>
  static void copy_statistic(In<> given, T* target) {
    detail::convert(given.type(), given.data(), 0, element_type_of<T>, target, 0, given.size());
  }

  template <class T>
  static Status measure(Context& context, const Plan& plan, T* mean, T* variance) {
    TYKE_ASSIGN(const T* const x, detail::read_as<T>(context, context.input(0)));
    const detail::Rows rows{plan.plane, plan.samples, plan.channels * plan.plane};
    context.parallel_for(plan.channels, plan.samples * plan.plane,
                         [&](std::size_t begin, std::size_t end, std::size_t /*worker*/) {
                           for (std::size_t channel = begin; channel < end; ++channel) {
                             const detail::Moments<T> moments =
                                 detail::moments_of(plan.samples != 0 ? x + channel * plan.plane : x, rows);
                             mean[channel] = moments.mean;
                             variance[channel] = static_cast<T>(moments.variance);
                           }
                         });
    return {};
  }

  /// Writes the running and the saved form of the mean (statistic 0) or the variance (1) that was `used`.
  template <class T>
  Status write_statistics(Context& context, bool training, std::size_t statistic, const T* used) const {
    const Out<> saved = context.output(3 + statistic);
    if (saved) detail::convert(element_type_of<T>, used, 0, saved.type(), saved.data(), 0, saved.size());
    const Out<> running = context.output(1 + statistic);
    if (!running) return {};
    TYKE_ASSIGN(const double* const before, detail::read_as<double>(context, context.input(3 + statistic)));
    TYKE_ASSIGN(double* const after, detail::write_as<double>(context, running));
    const auto kept = static_cast<double>(momentum);
    for (std::size_t i = 0; i < running.size(); ++i) {
      after[i] = training ? before[i] * kept + static_cast<double>(used[i]) * (1 - kept) : before[i];
    }
    detail::write_back(after, running);
    return {};
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
