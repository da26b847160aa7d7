#pragma once

// Chooses which two operands of an Einsum to multiply next. For id,jd,je->ie with long i and j, starting at
// the left takes time and memory in proportion to i times j, and starting at the right to i plus j.

#include <array>
#include <bitset>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>

#include "tyke/ops/linalg/einsum_equation.hpp"

namespace tyke::detail {

using EinsumLabelSet = std::bitset<einsum_labels>;

class EinsumOrder {
 public:
  struct Pair {
    std::size_t first = 0;
    std::size_t second = 1;  ///< After the first.
    double cost = 0;
  };

  explicit EinsumOrder(const EinsumPlan& plan) : plan_(plan) {
    for (std::uint8_t label = 0; label < einsum_labels; ++label) {
      if (plan.extents[label] != 1) labels_.push_back(label);
    }
  }

  /// Takes the labels of each operand, and those that are still needed after all of these are multiplied.
  /// Among a few operands, the pair starts the order with the fewest multiplications. Among many, it is the
  /// one with the smallest result.
  [[gnu::noinline]] Pair next(std::span<const EinsumLabelSet> operands, const EinsumLabelSet& kept) const {
    if (operands.size() < 2) return {};
    EinsumLabelSet in_one;
    EinsumLabelSet in_two;
    EinsumLabelSet in_three;
    for (const EinsumLabelSet& labels : operands) {
      in_three |= in_two & labels;
      in_two |= in_one & labels;
      in_one |= labels;
    }
    Pair best{.cost = std::numeric_limits<double>::infinity()};
    for (std::size_t second = 1; second < operands.size(); ++second) {
      for (std::size_t first = 0; first < second; ++first) {
        const EinsumLabelSet either = operands[first] | operands[second];
        const EinsumLabelSet both = operands[first] & operands[second];
        const EinsumLabelSet result = either & (kept | in_three | (in_two & ~both));
        const double cost = operands.size() > most_searched
                                ? size_of(result)
                                : size_of(either) + cost_after(operands, {first, second}, result, kept);
        if (cost < best.cost) best = {first, second, cost};
      }
    }
    return best;
  }

 private:
  static constexpr std::size_t most_searched = 5;  ///< Five operands have 180 orders.

  double size_of(const EinsumLabelSet& labels) const {
    double size = 1;
    for (const std::uint8_t label : labels_)
      size *= labels[label] ? static_cast<double>(plan_.extents[label]) : 1;
    return size;
  }

  /// The fewest multiplications that finish the job once `result` has replaced the pair.
  double cost_after(std::span<const EinsumLabelSet> operands, const Pair& pair, const EinsumLabelSet& result,
                    const EinsumLabelSet& kept) const {
    std::array<EinsumLabelSet, most_searched> rest{result};
    std::size_t count = 1;
    for (std::size_t i = 0; i < operands.size(); ++i) {
      if (i != pair.first && i != pair.second) rest[count++] = operands[i];
    }
    return next({rest.data(), count}, kept).cost;
  }

  const EinsumPlan& plan_;
  SmallVector<std::uint8_t, einsum_labels> labels_;  ///< Those longer than 1.
};

}  // namespace tyke::detail
