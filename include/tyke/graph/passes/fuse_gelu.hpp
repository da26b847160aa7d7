#pragma once

#include <array>
#include <cstddef>
#include <numbers>
#include <optional>
#include <string_view>

#include "tyke/graph/rewrite/rewriter.hpp"

namespace tyke::detail {

/// Reads arithmetic as a polynomial of degree at most 3 in one value, however its terms are grouped.
class PolynomialReader {
 public:
  using Coefficients = std::array<double, 4>;

  explicit PolynomialReader(const Rewriter& r) : r_(r) {}

  /// The first value met that is not such arithmetic, or that something else needs too.
  NodeArg* variable() const { return variable_; }

  [[gnu::cold]] std::optional<Coefficients> read(NodeArg* value, int depth = 6) {
    const Node* const node =
        depth > 0 && Rewriter::has_uses(value, 1) ? r_.producer(value, "Add Mul Div Pow") : nullptr;
    if (node == nullptr) {
      if (variable_ == nullptr) variable_ = value;
      return value == variable_ ? std::optional(Coefficients{0, 1}) : std::nullopt;
    }
    const auto operand = [&](std::size_t i) {
      const auto number = r_.scalar(node->input(i), node->input(1 - i));
      return number ? std::optional(Coefficients{*number}) : read(node->input(i), depth - 1);
    };
    auto a = operand(0);
    auto b = a ? operand(1) : std::nullopt;
    if (!a || !b) return std::nullopt;
    const bool b_is_number = (*b)[1] == 0 && (*b)[2] == 0 && (*b)[3] == 0;
    if (node->op_type == "Mul") return product(*a, *b);
    if (node->op_type == "Div")
      return b_is_number && (*b)[0] != 0 ? product(*a, {1 / (*b)[0]}) : std::nullopt;
    if (node->op_type == "Pow") {
      const auto square = b_is_number ? product(*a, *a) : std::nullopt;
      return square && (*b)[0] == 3 ? product(*square, *a) : (*b)[0] == 2 ? square : std::nullopt;
    }
    for (std::size_t i = 0; i < a->size(); ++i) (*a)[i] += (*b)[i];
    return a;
  }

 private:
  [[gnu::cold]] static std::optional<Coefficients> product(const Coefficients& a, const Coefficients& b) {
    Coefficients result{};
    for (std::size_t i = 0; i < a.size(); ++i) {
      for (std::size_t j = 0; j < b.size(); ++j) {
        if (i + j < result.size()) {
          result[i + j] += a[i] * b[j];
        } else if (a[i] != 0 && b[j] != 0) {
          return std::nullopt;
        }
      }
    }
    return result;
  }

  const Rewriter& r_;
  NodeArg* variable_ = nullptr;
};

/// Fuses x / 2 * (1 + erf(x / sqrt 2)), and its approximation by tanh, at the Erf or Tanh.
[[gnu::cold]] inline bool fuse_gelu(Rewriter& r, Node& node) {
  if (!r.matches(&node, "Erf Tanh") || !r.can_fuse("Gelu", node.output())) return false;
  const bool exact = node.op_type == "Erf";
  const ElementType type = element_type_of_value(node.output());
  constexpr double root_2_over_pi = std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
  PolynomialReader reader(r);
  const auto inner = reader.read(node.input(0));
  NodeArg* const x = reader.variable();
  if (!inner || (*inner)[0] != 0 || (*inner)[2] != 0 ||
      !is_about((*inner)[1], exact ? 1 / std::numbers::sqrt2 : root_2_over_pi, type) ||
      !is_about((*inner)[3], exact ? 0 : root_2_over_pi * 0.044715, type)) {
    return false;
  }
  Node* last = r.sole_consumer(node.output(), "Add");
  if (last == nullptr || r.scalar(other_input(*last, node.output()), x) != 1) return false;

  // The factors x and 1/2 follow, in either order or already multiplied.
  double factor = 1;
  bool has_x = false;
  for (int step = 0; step < 2 && !(has_x && factor == 0.5); ++step) {
    const NodeArg* const so_far = last->output();
    last = r.sole_consumer(so_far, "Mul Div");
    if (last == nullptr) return false;
    if (const Rewriter::Scaled scaled = r.as_scaling(last); scaled.value == so_far) {
      factor *= scaled.factor;
      continue;
    }
    NodeArg* const other = other_input(*last, so_far);
    const Rewriter::Scaled scaled = other == x ? Rewriter::Scaled{x} : r.as_scaling(other->producer());
    if (scaled.value != x || has_x || last->op_type != "Mul") return false;
    has_x = true;
    factor *= scaled.factor;
  }
  if (!has_x || factor != 0.5) return false;
  r.become(*last, "tyke", "Gelu", {x});
  if (!exact) last->set_attribute({"approximate", std::string_view("tanh")});
  return true;
}

}  // namespace tyke::detail
