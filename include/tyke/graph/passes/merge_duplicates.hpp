#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <unordered_map>

#include "tyke/graph/rewrite/rewriter.hpp"

namespace tyke::detail {

/// Removes each node that repeats an earlier one, in one sweep over a graph.
class DuplicateMerger {
 public:
  bool merge(Rewriter& r, Node& node) {
    key_.clear();
    if (node.outputs().size() != 1 || node.output() == nullptr || !r.may_rewrite(node) ||
        traits_of(node).random || !describe_work(node))
      return false;
    NodeArg*& earlier = results_[key_];
    if (earlier != nullptr && earlier->producer() != nullptr && !Rewriter::is_pinned(*node.output()))
      return r.bypass(node, *earlier);
    earlier = node.output();
    return false;
  }

 private:
  [[gnu::noinline]] void add(const void* bytes, std::size_t size) {
    key_.append(reinterpret_cast<const char*>(&size), sizeof size);
    if (size != 0) key_.append(static_cast<const char*>(bytes), size);
  }

  /// Makes `key_` equal for nodes that compute the same. It fails for attributes that are costly to compare.
  bool describe_work(const Node& node) {
    constexpr std::size_t small_constant = 64;
    const auto* const row = node.schema->row;
    add(&row, sizeof row);
    key_ += static_cast<char>(node.output()->value_type().element);  // a few operators give the declared type
    for (const NodeArg* input : node.inputs()) {
      const Tensor* const constant = input->constant();
      const bool by_content =
          constant != nullptr && constant->byte_size() <= small_constant && bits_of(constant->type()) >= 8;
      key_ += static_cast<char>(by_content ? constant->type() : ElementType::undefined);
      if (by_content) add(constant->shape().data(), constant->shape().rank() * sizeof(std::int64_t));
      by_content ? add(constant->data(), constant->byte_size()) : add(&input, sizeof input);
    }
    key_ += '\xFF';
    for (const Attribute& attribute : node.attributes) {
      if (attribute.kind == AttributeKind::tensor || attribute.kind == AttributeKind::graph ||
          attribute.kind > AttributeKind::integers)
        return false;
      add(attribute.name.data(), attribute.name.size());
      add(&attribute.floating, sizeof attribute.floating);
      add(&attribute.integer, sizeof attribute.integer);
      add(attribute.string.data(), attribute.string.size());
      add(attribute.floats.data(), std::span(attribute.floats).size_bytes());
      add(attribute.integers.data(), std::span(attribute.integers).size_bytes());
    }
    return true;
  }

  std::string key_;
  std::unordered_map<std::string, NodeArg*> results_;
};

}  // namespace tyke::detail
