#pragma once

#include <cstddef>
#include <map>
#include <set>
#include <string>
#include <utility>

#include "tyke/graph/model.hpp"
#include "tyke/io/protobuf.hpp"

namespace tyke::detail {

/// Names the functions that fused nodes are saved as. Those with equal bodies get one name.
class FunctionNames {
 public:
  struct Name {
    std::string name;
    std::string overload;
  };

  explicit FunctionNames(const Model& model) {
    for (const Function& function : model.functions)
      taken_.insert(identity(function.domain, {function.name, function.overload}));
  }

  /// The name, and whether it is new. Different bodies under one name become its overloads, or if `numbered`
  /// functions NAME_1, NAME_2 and so on, which older runtimes can tell apart too.
  std::pair<Name, bool> name_for(const proto::FunctionProto& function, bool numbered) {
    const auto [found, is_new] = by_body_.try_emplace(without_names(function));
    std::size_t& count = counts_[identity(function.domain(), {function.name(), {}})];
    for (bool is_free = !is_new; !is_free; ++count) {
      found->second = numbered ? Name{formatted("{}_{}", function.name(), count + 1), {}}
                               : Name{function.name(), count == 0 ? "" : formatted("{}", count)};
      is_free = taken_.insert(identity(function.domain(), found->second)).second;
    }
    return {found->second, is_new};
  }

 private:
  static std::string identity(const std::string& domain, const Name& name) {
    return domain + '\0' + name.name + '\0' + name.overload;
  }

  /// The function serialised with its values numbered and its nodes unnamed.
  static std::string without_names(proto::FunctionProto function) {
    for (const proto::NodeProto& node : function.node()) {
      for (const proto::AttributeProto& attribute : node.attribute()) {
        if (attribute.has_g() || attribute.graphs_size() != 0)
          return function.SerializeAsString();  // it reads names
      }
    }
    std::map<std::string, std::size_t> numbers{{"", 0}};
    const auto renumber = [&](Repeated<std::string>& names) {
      for (std::string& name : names)
        name = formatted("{}", numbers.emplace(name, numbers.size()).first->second);
    };
    renumber(*function.mutable_input());
    for (proto::NodeProto& node : *function.mutable_node()) {
      node.clear_name();
      renumber(*node.mutable_input());
      renumber(*node.mutable_output());
    }
    renumber(*function.mutable_output());
    return function.SerializeAsString();
  }

  std::map<std::string, Name> by_body_;
  std::map<std::string, std::size_t> counts_;
  std::set<std::string> taken_;
};

}  // namespace tyke::detail
