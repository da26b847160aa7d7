#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "tyke/graph/graph.hpp"
#include "tyke/graph/printable.hpp"

namespace tyke {

/// Names the part of a partition that a node belongs to, such as its provider. Empty for the rest.
using PartOf = std::function<std::string(const Node&)>;

namespace detail {

class DotWriter {
 public:
  explicit DotWriter(const PartOf& part_of) : part_of_(part_of) {}

  std::string write(const Graph& graph) {
    text_ =
        "digraph model {\nnode [shape=box, style=\"rounded,filled\", fillcolor=white, fontname=Helvetica];\n";
    write_graph(graph);
    return text_ + "}\n";
  }

 private:
  static std::string label(std::string_view first, std::string_view second) {
    std::string text = in_quotes(printable(first));
    if (!second.empty()) text.replace(text.size() - 1, 1, "\\n").append(in_quotes(printable(second)), 1);
    return text;
  }

  std::string colour_of(const std::string& part) {
    constexpr const char* colours[] = {"lightblue", "palegreen", "khaki", "pink", "plum", "lightsalmon"};
    if (part.empty()) return "white";
    if (std::ranges::find(parts_, part) == parts_.end()) parts_.push_back(part);
    return colours[static_cast<std::size_t>(std::ranges::find(parts_, part) - parts_.begin()) %
                   std::size(colours)];
  }

  /// Gives the prefix of the graph's identifiers, which are made of numbers and never of the model's names.
  std::string write_graph(const Graph& graph) {
    const std::string prefix = formatted("g{}_", graphs_++);
    std::unordered_map<const NodeArg*, std::string> sources;
    const auto add_terminal = [&](const NodeArg& value, const std::string& id) {
      text_ += formatted("{} [shape=ellipse, label={}];\n", id, label(value.name(), to_string(value.type())));
      return id;
    };
    text_ += formatted("{}anchor [shape=point, style=invis];\n", prefix);
    for (const NodeArg* input : graph.inputs()) {
      const std::string id = add_terminal(*input, formatted("{}in{}", prefix, sources.size()));
      sources[input] = id;
    }
    const auto connect = [&](const NodeArg* value, const std::string& target) {
      if (const auto source = sources.find(value); source != sources.end())
        text_ += formatted("{} -> {};\n", source->second, target);
    };
    for (const Node* node : graph.nodes()) {
      const std::string id = formatted("{}{}", prefix, node->index());
      write_node(*node, id);
      for (const NodeArg* value : node->reads()) connect(value, id);
      for (const NodeArg* value : node->outputs()) {
        if (value->exists()) sources[value] = id;
      }
    }
    for (std::size_t i = 0; i < graph.outputs().size(); ++i) {
      connect(graph.outputs()[i], add_terminal(*graph.outputs()[i], formatted("{}out{}", prefix, i)));
    }
    return prefix;
  }

  void write_node(const Node& node, const std::string& id) {
    const std::string part = part_of_                                 ? part_of_(node)
                             : node.meta_def || node.domain == "tyke" ? node.domain
                                                                      : "";
    const std::string op = part.empty() ? node.op_type : formatted("{} ({})", node.op_type, part);
    text_ += formatted("{} [label={}, fillcolor={}];\n", id, label(op, node.name), colour_of(part));
    if (node.body) write_cluster(*node.body, "fused", id);
    for (const Attribute& attribute : node.attributes) {
      for (const auto& subgraph : attribute.graphs) write_cluster(*subgraph, attribute.name, id);
    }
  }

  void write_cluster(const Graph& graph, std::string_view title, const std::string& owner) {
    text_ += formatted("subgraph cluster_{} {\nlabel={};\n", graphs_, label(title, {}));
    const std::string prefix = write_graph(graph);
    text_ += formatted("}\n{} -> {}anchor [style=dashed, arrowhead=none];\n", owner, prefix);
  }

  const PartOf& part_of_;
  std::string text_;
  std::vector<std::string> parts_;
  std::size_t graphs_ = 0;
};

}  // namespace detail

/// A resolved graph in Graphviz's DOT language, without its initializers. Each part of the partition has a
/// colour; by default the parts are the domains of fused nodes. Subgraphs and fused bodies are boxes.
inline std::string to_dot(const Graph& graph, const PartOf& part_of = {}) {
  return detail::DotWriter(part_of).write(graph);
}

}  // namespace tyke
