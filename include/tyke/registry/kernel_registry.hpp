#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tyke/registry/bind/cells.hpp"
#include "tyke/registry/bind/kernel_entry.hpp"
#include "tyke/registry/select/build_settings.hpp"

namespace tyke {

/// A kernel as one function. It shapes each output with `Context::allocate_output`, and sees types as stored.
/// A session may call it from several threads at once.
using KernelFunction = std::function<Status(Context& context)>;

/// Makes the kernel for one node, from its attributes.
using KernelFactory = std::function<Result<KernelFunction>(AttributeReader& attributes)>;

namespace detail {

/// A kernel in a `KernelRegistry`: a compiled one, or a factory.
struct Registration : KernelEntry {
  std::shared_ptr<const KernelFactory> factory{};
};

}  // namespace detail

/// The kernels that a session can use. Start from `builtin_kernels()`, a `Registry<...>{}` or nothing.
class KernelRegistry {
 public:
  KernelRegistry() = default;

  template <class Kernels>
    requires requires { Kernels::entries(); }
  KernelRegistry(Kernels /*registry*/) : KernelRegistry(Kernels::entries(), {}) {}

  /// Not for hosts: entries whose conflicts were ruled out at compile time.
  KernelRegistry(std::span<const detail::KernelEntry> entries, const detail::BuildSettings& settings)
      : kernels_(entries.size()), settings_(settings) {
    // A heap of pointers is the sort with the least code.
    std::vector<const detail::KernelEntry*> order(entries.size());
    for (std::size_t i = 0; i < order.size(); ++i) order[i] = &entries[i];
    const auto before = [](const auto* a, const auto* b) { return goes_before(*a, *b); };
    std::ranges::make_heap(order, before);
    std::ranges::sort_heap(order, before);
    for (std::size_t i = 0; i < order.size(); ++i) static_cast<detail::KernelEntry&>(kernels_[i]) = *order[i];
  }

  /// Adds a kernel, with a copy of the definition's text. A conflict is `bad_argument` and changes nothing.
  Status add(KernelDef def, KernelFactory factory) {
    TYKE_TRY(check(def));
    if (!factory) return fail(Code::bad_argument, "the kernel for {} has no factory", def.name());
    for (std::string_view* const text : {&def.name_, &def.domain_, &def.provider_}) keep(*text);
    for (KernelDef::Constraint& constraint : def.constraints_) keep(constraint.variable);
    insert({{def}, std::make_shared<const KernelFactory>(std::move(factory))});
    return {};
  }

  /// Adds all of another registry's kernels, or none if one conflicts.
  Status add(const KernelRegistry& other) {
    for (const detail::Registration& added : other.kernels_) TYKE_TRY(check(added.def));
    for (const detail::Registration& added : other.kernels_) insert(added);
    texts_.insert(texts_.end(), other.texts_.begin(), other.texts_.end());
    return {};
  }

  /// The newest definition that an opset allows and that takes data of this type, or null.
  const KernelDef* find(std::string_view domain, std::string_view name, int opset, ElementType type,
                        std::string_view provider = cpu_provider) const {
    const auto schema = detail::spec::find_schema(domain, name, opset);
    for (const detail::Registration& kernel : candidates(domain, name)) {
      if (serves(kernel, provider, opset, schema ? schema->since() : opset) &&
          takes(kernel.def, schema, type)) {
        return &kernel.def;
      }
    }
    return nullptr;
  }

  /// The instruction set of the built-in kernels, such as "avx2"; empty if it did not start from those.
  std::string_view isa() const { return settings_.isa; }

  /// Not for hosts: an operator's kernels, newest first.
  [[gnu::noinline]] std::span<const detail::Registration> candidates(std::string_view domain,
                                                                     std::string_view name) const {
    const Key key{name, detail::spec::canonical_domain(domain)};
    const auto found = std::ranges::equal_range(kernels_, key, {}, key_of);
    return {found.begin(), found.end()};
  }

  /// Not for hosts. `version` is that of the operator which the opset means.
  static bool serves(const detail::Registration& kernel, std::string_view provider, int opset, int version) {
    return kernel.missing_feature.empty() && kernel.def.provider() == provider &&
           kernel.def.since() <= opset && kernel.def.until() >= version;
  }

  /// Not for hosts.
  const detail::BuildSettings& settings() const { return settings_; }

 private:
  using Key = std::pair<std::string_view, std::string_view>;
  static Key key_of(const detail::KernelEntry& kernel) { return {kernel.def.name(), kernel.def.domain()}; }

  static bool goes_before(const detail::KernelEntry& a, const detail::KernelEntry& b) {
    return key_of(a) != key_of(b) ? key_of(a) < key_of(b) : a.def.since() > b.def.since();
  }

  static bool takes(const KernelDef& def, std::optional<detail::spec::Schema> schema, ElementType type) {
    if (!schema) return detail::custom_types(def).contains(type);
    return detail::built_types(def, *schema, schema->leading_variable()).contains(type);
  }

  Status check(const KernelDef& def) const {
    if (!def.fault().empty())
      return fail(Code::bad_argument, "kernel '{}' is refused: {}", def.name(), def.fault());
    for (const detail::Registration& kernel : candidates(def.domain(), def.name())) {
      if (!detail::conflict(kernel.def, def)) continue;
      return fail(Code::bad_argument, "kernel {} since {} conflicts with the one since {} of provider '{}'",
                  def.name(), def.since(), kernel.def.since(), def.provider());
    }
    return {};
  }

  void insert(const detail::Registration& added) {
    kernels_.insert(std::ranges::lower_bound(kernels_, added, goes_before), added);
  }

  void keep(std::string_view& text) {
    text = *texts_.emplace_back(std::make_shared<const std::string>(text));
  }

  std::vector<detail::Registration> kernels_;
  std::vector<std::shared_ptr<const std::string>> texts_;
  detail::BuildSettings settings_;
};

}  // namespace tyke
