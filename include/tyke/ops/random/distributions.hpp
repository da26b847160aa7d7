#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <span>

#include "tyke/core/operator.hpp"
#include "tyke/ops/random/stream.hpp"

namespace tyke::ops::inline TYKE_ISA {

struct NormalDistribution {
  float mean = 0;
  float scale = 1;
  std::optional<float> seed{};

  void attributes(AttributeReader& read) {
    read("mean", mean);
    read("scale", scale);
    read("seed", seed);
    read.ignore("dtype");  // it is the output's type
  }

  template <class T>
  [[gnu::noinline]] void fill(Out<T> y) const {
    detail::RandomStream stream(seed);
    for (T& value : std::span(y.data(), y.size()))
      value = static_cast<T>(double{mean} + double{scale} * stream.normal());
  }
};

/// Floats and doubles lie in [low, high). A narrow float is rounded from the float, and so can equal `high`.
struct UniformDistribution {
  float low = 0;
  float high = 1;
  std::optional<float> seed{};

  void attributes(AttributeReader& read) {
    read("low", low);
    read("high", high);
    read("seed", seed);
    read.ignore("dtype");
  }

  template <class T>
  [[gnu::noinline]] void fill(Out<T> y) const {
    detail::RandomStream stream(seed);
    for (T& value : std::span(y.data(), y.size())) {
      value = static_cast<T>(double{low} + (double{high} - double{low}) * stream.uniform());
      if (value == high) value = std::nextafter(value, T{low});
    }
  }
};

/// Normally distributed numbers of a given shape.
struct RandomNormal {
  static constexpr OpId id{"RandomNormal"};
  static constexpr DispatchOn dispatch_on = DispatchOn::output(0);
  static constexpr bool deterministic = false;

  std::span<const std::int64_t> shape{};
  NormalDistribution distribution{};

  void attributes(AttributeReader& read) {
    read("shape", shape);
    distribution.attributes(read);
  }

  Status plan(Planner& planner) const { return planner.output(0, Shape(shape)); }

  template <class T>
  void run(Out<T> y) const {
    distribution.fill(y);
  }
};

/// Normally distributed numbers of the input's shape.
struct RandomNormalLike {
  static constexpr OpId id{"RandomNormalLike"};
  static constexpr DispatchOn dispatch_on = DispatchOn::output(0);
  static constexpr bool deterministic = false;

  NormalDistribution distribution{};

  void attributes(AttributeReader& read) { distribution.attributes(read); }

  static Status plan(Planner& planner) { return planner.output(0, planner.shape(0)); }

  template <class T>
  void run(Out<T> y) const {
    distribution.fill(y);
  }
};

/// Uniformly distributed numbers of a given shape.
struct RandomUniform {
  static constexpr OpId id{"RandomUniform"};
  static constexpr DispatchOn dispatch_on = DispatchOn::output(0);
  static constexpr bool deterministic = false;

  std::span<const std::int64_t> shape{};
  UniformDistribution distribution{};

  void attributes(AttributeReader& read) {
    read("shape", shape);
    distribution.attributes(read);
  }

  Status plan(Planner& planner) const { return planner.output(0, Shape(shape)); }

  template <class T>
  void run(Out<T> y) const {
    distribution.fill(y);
  }
};

/// Uniformly distributed numbers of the input's shape.
struct RandomUniformLike {
  static constexpr OpId id{"RandomUniformLike"};
  static constexpr DispatchOn dispatch_on = DispatchOn::output(0);
  static constexpr bool deterministic = false;

  UniformDistribution distribution{};

  void attributes(AttributeReader& read) { distribution.attributes(read); }

  static Status plan(Planner& planner) { return planner.output(0, planner.shape(0)); }

  template <class T>
  void run(Out<T> y) const {
    distribution.fill(y);
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
