#pragma once

// The part of resolving that needs no operator's definition: what each name stands for, and the order.

#include <cstddef>
#include <cstdint>
#include <vector>

#include "tyke/graph/graph.hpp"
#include "tyke/graph/resolve_options.hpp"

namespace tyke::detail {

class Linker {
 public:
  Linker(const ResolveOptions& options, bool inputs_override)
      : max_depth_(options.max_depth),
        dense_bytes_left_(options.max_dense_bytes),
        inputs_override_(inputs_override) {}

  /// Links a graph that no other encloses.
  Status link_root(Graph& graph) {
    TYKE_TRY(link(graph, 0));
    if (graph.captures_.empty()) return {};
    const NodeArg& value = *graph.captures_.front();
    return fail_long(Code::invalid_model, "{} needs '{}', which is no input, initializer or output of a node",
                     value.uses_.empty() ? "the graph's output" : describe(*value.uses_.front().node),
                     value.name());
  }

  /// Orders the nodes so that each follows its producers, and otherwise as they are.
  static Status sort(Graph& graph) {
    constexpr std::size_t unseen = 0;
    constexpr std::size_t done = SIZE_MAX;
    std::vector<std::size_t> state(graph.index_limit(), unseen);  // while open: 1 + the next slot to follow
    std::vector<NodeIndex> order;
    std::vector<Node*> path;
    for (Node* start : graph.nodes()) {
      if (state[start->index()] == unseen) path.push_back(start);
      while (!path.empty()) {
        const Node& node = *path.back();
        const std::size_t slot = std::max<std::size_t>(state[node.index()], 1) - 1;
        state[node.index()] = slot + 2;
        if (slot == node.reads().size()) {
          state[node.index()] = done;
          order.push_back(node.index());
          path.pop_back();
        } else if (Node* producer = node.reads()[slot]->producer();
                   producer && state[producer->index()] != done) {
          if (state[producer->index()] != unseen) {
            return fail_long(Code::invalid_model, "the graph has a cycle through '{}' and {}",
                             node.reads()[slot]->name(), describe(node));
          }
          path.push_back(producer);
        }
      }
    }
    for (std::size_t i = 0; i < order.size(); ++i) graph.node(order[i])->position_ = i;
    graph.order_ = std::move(order);
    graph.sorted_ = true;
    return {};
  }

  /// Whether no edge has changed since `sort`, so that each node's position is after its producers'.
  static bool is_sorted(const Graph& graph) { return graph.sorted_; }
  static std::size_t position(const Node& node) { return node.position_; }

  /// Moves the node that was added last to the position of a removed one. The caller knows that this sorts
  /// the graph.
  static void settle_last(Graph& graph, std::size_t position) {
    graph.order_[position] = graph.order_.back();
    graph.order_.pop_back();
    graph.node(graph.order_[position])->position_ = position;
    graph.sorted_ = true;
  }

 private:
  Status link(Graph& graph, std::size_t depth) {
    if (depth > max_depth_) {
      return fail(Code::run_failed, "subgraphs nest deeper than {}, the nesting depth limit", max_depth_);
    }
    TYKE_TRY(define_values(graph, depth));
    for (Node* node : graph.nodes()) {
      Graph::drop_reads(*node, node->inputs().size());
      for (Attribute& attribute : node->attributes) {
        for (StoredTensor& stored : attribute.tensors) TYKE_TRY(densify(stored, dense_bytes_left_));
      }
      for (Graph* subgraph : node->subgraphs()) {
        TYKE_TRY(link(*subgraph, depth + 1));
        for (NodeArg* captured : subgraph->captures_) capture(graph, *node, *captured);
      }
    }
    graph.captures_.clear();
    for (const auto& value : graph.args_) {
      const bool defined = value->producer_ != nullptr || value->is_input_ || value->initializer_;
      if (!defined && (value->is_output_ || !value->uses_.empty())) graph.captures_.push_back(value.get());
    }
    return sort(graph);
  }

  static void capture(Graph& graph, Node& node, NodeArg& captured) {
    NodeArg& value = graph.arg(captured.name());
    captured.outer_ = &value;
    const bool listed = !value.uses_.empty() && value.uses_.back().node == &node &&
                        value.uses_.back().slot >= node.inputs().size();
    if (!listed) Graph::add_read(node, value);
  }

  Status define_values(Graph& graph, std::size_t depth) {
    const auto twice = [](const NodeArg& value) {
      return fail_long(Code::invalid_model, "duplicate name: '{}' is defined more than once", value.name());
    };
    for (const auto& value : graph.args_) {
      if (!value->exists() && (value->is_input_ || value->is_output_ || value->initializer_)) {
        return invalid("an input, output or initializer of a graph has no name");
      }
      value->producer_ = nullptr;
      value->outer_ = nullptr;
      value->is_input_ = false;
      value->input_is_nominal_ = !inputs_override_ && depth == 0;
      if (value->initializer_) TYKE_TRY(densify(*value->initializer_, dense_bytes_left_));
    }
    Status status;
    for (NodeArg* input : graph.inputs_) {
      if (std::exchange(input->is_input_, true)) status = twice(*input);
    }
    for (Node* node : graph.nodes()) {
      for (NodeArg* output : node->outputs()) {
        if (!output->exists()) continue;
        if (output->producer_ != nullptr || output->is_input_ || output->initializer_)
          status = twice(*output);
        output->producer_ = node;
      }
    }
    return status;
  }

  std::size_t max_depth_;
  std::size_t dense_bytes_left_;
  bool inputs_override_;
};

}  // namespace tyke::detail
