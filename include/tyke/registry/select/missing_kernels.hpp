#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "tyke/core/message.hpp"
#include "tyke/registry/select/build_settings.hpp"
#include "tyke/spec/spec.hpp"
#include "tyke/types/profile.hpp"

namespace tyke::detail {

/// An operator's name in selections: "Add", "com_microsoft_Attention".
inline std::string spelling_of(std::string_view domain, std::string_view name) {
  std::string text(spec::canonical_domain(domain));
  std::ranges::replace(text, '.', '_');
  return text.append(text.empty() ? "" : "_").append(name);
}

/// Collects all that a build lacks for a model, and says which setting adds it.
class MissingKernels {
 public:
  /// A node that tyke cannot run in any build.
  void add_unsupported(std::string_view op, std::string_view node, std::string_view reason) {
    unsupported_ = true;
    add_line(std::string(op), format_parts("{}: {}", {node, reason}, true));
  }

  /// A node that another selection would run. `cells` reads "T = int32".
  void add_not_built(std::string_view op, std::string_view node, std::string_view cells,
                     ElementSet data_types, std::string_view feature) {
    add_line(formatted("{} {}", op, cells),
             format_parts("{}: {} with {} is not in this build", {node, op, cells}, true));
    add_word(ops_, op);
    if (!feature.empty()) add_word(features_, feature);
    types_ = types_ | data_types;
  }

  Status status(const BuildSettings& settings) const {
    if (lines_.empty()) return {};
    std::string text;
    for (const Line& line : lines_) {
      text += line.text;
      text += line.others != 0 ? formatted(" (and {} more such nodes)\n", line.others) : "\n";
    }
    text.pop_back();
    if (!ops_.empty()) text += formatted("\nTo add what is not in this build, {}", remedy(settings));
    return Status::with_long_message(unsupported_ ? Code::unsupported : Code::not_built, text);
  }

 private:
  struct Line {
    std::string key;
    std::string text;
    std::size_t others = 0;
  };

  /// More than there are cells in the spec table that one model could lack; only foreign names reach it.
  static constexpr std::size_t max_lines = 10'000;

  void add_line(std::string key, std::string text) {
    for (Line& line : lines_) {
      if (line.key != key) continue;
      ++line.others;
      return;
    }
    if (lines_.size() < max_lines) lines_.push_back({std::move(key), std::move(text)});
  }

  /// Calls `use` with each word of a list separated by commas and spaces.
  template <class Use>
  static void each_word(std::string_view list, const Use& use) {
    while (!list.empty()) {
      const std::string_view word = list.substr(0, list.find_first_of(", "));
      list.remove_prefix(std::min(word.size() + 1, list.size()));
      if (!word.empty()) use(word);
    }
  }

  [[gnu::noinline]] static void add_word(std::string& list, std::string_view word) {
    bool present = false;
    each_word(list, [&](std::string_view old) { present = present || old == word; });
    if (!present) list.append(list.empty() ? "" : ",").append(word);
  }

  [[gnu::noinline]] static std::string merged(std::string_view first, std::string_view second) {
    std::string all;
    for (const std::string_view list : {first, second})
      each_word(list, [&](auto word) { add_word(all, word); });
    return all;
  }

  std::string remedy(const BuildSettings& settings) const {
    std::string options;
    std::string macros;
    const auto set = [&](std::string_view option, std::string_view macro, std::string_view value) {
      options += formatted(" -D{}={}", option, value);
      macros += formatted(" {}={}", macro, value);
    };
    each_word(features_, [&](std::string_view feature) {
      options += formatted(" -D{}=enabled", feature);
      macros += feature == "regex" ? " TYKE_WITH_RE2=1" : " TYKE_WITH_CODECS=1";
    });
    if (settings.profile.empty() || !settings.config.empty()) {
      const std::string also = options.empty() ? "" : ", and build with" + options;
      if (settings.profile.empty()) return "put a Use<Op, Types...> for each in the Registry" + also;
      return formatted(
          "run `tyke select` on this model too and rebuild with its header (-Dconfig, TYKE_CONFIG){}", also);
    }
    if (!settings.ops.empty() && merged(settings.ops, ops_) != merged(settings.ops, "")) {
      set("ops", "TYKE_OPS", merged(settings.ops, ops_));
    }
    if (!settings.types.empty()) {
      const std::string types = merged(settings.types, formatted("{}", types_));
      if (types != merged(settings.types, "")) set("types", "TYKE_TYPES", types);
    } else if (const Profile needed = smallest_profile(types_); needed > profile_named(settings.profile)) {
      set("profile", "TYKE_PROFILE", name_of(needed));
    }
    return formatted("rebuild with{} (as macros:{})", options, macros);
  }

  static Profile smallest_profile(ElementSet types) {
    if ((types - types_of(Profile::float32)).empty()) return Profile::float32;
    return (types - types_of(Profile::balanced)).empty() ? Profile::balanced : Profile::full;
  }

  static Profile profile_named(std::string_view name) {
    if (name == name_of(Profile::float32)) return Profile::float32;
    return name == name_of(Profile::balanced) ? Profile::balanced : Profile::full;
  }

  std::vector<Line> lines_;
  std::string ops_;
  std::string features_;
  ElementSet types_;
  bool unsupported_ = false;
};

}  // namespace tyke::detail
