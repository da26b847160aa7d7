#pragma once

#include <cstddef>
#include <cstdint>

#include "tyke/compute/math/math.hpp"
#include "tyke/compute/reduce/normalize_row.hpp"
#include "tyke/core/operator.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// RMS normalisation of each run of as many elements as the scale has, times a function of a gate.
struct com_microsoft_GatedRMSNorm {
  static constexpr OpId id{"GatedRMSNorm", "com.microsoft"};
  enum class Activation : std::uint8_t { silu, swish, sigmoid };
  Activation activation = Activation::silu;
  float epsilon = 1e-5F;

  void attributes(AttributeReader& read) {
    read("activation", activation, "silu|swish|sigmoid");
    read("epsilon", epsilon);
  }

  static Status plan(Planner& planner) {
    const Shape& x = planner.shape(0);
    const Shape& scale = planner.shape(1);
    if (x.rank() == 0 || scale.rank() != 1 || scale[0] == 0 || x.back() % scale[0] != 0)
      return invalid("a scale of shape {} does not divide the last axis of {}", scale, x);
    if (planner.shape(2) != x) return invalid("the gate has shape {}, but X has {}", planner.shape(2), x);
    return planner.output(0, x);
  }

  void run(Context& context, In<float> x, In<float> scale, In<float> gate, Out<float> y) const {
    using V = detail::Batch<float>;
    const std::size_t size = scale.size();
    const auto open = [this](V value, V z) {
      return (activation == Activation::sigmoid ? value : value * z) * detail::math::sigmoid(z);
    };
    context.parallel_for(
        x.size() / size, 4 * size, [&](std::size_t begin, std::size_t end, std::size_t /*worker*/) {
          for (std::size_t at = begin * size; at < end * size; at += size) {
            detail::normalize_row<float>(x.data() + at, y.data() + at, size, scale.data(), nullptr, epsilon,
                                         detail::Centre::zero);
            detail::transform_row(y.data() + at, size, open, y.data() + at, gate.data() + at);
          }
        });
  }
};

/// RMS normalisation of each branch of [..., branches, size], or of [..., branches * size] if `num_branches`
/// is given. The optional scale is for all branches together, or shared by them.
struct com_microsoft_BranchwiseRMSNorm {
  static constexpr OpId id{"BranchwiseRMSNorm", "com.microsoft"};
  std::int64_t num_branches = 0;
  float epsilon = 1e-5F;

  void attributes(AttributeReader& read) {
    read("num_branches", num_branches);
    read("epsilon", epsilon);
  }

  struct Plan {
    std::size_t size;
  };

  Status plan(Planner& planner, Plan& plan) const {
    const Shape& x = planner.shape(0);
    if (num_branches < 0 || x.rank() < (num_branches != 0 ? 1U : 2U) ||
        (num_branches != 0 && x.back() % num_branches != 0))
      return invalid("shape {} does not divide into branches with num_branches {}", x, num_branches);
    const Shape grouped =
        num_branches != 0 ? Shape{num_branches, x.back() / num_branches} : Shape(x.axes(x.rank() - 2));
    const Shape& scale = planner.shape(1);
    if (planner.has_input(1) && scale != grouped && scale != Shape{grouped[1]} &&
        scale != Shape{grouped[0] * grouped[1]})
      return invalid("a scale of shape {} does not fit branches of shape {}", scale, grouped);
    plan.size = grouped.extent(1);
    return planner.output(0, x);
  }

  void run(Context& context, const Plan& plan, In<float> x, In<float> scale, Out<float> y) const {
    const std::size_t size = plan.size;
    context.parallel_for(
        x.size() / size, 2 * size, [&](std::size_t begin, std::size_t end, std::size_t /*worker*/) {
          for (std::size_t at = begin * size; at < end * size; at += size) {
            if (scale) {
              detail::normalize_row<float>(x.data() + at, y.data() + at, size,
                                           scale.data() + at % scale.size(), nullptr, epsilon,
                                           detail::Centre::zero);
            } else {
              const double factor =
                  detail::moments_of(x.data() + at, {size}, detail::Centre::zero).inverse_deviation(epsilon);
              detail::rescale_row<float>(x.data() + at, y.data() + at, size, 0, static_cast<float>(factor),
                                         -0.0F);
            }
          }
        });
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
