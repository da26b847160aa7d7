#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <string_view>

#include "tyke/spec/spec.hpp"

namespace tyke {

/// The provider of tyke's own kernels.
inline constexpr std::string_view cpu_provider = "cpu";

/// Which nodes a kernel serves. Make one with `KernelDefBuilder`; its text is viewed, not owned.
class KernelDef {
 public:
  /// The `until` of a definition that has no last version.
  static constexpr int open_ended = std::numeric_limits<int>::max();
  static constexpr std::size_t max_constraints = 6;

  struct Constraint {
    std::string_view variable;
    ElementSet types;
  };

  constexpr std::string_view name() const { return name_; }
  /// Empty for `ai.onnx`.
  constexpr std::string_view domain() const { return domain_; }
  constexpr std::string_view provider() const { return provider_; }
  constexpr int since() const { return since_; }
  constexpr int until() const { return until_; }
  constexpr std::span<const Constraint> constraints() const {
    return {constraints_.data(), std::min(constraint_count_, max_constraints)};
  }
  /// The types of each data variable that has no constraint of its own.
  constexpr ElementSet data_types() const { return data_types_; }
  constexpr bool may_overwrite(std::size_t input) const {
    return input < 32 && ((in_place_ >> input) & 1U) != 0;
  }
  constexpr bool deterministic() const { return deterministic_; }

  /// Why no registry takes this definition, or nothing.
  constexpr std::string_view fault() const {
    if (name_.empty()) return "it has no name";
    if (since_ < 1 || until_ < since_) return "its version range is empty";
    if (constraint_count_ > max_constraints) return "it has too many type constraints";
    return {};
  }

 private:
  friend class KernelDefBuilder;
  friend class KernelRegistry;

  std::string_view name_;
  std::string_view domain_;
  std::string_view provider_ = cpu_provider;
  int since_ = 1;
  int until_ = open_ended;
  std::array<Constraint, max_constraints> constraints_{};
  std::size_t constraint_count_ = 0;
  ElementSet data_types_ = ElementSet::all();
  std::uint32_t in_place_ = 0;
  bool deterministic_ = true;
};

/// Makes a `KernelDef`, at compile time or at run time:
/// `KernelDefBuilder("Relu").since(14).type_constraint("T", {ElementType::float32}).build()`.
class KernelDefBuilder {
 public:
  constexpr explicit KernelDefBuilder(std::string_view name) { def_.name_ = name; }

  constexpr KernelDefBuilder& domain(std::string_view name) {
    def_.domain_ = detail::spec::canonical_domain(name);
    return *this;
  }
  constexpr KernelDefBuilder& provider(std::string_view name) {
    def_.provider_ = name;
    return *this;
  }

  /// From this opset on, until a newer definition takes over.
  constexpr KernelDefBuilder& since(int first) { return versions(first, KernelDef::open_ended); }

  /// For these opsets, both included.
  constexpr KernelDefBuilder& versions(int first, int last) {
    def_.since_ = first;
    def_.until_ = last;
    return *this;
  }

  /// Limits one type variable, such as "T". Limiting it again replaces the types.
  constexpr KernelDefBuilder& type_constraint(std::string_view variable, ElementSet types) {
    std::size_t index = 0;
    while (index < def_.constraints().size() && def_.constraints_[index].variable != variable) ++index;
    if (index < KernelDef::max_constraints) def_.constraints_[index] = {variable, types};
    def_.constraint_count_ = std::max(def_.constraint_count_, index + 1);
    return *this;
  }

  /// Limits every other variable but those of indices, shapes and conditions.
  constexpr KernelDefBuilder& data_types(ElementSet types) {
    def_.data_types_ = types;
    return *this;
  }

  /// Lets output 0 reuse this input's memory when their types and shapes are the same.
  constexpr KernelDefBuilder& in_place(std::size_t input) {
    if (input < 32) def_.in_place_ |= std::uint32_t{1} << input;
    return *this;
  }

  /// With false, nodes are never folded into constants.
  constexpr KernelDefBuilder& deterministic(bool same_result_each_time) {
    def_.deterministic_ = same_result_each_time;
    return *this;
  }

  constexpr KernelDef build() const { return def_; }

 private:
  KernelDef def_;
};

}  // namespace tyke
