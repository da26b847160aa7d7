#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>

#include "tyke/compute/convert/operands.hpp"
#include "tyke/compute/gemm/groups.hpp"
#include "tyke/ops/linalg/product.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// Multiplies each row by the weights of each group that it selects, and adds that group's bias.
struct GroupedMatMul {
  static constexpr OpId id{"GroupedMatMul"};
  static constexpr Dispatch dispatch = Dispatch::blockwise;
  bool transB = false;

  void attributes(AttributeReader& read) { read("transB", transB); }

  Status plan(Planner& planner) const {
    const Shape& x = planner.shape(0);
    const Shape& weights = planner.shape(1);
    const Shape& groups = planner.shape(2);
    if (x.rank() != 2 || weights.rank() != 3 || weights[transB ? 2 : 1] != x[1])
      return invalid("rows of shape {} do not fit weights of shape {} with transB {}", x, weights,
                     int{transB});
    if (groups.rank() != 2 || groups[0] != x[0])
      return invalid("group_indices has shape {}, but must have a row for each of {}", groups, x[0]);
    const Shape bias{weights[0], weights[transB ? 1 : 2]};
    if (planner.has_input(3) && planner.shape(3) != bias)
      return invalid("the bias has shape {}, but must have {}", planner.shape(3), bias);
    return planner.output(0, {x[0], groups[1], bias[1]});
  }

  template <class T>
  Status run(Context& context) const {
    return multiply_groups(context, &detail::run_product<T>);
  }

 private:
  using Multiply = Status (*)(Context&, const detail::TensorProduct&);

  [[gnu::noinline]] Status multiply_groups(Context& context, Multiply multiply) const {
    const In<> indices = context.input(2);
    const Shape& weights = context.input(1).shape();
    TYKE_ASSIGN(const std::int64_t* const groups, detail::read_as<std::int64_t>(context, indices));
    std::size_t used = 0;
    for (const std::int64_t group : std::span(groups, indices.size())) {
      if (group < 0 || group >= weights[0])
        return fail(Code::run_failed, "group_indices holds {}, but there are {} groups", group, weights[0]);
      used = std::max(used, static_cast<std::size_t>(group) + 1);
    }
    TYKE_ASSIGN(const auto sorted, detail::ItemsByGroup::sort(context, {groups, indices.size()}, used));
    for (std::size_t group = 0; group < used && !context.stopped(); ++group) {
      if (!sorted[group].empty()) TYKE_TRY(multiply_group(context, multiply, group, sorted[group]));
    }
    return {};
  }

  /// Entry `index` along the first axis.
  static TensorView entry(const TensorView& tensor, std::size_t index) {
    if (!tensor) return {};
    return {
        tensor.type, Shape(tensor.shape.axes(1)),
        static_cast<std::byte*>(tensor.data) + detail::byte_size(tensor.type, index * tensor.shape.count(1))};
  }

  /// An item is one selection of one row.
  Status multiply_group(Context& context, Multiply multiply, std::size_t group,
                        std::span<const std::size_t> items) const {
    const auto scope = context.scratch_scope();
    const In<> x = context.input(0);
    const Out<> y = context.output(0);
    const std::size_t input_bytes = detail::byte_size(x.type(), x.shape().extent(1));
    const std::size_t output_bytes = detail::byte_size(y.type(), y.shape().extent(2));
    TYKE_ASSIGN(std::byte* const rows, context.scratch<std::byte>(items.size() * input_bytes));
    TYKE_ASSIGN(std::byte* const results, context.scratch<std::byte>(items.size() * output_bytes));
    for (std::size_t i = 0; i < items.size(); ++i) {
      std::copy_n(static_cast<const std::byte*>(x.data()) + items[i] / y.shape().extent(1) * input_bytes,
                  input_bytes, rows + i * input_bytes);
    }
    const auto count = static_cast<std::int64_t>(items.size());
    TYKE_TRY(multiply(context, {.a = {x.type(), {count, x.shape()[1]}, rows},
                                .b = entry(context.input(1), group),
                                .y = {y.type(), {count, y.shape()[2]}, results},
                                .bias = entry(context.input(3), group),
                                .trans_b = transB}));
    for (std::size_t i = 0; i < items.size(); ++i)
      std::copy_n(results + i * output_bytes, output_bytes,
                  static_cast<std::byte*>(y.data()) + items[i] * output_bytes);
    return {};
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
