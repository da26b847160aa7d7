#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <span>
#include <string_view>
#include <vector>

#include "tyke/core/tensor.hpp"
#include "tyke/graph/resolve_options.hpp"

namespace tyke {

/// The rewrites that can be switched off. docs/graph.md says what each does.
enum class Pass : std::uint8_t {
  inline_functions,
  fold_constants,
  remove_no_ops,
  merge_duplicates,
  fold_shapes,
  fuse_gelu,
  fuse_layer_norm,
  fuse_rms_norm,
  fuse_attention,
  fold_batch_norm,
  fuse_conv,
  fold_transposes,
  fuse_matmul,
  remove_dead_code,
  keep_in_float,
  mend_stft_phase,
  translate_contrib,
  fuse_quantized,
  fuse_elementwise,
};

inline constexpr std::size_t pass_count = static_cast<std::size_t>(Pass::fuse_elementwise) + 1;

constexpr std::string_view name_of(Pass pass) {
  constexpr std::string_view names[pass_count] = {
      "inline_functions", "fold_constants",    "remove_no_ops",  "merge_duplicates", "fold_shapes",
      "fuse_gelu",        "fuse_layer_norm",   "fuse_rms_norm",  "fuse_attention",   "fold_batch_norm",
      "fuse_conv",        "fold_transposes",   "fuse_matmul",    "remove_dead_code", "keep_in_float",
      "mend_stft_phase",  "translate_contrib", "fuse_quantized", "fuse_elementwise"};
  return names[static_cast<std::size_t>(pass)];
}

class PassSet {
 public:
  constexpr PassSet() = default;
  constexpr PassSet(std::initializer_list<Pass> passes) {
    for (const Pass pass : passes) bits_ |= bit(pass);
  }
  static constexpr PassSet none() { return {}; }
  static constexpr PassSet all() { return of_bits((1U << pass_count) - 1); }

  /// Reads names separated by commas or spaces, from left to right: "all", "none" (or "on", "off"), a pass to
  /// add, or "no_" and a pass to take away. A list that starts by taking away starts from all.
  static Result<PassSet> parse(std::string_view list) {
    const auto skip_separators = [&] {
      list.remove_prefix(std::min(list.find_first_not_of(", "), list.size()));
    };
    skip_separators();
    PassSet set = list.starts_with("no_") ? all() : none();
    for (; !list.empty(); skip_separators()) {
      const std::string_view word = list.substr(0, list.find_first_of(", "));
      list.remove_prefix(word.size());
      const bool remove = word.starts_with("no_");
      std::size_t index = 0;
      while (index < pass_count && name_of(static_cast<Pass>(index)) != word.substr(remove ? 3 : 0)) ++index;
      if (index < pass_count) {
        set = remove ? set.without(static_cast<Pass>(index)) : set.with(static_cast<Pass>(index));
      } else if (word == "all" || word == "on" || word == "none" || word == "off") {
        set = word == "all" || word == "on" ? all() : none();
      } else {
        return fail(Code::bad_argument, "there is no pass '{}'", word);
      }
    }
    return set;
  }

  constexpr bool contains(Pass pass) const { return (bits_ & bit(pass)) != 0; }
  constexpr PassSet with(Pass pass) const { return of_bits(bits_ | bit(pass)); }
  constexpr PassSet without(Pass pass) const { return of_bits(bits_ & ~bit(pass)); }
  friend constexpr bool operator==(PassSet, PassSet) = default;

 private:
  static constexpr std::uint32_t bit(Pass pass) { return 1U << static_cast<unsigned>(pass); }
  static constexpr PassSet of_bits(std::uint32_t bits) {
    PassSet set;
    set.bits_ = bits;
    return set;
  }

  std::uint32_t bits_ = 0;
};

/// What the passes need from whoever has the kernels.
struct PassContext {
  PassSet passes = PassSet::all();
  ResolveOptions resolve{};

  /// Runs one resolved node that has no subgraph, and whose inputs are all `constant()` tensors. It gives a
  /// tensor for each output, empty for an omitted one, and should fail rather than allocate more than
  /// `max_bytes`. After a failure, or without an evaluator, the node stays.
  std::function<Result<std::vector<Tensor>>(const Node& node, std::size_t max_bytes)> evaluate{};

  /// Whether an operator is built for this type of data. A rewrite that needs one that is not is skipped.
  /// Without the query every operator counts as built.
  std::function<bool(std::string_view domain, std::string_view op_type, ElementType type)> has_kernel{};

  /// Picks the nodes that passes must leave as they are, such as calls for which the host has a kernel.
  std::function<bool(const Node&)> keep{};
};

/// How many rewrites each pass made.
struct PassReport {
  std::array<std::size_t, pass_count> rewrites{};

  std::size_t& operator[](Pass pass) { return rewrites[static_cast<std::size_t>(pass)]; }
  std::size_t operator[](Pass pass) const { return rewrites[static_cast<std::size_t>(pass)]; }
};

}  // namespace tyke
