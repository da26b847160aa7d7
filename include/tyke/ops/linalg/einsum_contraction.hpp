#pragma once

// Evaluates an Einsum as batched matrix products of two operands at a time. Only the products depend on the
// element type.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <utility>

#include "tyke/compute/move/strided_copy.hpp"
#include "tyke/ops/linalg/einsum_order.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// A tensor with a stride for each label. It is 0 for one that the tensor lacks, and a diagonal's is a sum.
struct EinsumOperand {
  const void* data = nullptr;
  std::array<std::size_t, einsum_labels> strides{};

  bool has(std::size_t label) const { return strides[label] != 0; }

  static EinsumOperand dense(const void* data, const EinsumAxes& axes, const Shape& shape) {
    EinsumOperand operand{data};
    for (std::size_t axis = 0; axis < axes.size(); ++axis) {
      if (shape[axis] != 1) operand.strides[axes[axis]] += shape.count(axis + 1);
    }
    return operand;
  }
};

/// Products of strided matrices into a dense y.
struct BatchedProduct {
  struct Side {
    const void* data;
    std::size_t batch_stride;
    std::size_t row_stride;
    std::size_t column_stride;
  };

  std::size_t count;
  std::size_t rows;
  std::size_t columns;
  std::size_t depth;
  Side a;
  Side b;
  void* y;
};

/// What `EinsumContraction` needs of an element type.
struct EinsumArithmetic {
  const Mover& mover;
  std::size_t element_bytes;
  const void* one;
  Status (*multiply)(Context& context, const BatchedProduct& product);
};

class EinsumContraction {
 public:
  /// No label may be empty.
  EinsumContraction(Context& context, const EinsumPlan& plan, const EinsumArithmetic& arithmetic)
      : context_(context), plan_(plan), arithmetic_(arithmetic) {}

  /// Contracts the operands, which it overwrites, into the dense `y`.
  [[gnu::noinline]] Status run(std::span<EinsumOperand> operands, void* y) {
    y_ = y;
    for (const std::uint8_t label : plan_.output) {
      if (plan_.extents[label] != 1) output_.push_back(label);
    }
    for (const std::uint8_t label : output_) ++uses_[label];
    for (const EinsumOperand& operand : operands) count_uses(operand, true);

    // Labels that only one operand has are summed first, by a product with ones.
    for (EinsumOperand& operand : operands) {
      if (context_.stopped()) return {};
      bool alone = false;
      for (std::size_t label = 0; label < einsum_labels; ++label)
        alone = alone || (operand.has(label) && uses_[label] == 1);
      if (alone) TYKE_TRY(contract(operand, {arithmetic_.one}, operands.size() == 1));
    }
    for (; operands.size() > 1; operands = operands.subspan(1)) {
      if (context_.stopped()) return {};
      const EinsumOrder::Pair pair = next_pair(operands.first(std::min(look_ahead, operands.size())));
      TYKE_TRY(contract(operands[pair.first], operands[pair.second], operands.size() == 2));
      operands[pair.second] = operands[0];  // which the next turn drops
    }
    return operands[0].data != y ? gather(operands[0], output_, y) : Status();
  }

 private:
  using Labels = SmallVector<std::uint8_t, einsum_labels>;

  /// Among how many operands the next pair is chosen.
  static constexpr std::size_t look_ahead = 32;

  EinsumOrder::Pair next_pair(std::span<const EinsumOperand> candidates) const {
    if (candidates.size() == 2) return {};
    std::array<EinsumLabelSet, look_ahead> labels;
    EinsumLabelSet kept;
    for (std::size_t label = 0; label < einsum_labels; ++label) {
      std::size_t uses_here = 0;
      for (std::size_t i = 0; i < candidates.size(); ++i) {
        labels[i][label] = candidates[i].has(label);
        uses_here += std::size_t{candidates[i].has(label)};
      }
      kept[label] = uses_[label] > uses_here;
    }
    return EinsumOrder(plan_).next({labels.data(), candidates.size()}, kept);
  }

  void count_uses(const EinsumOperand& operand, bool add) {
    for (std::size_t label = 0; label < einsum_labels; ++label) {
      if (operand.has(label)) uses_[label] = add ? uses_[label] + 1 : uses_[label] - 1;
    }
  }

  double result_size(const EinsumOperand& a, const EinsumOperand& b) const {
    double size = 1;
    for (std::size_t label = 0; label < einsum_labels; ++label) {
      const std::size_t here = std::size_t{a.has(label)} + std::size_t{b.has(label)};
      if (here != 0 && uses_[label] > here) size *= static_cast<double>(plan_.extents[label]);
    }
    return size;
  }

  std::size_t size_of(const Labels& labels) const {
    std::size_t size = 1;
    for (const std::uint8_t label : labels) size *= plan_.extents[label];
    return size;
  }

  Status gather(const EinsumOperand& operand, const Labels& order, void* target) const {
    if (order.size() > StridedCopy::max_axes)
      return fail(Code::run_failed, "an intermediate result has too many axes");
    StridedCopy copy;
    for (const std::uint8_t label : order)
      copy.add_dense(plan_.extents[label], static_cast<std::ptrdiff_t>(operand.strides[label]));
    copy_strided(context_, arithmetic_.mover, operand.data, target, copy);
    return {};
  }

  Result<void*> allocate(std::size_t count) const {
    TYKE_ASSIGN(std::byte* const memory, context_.scratch<std::byte>(count * arithmetic_.element_bytes));
    return memory;
  }

  static Labels join(Labels first, const Labels& second, const Labels& third) {
    first.append(second);
    first.append(third);
    return first;
  }

  /// The operand as a stack of matrices: where it lies if each group of labels has one stride, or else a
  /// copy.
  [[gnu::noinline]] Result<BatchedProduct::Side> as_matrices(const EinsumOperand& operand,
                                                             const Labels& batch, const Labels& rows,
                                                             const Labels& columns) const {
    bool even = true;
    const auto stride = [&](const Labels& group) {
      for (std::size_t i = 1; i < group.size(); ++i) {
        even = even && operand.strides[group[i - 1]] == operand.strides[group[i]] * plan_.extents[group[i]];
      }
      return group.empty() ? 0 : operand.strides[group.back()];
    };
    const BatchedProduct::Side side{operand.data, stride(batch), stride(rows), stride(columns)};
    if (even) return side;
    const Labels order = join(batch, rows, columns);
    TYKE_ASSIGN(void* const copy, allocate(size_of(order)));
    TYKE_TRY(gather(operand, order, copy));
    return BatchedProduct::Side{copy, size_of(rows) * size_of(columns), size_of(columns), 1};
  }

  /// Replaces `a` by its product with `b`, summed over the labels that nothing else needs.
  [[gnu::noinline]] Status contract(EinsumOperand& a, const EinsumOperand& b, bool last) {
    if (result_size(a, b) > static_cast<double>(max_elements))
      return fail(Code::run_failed, "an intermediate result is too large");
    count_uses(a, false);
    count_uses(b, false);
    Labels batch;
    Labels rows;
    Labels columns;
    Labels depth;
    for (std::uint8_t label = 0; label < einsum_labels; ++label) {
      if (!a.has(label) && !b.has(label)) continue;
      (uses_[label] == 0 ? depth : !b.has(label) ? rows : !a.has(label) ? columns : batch).push_back(label);
    }
    for (Labels* const group : {&batch, &rows, &depth}) sort_by_stride(*group, a);
    sort_by_stride(columns, b);

    const Labels order = join(batch, rows, columns);
    void* y = y_;
    if (!last || order != output_) {
      TYKE_ASSIGN(y, allocate(size_of(order)));
    }
    const auto scope = context_.scratch_scope();
    TYKE_ASSIGN(const BatchedProduct::Side left, as_matrices(a, batch, rows, depth));
    TYKE_ASSIGN(const BatchedProduct::Side right, as_matrices(b, batch, depth, columns));
    a = {y};
    for (std::size_t i = order.size(), stride = 1; i-- > 0; stride *= plan_.extents[order[i]])
      a.strides[order[i]] = stride;
    count_uses(a, true);
    return arithmetic_.multiply(
        context_, {size_of(batch), size_of(rows), size_of(columns), size_of(depth), left, right, y});
  }

  static void sort_by_stride(Labels& labels, const EinsumOperand& operand) {
    for (std::uint8_t* first = labels.begin(); first != labels.end(); ++first) {
      std::iter_swap(first, std::ranges::max_element(first, labels.end(), {}, [&](std::uint8_t label) {
                       return operand.strides[label];
                     }));
    }
  }

  Context& context_;
  const EinsumPlan& plan_;
  const EinsumArithmetic& arithmetic_;
  void* y_ = nullptr;
  Labels output_;
  std::array<std::size_t, einsum_labels> uses_{};  ///< By the output, and by the operands that are left.
};

}  // namespace tyke::detail::inline TYKE_ISA
