#pragma once

#include <cstddef>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>

#include "tyke/graph/model.hpp"
#include "tyke/io/wire/generated_fields.hpp"
#include "tyke/io/wire/message.hpp"
#include "tyke/io/wire/writer.hpp"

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
  std::pair<Name, bool> name_for(const Function& function, std::string_view body, bool numbered) {
    const std::string plain = identity(function.domain, {function.name, {}});
    const auto [found, is_new] = by_body_.try_emplace(plain + without_names(body));
    std::size_t& count = counts_[plain];
    for (bool is_free = !is_new; !is_free; ++count) {
      found->second = numbered ? Name{formatted("{}_{}", function.name, count + 1), {}}
                               : Name{function.name, count == 0 ? "" : formatted("{}", count)};
      is_free = taken_.insert(identity(function.domain, found->second)).second;
    }
    return {found->second, is_new};
  }

 private:
  static std::string identity(const std::string& domain, const Name& name) {
    return domain + '\0' + name.name + '\0' + name.overload;
  }

  static bool has_subgraph(const wire::Message& function) {
    for (const std::string_view node : function.all(wire::FunctionProto::node)) {
      for (const std::string_view bytes : wire::Message(node).all(wire::NodeProto::attribute)) {
        const wire::Message attribute(bytes);
        if (attribute.has(wire::AttributeProto::g) || attribute.has(wire::AttributeProto::graphs))
          return true;
      }
    }
    return false;
  }

  /// A serialised function with its values numbered and its nodes unnamed.
  static std::string without_names(std::string_view body) {
    namespace outer = wire::FunctionProto;
    namespace inner = wire::NodeProto;
    const wire::Message function(body);
    if (has_subgraph(function)) return std::string(body);  // it reads names
    wire::Writer to;
    std::map<std::string_view, std::int64_t> numbers{{"", 0}};
    const auto renumber = [&](const wire::Message& message, unsigned field) {
      for (const std::string_view name : message.all(field))
        to.integer(field, numbers.emplace(name, numbers.size()).first->second);
    };
    renumber(function, outer::input);
    for (const std::string_view bytes : function.all(outer::node)) {
      const wire::Message node(bytes);
      const auto nested = to.nest(outer::node);
      renumber(node, inner::input);
      renumber(node, inner::output);
      to.bytes += node.fields_but({inner::input, inner::output, inner::name});
    }
    renumber(function, outer::output);
    return to.bytes + function.fields_but({outer::input, outer::output, outer::node});
  }

  std::map<std::string, Name> by_body_;
  std::map<std::string, std::size_t> counts_;
  std::set<std::string> taken_;
};

}  // namespace tyke::detail
