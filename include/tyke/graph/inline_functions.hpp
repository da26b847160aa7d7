#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "tyke/core/text_bytes.hpp"
#include "tyke/graph/model.hpp"
#include "tyke/graph/resolve_options.hpp"

namespace tyke {
namespace detail {

/// Replaces calls with copies of their functions' bodies.
class Inliner {
 public:
  Inliner(Model& model, const ResolveOptions& options, const std::function<bool(const Node&)>& keep)
      : model_(model), options_(options), keep_(keep), budget_(options.max_inlined) {}

  Result<std::size_t> run() {
    for (const Function& function : model_.functions) {
      if (!functions_.emplace(key(function.domain, function.name, function.overload), &function).second) {
        return fail_long(Code::invalid_model, "function '{}' is defined more than once", function.name);
      }
    }
    choose_prefix();
    TYKE_TRY(expand_all(model_.graph, nullptr, 0));
    if (!kept_any_) model_.functions.clear();
    return calls_;
  }

 private:
  /// A call that is being expanded.
  struct Frame {
    const Function& function;
    const Node& call;
    const Frame* caller;
    std::string prefix;
    std::unordered_map<std::string_view, NodeArg*> actuals{};  // by formal name
  };

  static std::string key(std::string_view domain, std::string_view name, std::string_view overload) {
    return formatted("{} {} {}{}{}", spec::canonical_domain(domain).size(), name.size(),
                     spec::canonical_domain(domain), name, overload);
  }

  /// New names start with more underscores than any name in the model, so none is taken or shadowed.
  void choose_prefix() {
    std::size_t most = 0;
    const auto see = [&](std::span<NodeArg* const> values) {
      for (const NodeArg* value : values) {
        most = std::max(most, std::min(value->name().find_first_not_of('_'), value->name().size()));
      }
    };
    for (const Graph* graph : graphs_in(model_.graph)) {
      see(graph->inputs());
      see(graph->initializers());
      for (const Node* node : graph->nodes()) see(node->outputs());
    }
    underscores_.assign(most + 1, '_');
  }

  /// Expands the calls in a graph and its subgraphs. `caller` is the call that the graph came from, if any.
  Status expand_all(Graph& graph, const Frame* caller, std::size_t depth) {
    for (Node* node : graph.nodes()) TYKE_TRY(expand(graph, *node, caller, depth));
    return {};
  }

  Status expand(Graph& graph, Node& call, const Frame* caller, std::size_t depth) {
    if (depth > options_.max_depth) {
      return fail(Code::run_failed, "functions and subgraphs nest deeper than {}, the nesting depth limit",
                  options_.max_depth);
    }
    for (Graph* subgraph : call.subgraphs()) TYKE_TRY(expand_all(*subgraph, caller, depth + 1));
    const auto found = functions_.find(key(call.domain, call.op_type, call.overload));
    if (found == functions_.end()) return {};
    const auto schema = spec::find_schema(call.domain, call.op_type, model_.opset(call.domain));
    if (call.meta_def || (schema && schema->standard()) || (keep_ && keep_(call))) {
      kept_any_ = true;
      return {};
    }
    Frame frame{*found->second, call, caller, formatted("{}{}/", underscores_, calls_++)};
    for (const Frame* outer = caller; outer != nullptr; outer = outer->caller) {
      if (&outer->function == &frame.function) {
        return fail_long(Code::invalid_model, "function '{}' is recursive", call.op_type);
      }
    }
    const NodeIndex first = graph.index_limit();
    TYKE_TRY(bind_arguments(graph, frame));
    TYKE_TRY(copy_contents(frame.function.body, graph, frame));
    for (NodeIndex index = first, last = graph.index_limit(); index < last; ++index) {
      TYKE_TRY(expand(graph, *graph.node(index), &frame, depth + 1));
    }
    graph.remove_node(call);
    return {};
  }

  Status bind_arguments(Graph& graph, Frame& frame) {
    const Graph& body = frame.function.body;
    const Node& call = frame.call;
    if (call.inputs().size() > body.inputs().size() || call.outputs().size() > body.outputs().size()) {
      return fail_long(Code::invalid_model, "{}: the function has only {} inputs and {} outputs",
                       describe(call), body.inputs().size(), body.outputs().size());
    }
    TYKE_TRY(spend(1 + frame.prefix.size() / 1024 + body.inputs().size() / 8 + body.outputs().size() / 8));
    for (std::size_t i = 0; i < body.inputs().size(); ++i) {
      frame.actuals.emplace(body.inputs()[i]->name(),
                            i < call.inputs().size() ? call.inputs()[i] : &graph.arg({}));
    }
    for (std::size_t i = 0; i < call.outputs().size(); ++i) {
      NodeArg* const output = call.output(i);
      if (output == nullptr) continue;
      // A formal output that is also an input, or is listed twice, has a name already.
      const auto [bound, is_new] = frame.actuals.emplace(body.outputs()[i]->name(), output);
      if (!is_new) graph.add_node("Identity", {&bound->second, 1}, {&output, 1});
    }
    return {};
  }

  static NodeArg& rename(const NodeArg& value, Graph& target, const Frame& frame) {
    if (!value.exists()) return target.arg({});
    const auto actual = frame.actuals.find(value.name());
    return target.arg(actual != frame.actuals.end() ? actual->second->name() : frame.prefix + value.name());
  }

  static std::vector<NodeArg*> rename(std::span<NodeArg* const> values, Graph& target, const Frame& frame) {
    std::vector<NodeArg*> renamed;
    for (const NodeArg* value : values) renamed.push_back(&rename(*value, target, frame));
    return renamed;
  }

  /// Copies the nodes and initializers of a function's body, or of a subgraph in it.
  Status copy_contents(const Graph& source, Graph& target, const Frame& frame) {
    for (const NodeArg* value : source.initializers()) {
      TYKE_TRY(spend(1 + weight(*value->initializer())));
      target.set_initializer(rename(*value, target, frame), *value->initializer());
    }
    for (const Node* node : source.nodes()) {
      Node& copy = target.add_node(node->op_type, rename(node->inputs(), target, frame),
                                   rename(node->outputs(), target, frame), node->domain);
      copy.name = formatted("{}{}/{}", frame.prefix, frame.function.name,
                            node->name.empty() ? node->op_type : node->name);
      copy.overload = node->overload;
      if (const int version = imported_version(frame.function.opsets, node->domain); version != 0) {
        model_.import_opset(node->domain, version);
        copy.opset = version;
        copy.opset_is_pinned = version != model_.opset(node->domain);
      }
      for (const Attribute& attribute : node->attributes) TYKE_TRY(copy_attribute(attribute, copy, frame));
      TYKE_TRY(spend(weight(copy)));
    }
    return {};
  }

  Status copy_attribute(const Attribute& attribute, Node& copy, const Frame& frame) {
    const Attribute* value = &attribute;
    if (!attribute.reference.empty()) {
      value = frame.call.attribute(attribute.reference);
      for (const Attribute& fallback : frame.function.attribute_defaults) {
        if (value == nullptr && fallback.name == attribute.reference) value = &fallback;
      }
      if (value == nullptr) return {};
    }
    TYKE_TRY(spend(weight(*value)));
    copy.attributes.push_back(*value);
    copy.attributes.back().name = attribute.name;
    for (std::shared_ptr<Graph>& subgraph : copy.attributes.back().graphs) {
      const std::shared_ptr<Graph> source = subgraph;
      if (value != &attribute) {  // the caller's graph, whose names are the caller's
        for (const Graph* graph : graphs_in(*source)) TYKE_TRY(spend(weight(*graph)));
        subgraph = std::make_shared<Graph>(*source);
        continue;
      }
      subgraph = std::make_shared<Graph>();
      subgraph->name = source->name;
      TYKE_TRY(spend(1 + source->inputs().size() + source->outputs().size()));
      for (const NodeArg* input : source->inputs()) {
        subgraph->add_input(rename(*input, *subgraph, frame)).set_type(input->type());
      }
      for (const NodeArg* output : source->outputs()) {
        NodeArg& renamed = subgraph->add_output(rename(*output, *subgraph, frame));
        if (output->has_type()) renamed.set_type(output->type());
      }
      TYKE_TRY(copy_contents(*source, *subgraph, frame));
    }
    return {};
  }

  // A unit of weight is a node, or about a kilobyte of what a copy duplicates. Copies of a tensor share their
  // elements only until they are folded or packed.
  [[gnu::noinline]] static std::size_t weight(const StoredTensor& stored) {
    const std::uint64_t text = stored.tensor.data() != nullptr ? text_bytes(stored.tensor.view()) : 0;
    return static_cast<std::size_t>((stored.tensor.byte_size() + text) / 1024);
  }

  static std::size_t weight(const Attribute& attribute) {
    std::size_t bytes = attribute.name.size() + attribute.string.size() + attribute.doc_string.size() +
                        8 * (attribute.integers.size() + attribute.floats.size()) +
                        512 * (attribute.tensors.size() + attribute.types.size());
    for (const std::string& text : attribute.strings) bytes += sizeof text + text.size();
    std::size_t total = bytes / 1024;
    for (const StoredTensor& stored : attribute.tensors) total += weight(stored);
    return total;
  }
  static std::size_t weight(const Node& node) {
    std::size_t bytes = node.name.size() + node.op_type.size() + node.domain.size() + node.overload.size() +
                        sizeof(Attribute) * node.attributes.size();
    for (const auto values : {node.inputs(), node.outputs()}) {
      for (const NodeArg* value : values) bytes += sizeof(NodeArg) + value->name().size();
    }
    return 1 + bytes / 1024;
  }
  static std::size_t weight(const Graph& graph) {
    std::size_t total = 1 + graph.inputs().size() + graph.declared().size();
    for (const NodeArg* value : graph.initializers()) total += 1 + weight(*value->initializer());
    for (const Node* node : graph.nodes()) {
      total += weight(*node);
      for (const Attribute& attribute : node->attributes) total += weight(attribute);
    }
    return total;
  }

  Status spend(std::size_t amount) {
    if (amount > budget_) {
      return fail(Code::run_failed, "the functions expand to more than {} nodes, the inlining limit",
                  options_.max_inlined);
    }
    budget_ -= amount;
    return {};
  }

  Model& model_;
  const ResolveOptions& options_;
  const std::function<bool(const Node&)>& keep_;
  std::unordered_map<std::string, const Function*> functions_;
  std::string underscores_;
  std::size_t budget_;
  std::size_t calls_ = 0;
  bool kept_any_ = false;
};

}  // namespace detail

/// Replaces each call of a model-local function, but those that `keep` picks, with the function's body, and
/// gives the number of calls. The model need not be resolved before, and has to be afterwards.
inline Result<std::size_t> inline_functions(Model& model, const ResolveOptions& options = {},
                                            const std::function<bool(const Node&)>& keep = {}) {
  if (model.functions.empty()) return std::size_t{0};
  return detail::Inliner(model, options, keep).run();
}

}  // namespace tyke
