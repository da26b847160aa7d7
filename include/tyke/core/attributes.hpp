#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>

#include "tyke/core/tensor_view.hpp"
#include "tyke/types/attribute_kind.hpp"
#include "tyke/types/value_type.hpp"

namespace tyke {

/// A graph attribute, which a kernel runs through `ValueHost::run_subgraph`.
struct Subgraph {
  struct Output {
    ValueType type;
    std::optional<Shape> shape;  ///< As declared, with -1 for each dimension that is not a number.
  };

  std::size_t index = 0;  ///< Among the subgraphs of its node.
  std::size_t input_count = 0;
  std::span<const Output> outputs;
  std::span<const Output> inputs{};  ///< Their declarations. A host may leave it empty.
};

/// One attribute of a node. `kind` says which member holds it; what that refers to outlives the kernel.
struct AttributeView {
  std::string_view name;
  AttributeKind kind = AttributeKind::undefined;
  ValueType type{};
  float floating = 0;
  std::int64_t integer = 0;
  std::string_view string{};
  std::span<const float> floats{};
  std::span<const std::int64_t> integers{};
  std::span<const std::string_view> strings{};
  const TensorView* tensor = nullptr;  ///< A sparse tensor arrives here, dense.
  const Subgraph* graph = nullptr;
};

/// Fills an operator's fields from a node's attributes. A field whose attribute is absent keeps its value,
/// the first failure is kept, and an attribute that nobody read is a failure.
class AttributeReader {
 public:
  static constexpr std::size_t max_attributes = 64;

  /// A string view that knows a literal's length when it is compiled, even at -Os.
  struct Name : std::string_view {
    [[gnu::always_inline]] Name(const char* text) : std::string_view(text, __builtin_strlen(text)) {}
    Name(std::string_view text) : std::string_view(text) {}
    Name(const std::string& text) : std::string_view(text) {}
  };

  AttributeReader(std::span<const AttributeView> attributes, int version)
      : attributes_(attributes.first(std::min(attributes.size(), max_attributes))), version_(version) {
    if (attributes.size() > max_attributes)
      reject(fail(Code::unsupported, "more than {} attributes", max_attributes));
  }

  /// The opset in which the operator's definition last changed.
  int version() const { return version_; }

  bool has(Name name) const { return index_of(name) < attributes_.size(); }

  /// Accepts an attribute that has no effect on the result.
  void ignore(Name name) { find(name, AttributeKind::undefined); }

  /// Records a failure, unless there is one already.
  [[gnu::cold, gnu::noinline]] void reject(const Status& failure) {
    if (status_.ok()) status_ = failure;
  }

  void operator()(Name name, std::int64_t& field) {
    if (const auto* found = find(name, AttributeKind::integer)) field = found->integer;
  }
  void operator()(Name name, bool& field) {
    if (const auto* found = find(name, AttributeKind::integer)) field = found->integer != 0;
  }
  void operator()(Name name, float& field) {
    if (const auto* found = find(name, AttributeKind::floating)) field = found->floating;
  }
  void operator()(Name name, std::string_view& field) {
    if (const auto* found = find(name, AttributeKind::string)) field = found->string;
  }
  void operator()(Name name, std::span<const std::int64_t>& field) {
    if (const auto* found = find(name, AttributeKind::integers)) field = found->integers;
  }
  void operator()(Name name, std::span<const float>& field) {
    if (const auto* found = find(name, AttributeKind::floats)) field = found->floats;
  }
  void operator()(Name name, std::span<const std::string_view>& field) {
    if (const auto* found = find(name, AttributeKind::strings)) field = found->strings;
  }
  void operator()(Name name, const TensorView*& field) {
    if (const auto* found = find(name, AttributeKind::tensor)) field = found->tensor;
  }
  void operator()(Name name, const Subgraph*& field) {
    if (const auto* found = find(name, AttributeKind::graph)) field = found->graph;
  }
  void operator()(Name name, ValueType& field) {
    if (const auto* found = find(name, AttributeKind::type)) field = found->type;
  }

  [[gnu::noinline]] void operator()(Name name, Dims& field) {
    const auto* found = find(name, AttributeKind::integers);
    if (found == nullptr) return;
    field = Dims(found->integers);
    if (field.overflowed())
      reject(invalid("attribute '{}' has {} values, too many", name, found->integers.size()));
  }

  /// An integer that numbers an element type; 0 leaves it `undefined`.
  [[gnu::noinline]] void operator()(Name name, ElementType& field) {
    const auto* found = find(name, AttributeKind::integer);
    if (found == nullptr) return;
    field = element_type_from_code(found->integer);
    if (field == ElementType::undefined && found->integer != 0) {
      reject(invalid("attribute '{}' is {}, which is no element type", name, found->integer));
    }
  }

  template <class T>
  void operator()(Name name, std::optional<T>& field) {
    if (has(name)) (*this)(name, field.emplace());
  }

  /// A string that names an enumerator. `choices` lists their names in order, separated by '|'.
  template <class Enum>
    requires std::is_enum_v<Enum>
  void operator()(Name name, Enum& field, Name choices) {
    field = static_cast<Enum>(choose(name, choices, static_cast<std::size_t>(field)));
  }

  /// The first failure, or one for an attribute that was not read.
  [[gnu::noinline]] Status finish() {
    ignore("consumed_inputs");  // an optimisation hint of the first opsets
    for (std::size_t i = 0; i < attributes_.size(); ++i) {
      if (((read_ >> i) & 1U) == 0)
        reject(fail(Code::unsupported, "attribute '{}' is not handled", attributes_[i].name));
    }
    return status_;
  }

 private:
  [[gnu::noinline]] std::size_t index_of(std::string_view name) const {
    std::size_t index = 0;
    while (index < attributes_.size() && attributes_[index].name != name) ++index;
    return index;
  }

  [[gnu::noinline]] const AttributeView* find(std::string_view name, AttributeKind kind) {
    const std::size_t index = index_of(name);
    if (index == attributes_.size()) return nullptr;
    read_ |= std::uint64_t{1} << index;
    const AttributeView& found = attributes_[index];
    if (kind == AttributeKind::undefined || found.kind == kind) return &found;
    reject(invalid("attribute '{}' must be {}, not {}", name, name_of(kind), name_of(found.kind)));
    return nullptr;
  }

  [[gnu::noinline]] std::size_t choose(std::string_view name, std::string_view choices,
                                       std::size_t fallback) {
    const auto* found = find(name, AttributeKind::string);
    if (found == nullptr) return fallback;
    std::size_t index = 0;
    for (std::size_t first = 0; first <= choices.size(); ++index) {
      const std::size_t last = std::min(choices.find('|', first), choices.size());
      if (std::string_view(choices.data() + first, last - first) == found->string) return index;
      first = last + 1;
    }
    reject(invalid("attribute '{}' is '{}', but must be one of {}", name, found->string, choices));
    return fallback;
  }

  std::span<const AttributeView> attributes_;
  int version_;
  std::uint64_t read_ = 0;
  Status status_;
};

}  // namespace tyke
