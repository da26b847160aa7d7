#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>

#include "tyke/compute/reduce/layer_norm.hpp"

namespace tyke::detail::inline TYKE_ISA {

inline Result<std::int64_t> channel_count(const Shape& shape) {
  if (shape.rank() < 2)
    return invalid("the input must have a batch and a channel axis, but has shape {}", shape);
  return shape[1];
}

inline Status plan_groups(Planner& planner, std::int64_t parameters) {
  if (planner.shape(1) != Shape{parameters} || planner.shape(2) != Shape{parameters}) {
    return invalid("scale and bias must have shape [{}], not {} and {}", parameters, planner.shape(1),
                   planner.shape(2));
  }
  return planner.output(0, planner.shape(0));
}

/// Each element of the scale and the bias serves an equal part of a sample.
template <std::floating_point T>
Status normalize_groups(Context& context, const Codec* codec, std::int64_t group_count, float epsilon) {
  const In<> x = context.input(0);
  TYKE_ASSIGN(const T* const scale, read_as<T>(context, context.input(1)));
  TYKE_ASSIGN(const T* const bias, read_as<T>(context, context.input(2)));
  const auto groups = static_cast<std::size_t>(group_count);
  const Lines lines{x.shape().extent(0) * groups, x.shape().count(1) / groups};
  const std::size_t parts = context.input(1).size() / groups;
  const std::size_t part_length = lines.length / parts;
  return map_lines<T>(
      context, lines, codec, x, context.output(0), [&](const T* source, T* target, std::size_t line) {
        const Moments<T> moments = moments_of(source, {lines.length});
        const double inverse_deviation = moments.inverse_deviation(epsilon);
        for (std::size_t part = 0; part < parts; ++part) {
          const std::size_t index = line % groups * parts + part;
          const auto factor = static_cast<T>(inverse_deviation * static_cast<double>(scale[index]));
          rescale_row(source + part * part_length, target + part * part_length, part_length, moments.mean,
                      factor, bias[index]);
        }
      });
}

}  // namespace tyke::detail::inline TYKE_ISA

namespace tyke::ops::inline TYKE_ISA {

/// Normalises each channel of each sample on its own, then scales and shifts it.
struct InstanceNormalization {
  static constexpr OpId id{"InstanceNormalization"};
  static constexpr Dispatch dispatch = Dispatch::blockwise;
  static constexpr bool in_place = true;

  float epsilon = 1e-5F;

  void attributes(AttributeReader& read) { read("epsilon", epsilon); }

  static Status plan(Planner& planner) {
    TYKE_ASSIGN(const std::int64_t channels, detail::channel_count(planner.shape(0)));
    return detail::plan_groups(planner, channels);
  }

  template <class T>
  Status run(Context& context, In<T> x) const {
    return detail::normalize_groups<detail::Compute<T>>(context, detail::codec_for<T>(x.type()), x.shape()[1],
                                                        epsilon);
  }
};

/// Normalises each group of channels of each sample on its own, then scales and shifts each channel; or,
/// before opset 21, each group.
struct GroupNormalization {
  static constexpr OpId id{"GroupNormalization"};
  static constexpr Dispatch dispatch = Dispatch::blockwise;
  static constexpr bool in_place = true;

  float epsilon = 1e-5F;
  std::int64_t num_groups = 1;

  void attributes(AttributeReader& read) {
    read("epsilon", epsilon);
    read("num_groups", num_groups);
    detail::read_stash_type(read);
  }

  Status plan(Planner& planner) const {
    TYKE_ASSIGN(const std::int64_t channels, detail::channel_count(planner.shape(0)));
    if (num_groups < 1 || channels % num_groups != 0)
      return invalid("{} channels do not make {} equal groups", channels, num_groups);
    return detail::plan_groups(planner, planner.version() < 21 ? num_groups : channels);
  }

  template <class T>
  Status run(Context& context, In<T> x) const {
    return detail::normalize_groups<detail::Compute<T>>(context, detail::codec_for<T>(x.type()), num_groups,
                                                        epsilon);
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
