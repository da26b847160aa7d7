#pragma once

// Finds a pattern in a graph, by backtracking from its last node towards its inputs.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <vector>

#include "tyke/core/function_ref.hpp"
#include "tyke/graph/rewrite/pattern.hpp"

namespace tyke::detail {

/// One way in which a pattern fits a graph.
class Match {
 public:
  /// Says whether a match will do. If not, the search goes on, so only one that says yes may edit the graph.
  using Accept = FunctionRef<bool(const Match&)>;

  /// Offers `accept` the matches whose anchor is `start`, or else that end there. Those that reach furthest
  /// come first. It says whether one was accepted.
  static bool find(Rewriter& r, const Pattern& pattern, Node& start, Accept accept) {
    const bool anchored = !pattern->anchor_ops.empty();
    if (!r.matches(&start, anchored ? pattern->anchor_ops : pattern->ops)) return false;
    Match match(r, start, accept);
    if (!anchored) return match.try_ending_at(pattern, start);
    std::vector<Node*> ends;
    collect_ends(pattern, start, pattern->depth, ends);
    return std::ranges::any_of(ends, [&](Node* end) { return match.try_ending_at(pattern, *end); });
  }

  Rewriter& rewriter() const { return r_; }
  Node& start() const { return start_; }
  Node& last() const { return *last_; }
  NodeArg* result() const { return last_->output(); }

  /// The value that a part of the pattern matched; null if that stands in a choice that was not taken.
  NodeArg* operator[](const Pattern& part) const {
    const Binding* const bound = binding_of(part.term());
    return bound != nullptr ? bound->value : nullptr;
  }

  /// The node that makes that value, or null.
  Node* node(const Pattern& part) const {
    const NodeArg* const value = (*this)[part];
    return value != nullptr ? value->producer() : nullptr;
  }

  std::optional<double> number(const AnyNumber& part) const {
    const Binding* const bound = binding_of(part.term());
    return bound != nullptr ? std::optional(bound->number) : std::nullopt;
  }

  /// What is known of that value's shape.
  Extents shape(const Pattern& part) const { return r_.facts.shape((*this)[part]); }

  /// The matched nodes, each before those that the pattern names as its inputs.
  std::vector<Node*> nodes() const {
    std::vector<Node*> matched;
    for (const Binding& bound : bindings_) {
      if (bound.term->kind == Kind::node) matched.push_back(bound.value->producer());
    }
    return matched;
  }

  /// Whether the build could run the matched nodes after the start as they are. A stored selection may not.
  bool can_stay() const {
    return std::ranges::all_of(nodes(),
                               [&](const Node* each) { return each == &start_ || r_.has_kernel(*each); });
  }

 private:
  using Kind = Pattern::Kind;
  using Term = Pattern::Term;

  /// These bound the work for one start, so that loading takes linear time whatever the graph.
  static constexpr std::size_t most_ends = 64;
  static constexpr std::size_t most_readers = 8;
  static constexpr std::size_t most_steps = 20'000;  // for each end

  /// A value that has yet to match a term, in a list of such.
  struct Goal {
    const Term* term;
    NodeArg* value;
    const NodeArg* beside;  // the other operand of the node that reads it
    bool is_shared;
    const Goal* next;
  };

  struct Binding {
    const Term* term;
    NodeArg* value;
    bool is_shared;
    double number = 0;
  };

  Match(Rewriter& r, Node& start, Accept accept) : r_(r), start_(start), accept_(accept) {}

  /// Lists the nodes after `from` at which the pattern could end, each after those that read its result.
  static void collect_ends(const Pattern& pattern, const Node& from, std::size_t depth,
                           std::vector<Node*>& ends) {
    if (depth == 0 || from.output() == nullptr || from.output()->consumers().size() > most_readers) return;
    for (const NodeArg::Use& use : from.output()->consumers()) {
      if (ends.size() >= most_ends || !is_op(*use.node, pattern->all_ops) ||
          std::ranges::find(ends, use.node) != ends.end())
        continue;
      collect_ends(pattern, *use.node, depth - 1, ends);
      ends.push_back(use.node);
    }
  }

  bool try_ending_at(const Pattern& pattern, Node& end) {
    last_ = &end;
    steps_left_ = most_steps;
    const Goal goal{pattern.term(), end.output(), nullptr, false, nullptr};
    return solve(&goal);
  }

  const Binding* binding_of(const Term* term) const {
    const auto found = std::ranges::find(bindings_, term, &Binding::term);
    return found != bindings_.end() ? &*found : nullptr;
  }

  /// Whether all the goals can be met, in a way that is accepted. If not, it leaves no binding behind.
  bool solve(const Goal* goal) {
    if (goal == nullptr) return holds_start() && hides_inner_values() && accept_(*this);
    if (goal->value == nullptr || steps_left_ == 0) return false;
    --steps_left_;
    const Term& term = *goal->term;
    if (const Binding* const bound = binding_of(&term))
      return bound->value == goal->value && solve(goal->next);
    if (term.is_anchor && goal->value->producer() != &start_) return false;
    if (term.condition != nullptr && !term.condition(r_, *goal->value)) return false;

    const std::size_t earlier = bindings_.size();
    bindings_.push_back({&term, goal->value, goal->is_shared || term.is_shared});
    if (solve_parts(*goal)) return true;
    bindings_.erase(bindings_.begin() + static_cast<std::ptrdiff_t>(earlier), bindings_.end());
    return false;
  }

  bool solve_parts(Goal goal) {
    const Term& term = *goal.term;
    goal.is_shared = goal.is_shared || term.is_shared;
    switch (term.kind) {
      case Kind::any:
        return solve(goal.next);
      case Kind::number:
      case Kind::inverse:
        return bind_number(goal) && solve(goal.next);
      case Kind::node:
        return solve_inputs(goal);
      case Kind::choice:
        break;
    }
    return std::ranges::any_of(term.parts, [&](const Pattern& part) {
      goal.term = part.term();
      return solve(&goal);
    });
  }

  bool bind_number(const Goal& goal) {
    std::optional<double> number = r_.scalar(goal.value, goal.beside);
    if (!number) return false;
    const Term* term = goal.term;
    if (term->kind == Kind::inverse) {
      term = term->parts[0].term();
      if (!std::isnormal(*number) || binding_of(term) != nullptr) return false;
      number = 1 / *number;
      bindings_.push_back({term, goal.value, goal.is_shared});
    }
    bindings_.back().number = *number;
    return !term->literal || *term->literal == *number;
  }

  bool solve_inputs(const Goal& goal) {
    const Node* const node = r_.producer(goal.value, goal.term->ops);
    if (node == nullptr || std::ranges::count_if(node->outputs(), &NodeArg::exists) != 1) return false;
    const bool commutes = traits_of(*node).commutative && !goal.term->parts.empty();
    if (commutes && node->inputs().size() != 2) return false;
    return solve_inputs(goal, *node, false) ||
           (commutes && node->input(0) != node->input(1) && solve_inputs(goal, *node, true));
  }

  bool solve_inputs(const Goal& goal, const Node& node, bool swapped) {
    const std::vector<Pattern>& parts = goal.term->parts;
    const auto input = [&](std::size_t i) { return node.input(swapped && i < 2 ? 1 - i : i); };
    std::vector<Goal> goals(parts.size());
    const Goal* next = goal.next;
    for (std::size_t i = parts.size(); i-- > 0;) {
      goals[i] = {parts[i].term(), input(i), input(i == 0 ? 1 : 0), goal.is_shared, next};
      next = &goals[i];
    }
    return solve(next);
  }

  bool is_matched(const Node* node) const {
    return std::ranges::any_of(bindings_, [node](const Binding& bound) {
      return bound.term->kind == Kind::node && bound.value->producer() == node;
    });
  }

  bool holds_start() const {
    return last_ == &start_
               ? is_matched(last_)
               : std::ranges::any_of(bindings_, [](const Binding& bound) { return bound.term->is_anchor; });
  }

  /// Whether nothing outside the match needs a value inside it, unless the pattern allows that. A leaf of the
  /// pattern counts as outside, since the replacement reads it.
  bool hides_inner_values() const {
    return std::ranges::all_of(bindings_, [&](const Binding& inner) {
      if (inner.term->kind != Kind::node || inner.is_shared || inner.value == result()) return true;
      const auto is_leaf = [&](const Binding& other) {
        return other.term->kind == Kind::any && other.value == inner.value;
      };
      const auto is_inside = [&](const NodeArg::Use& use) { return is_matched(use.node); };
      return !Rewriter::is_pinned(*inner.value) && std::ranges::none_of(bindings_, is_leaf) &&
             std::ranges::all_of(inner.value->consumers(), is_inside);
    });
  }

  Rewriter& r_;
  Node& start_;
  Accept accept_;
  Node* last_ = nullptr;
  std::vector<Binding> bindings_;
  std::size_t steps_left_ = 0;
};

}  // namespace tyke::detail
