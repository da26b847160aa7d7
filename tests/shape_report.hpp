#pragma once

// What the shape rules claim about a model, as text for tests/python/harness/shapes.py.

#include <string>

#include "tyke/graph/optimize.hpp"

namespace tyke::shape_report {

/// "?" if it is unknown, or its factor and its symbols, such as "3*s1*s2!". "!" marks a symbol that is not 0.
inline std::string text_of(const detail::Extent& extent) {
  if (!extent.is_known()) return "?";
  std::string text = std::to_string(extent.factor);
  for (const detail::Extent::Symbol symbol : extent.symbols) {
    if (symbol != 0)
      text += "*s" + std::to_string(symbol / 2) + ((symbol & detail::Extent::not_zero) != 0 ? "!" : "");
  }
  return text;
}

/// "-" if nothing is known.
inline std::string text_of(const detail::Extents& extents) {
  std::string text = extents ? "" : "-";
  for (const detail::Extent& extent : extents) text += text_of(extent) + " ";
  return text;
}

/// A line for each input and each node's output in the main graph: its shape, its elements and its name,
/// separated by tabs.
inline Result<std::string> report(Model& model) {
  TYKE_TRY(optimize(model, {.passes = PassSet{Pass::inline_functions}}).status());
  detail::ShapeFacts facts(model.graph);
  std::string lines;
  const auto add = [&](const NodeArg* value) {
    if (value->exists())
      lines +=
          text_of(facts.shape(value)) + "\t" + text_of(facts.elements(value)) + "\t" + value->name() + "\n";
  };
  for (const NodeArg* input : model.graph.inputs()) add(input);
  for (const Node* node : model.graph.nodes()) {
    detail::ShapeRules(facts, *node).apply();
    for (const NodeArg* output : node->outputs()) add(output);
  }
  return lines;
}

}  // namespace tyke::shape_report
