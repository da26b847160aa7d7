#include "ort_config.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <nlohmann/json.hpp>
#include <optional>

#include "ort_fusions.hpp"
#include "tyke/core/message.hpp"
#include "tyke/registry/support.hpp"

namespace tyke::cli {
namespace {

/// The C++ types by which ONNX Runtime names the element types, in the order of `ElementType`.
constexpr std::array<std::string_view, ElementSet::all().size() + 1> ort_type_names{"",
                                                                                    "float",
                                                                                    "uint8_t",
                                                                                    "int8_t",
                                                                                    "uint16_t",
                                                                                    "int16_t",
                                                                                    "int32_t",
                                                                                    "int64_t",
                                                                                    "std::string",
                                                                                    "bool",
                                                                                    "MLFloat16",
                                                                                    "double",
                                                                                    "uint32_t",
                                                                                    "uint64_t",
                                                                                    "std::complex<float>",
                                                                                    "std::complex<double>",
                                                                                    "BFloat16",
                                                                                    "Float8E4M3FN",
                                                                                    "Float8E4M3FNUZ",
                                                                                    "Float8E5M2",
                                                                                    "Float8E5M2FNUZ",
                                                                                    "UInt4x2",
                                                                                    "Int4x2",
                                                                                    "Float4E2M1x2",
                                                                                    "Float8E8M0",
                                                                                    "UInt2x4",
                                                                                    "Int2x4",
                                                                                    "Float6E2M3",
                                                                                    "Float6E3M2"};

/// OneHot's `custom` triples give the types of these inputs.
constexpr std::array<std::size_t, 3> one_hot_inputs{0, 2, 1};

template <class... Parts>
Status config_mistake(const char* pattern, const Parts&... parts) {
  return detail::fail_long(Code::bad_argument, pattern, parts...);
}

std::string_view without_blanks(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t") + 1);
}

/// The parts between separators that lie outside braces, without the blanks around them.
std::vector<std::string_view> split_outside_braces(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  std::size_t first = 0;
  std::size_t depth = 0;
  for (std::size_t i = 0; i <= text.size(); ++i) {
    if (i == text.size() || (text[i] == separator && depth == 0)) {
      parts.push_back(without_blanks(text.substr(first, i - first)));
      first = i + 1;
    } else if (text[i] == '{') {
      ++depth;
    } else if (text[i] == '}' && depth != 0) {
      --depth;
    }
  }
  return parts;
}

/// Without a byte-order mark, and with UTF-16 as bytes: all that matters in the format is ASCII.
std::string as_plain_text(std::string_view text) {
  if (text.starts_with("\xEF\xBB\xBF")) return std::string(text.substr(3));
  const bool little = text.starts_with("\xFF\xFE");
  if (!little && !text.starts_with("\xFE\xFF")) return std::string(text);
  std::string plain;
  for (std::size_t i = 2; i + 1 < text.size(); i += 2)
    plain += text[i + (little ? 1 : 0)] == 0 ? text[i + (little ? 0 : 1)] : '?';
  return plain;
}

std::optional<std::size_t> whole_number(std::string_view text) {
  std::size_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

Status add_ort_type(std::string_view name, ElementSet& types) {
  name = without_blanks(name);
  const auto position = std::ranges::find(ort_type_names, name) - ort_type_names.begin();
  ElementType type = element_type_from_code(position);
  if (type == ElementType::undefined) type = element_type_from_name(name);
  if (type == ElementType::undefined)
    return config_mistake("'{}' is no element type; types read like float, int64_t or MLFloat16", name);
  types = types | ElementSet{type};
  return {};
}

class OrtConfigReader {
 public:
  explicit OrtConfigReader(std::vector<std::string>* skipped) : skipped_(skipped) {}

  Status read_line(std::string_view line) {
    line = without_blanks(line.substr(0, line.find('#')));
    if (line.empty()) return {};
    const std::vector<std::string_view> fields = split_outside_braces(line, ';');
    if (line.starts_with('!')) return read_directive(fields);
    if (fields.size() != 3)
      return config_mistake("expected `domain;opset;operators`, but found {} fields", fields.size());
    std::set<int> opsets;
    for (const std::string_view word : split_outside_braces(fields[1], ',')) {
      const std::size_t opset = whole_number(word).value_or(0);
      if (opset < 1 || opset > INT32_MAX) return config_mistake("'{}' is no opset", word);
      opsets.insert(static_cast<int>(opset));
    }
    for (const std::string_view entry : split_outside_braces(fields[2], ',')) {
      if (!entry.empty()) TYKE_TRY(read_operator(detail::spec::canonical_domain(fields[0]), opsets, entry));
    }
    return {};
  }

  Requirements finish() {
    if (all_if_none_ && !named_any_) {
      for (const detail::spec::SchemaRow& row : detail::spec::schemas) {
        const detail::spec::Schema schema{&row};
        if (detail::is_implemented(schema.name()))
          entry_of(schema.domain(), schema.name()).opsets.insert(schema.since());
      }
    }
    for (auto& [op, requirement] : read_) {
      // Types given on one line hold for the operator on every line, as they do in ONNX Runtime.
      if (!requirement.inputs.empty() || !requirement.outputs.empty()) continue;
      requirement.all_types = !allowed_;
      if (allowed_) limit_types(op.first, op.second, *allowed_, requirement);
    }
    for (const auto& [parts, fused] : fused_) require_parts(parts, types_of_parts(fused));
    return std::move(read_);
  }

 private:
  Requirement& entry_of(std::string_view domain, std::string_view name) {
    return read_[{std::string(domain), std::string(name)}];
  }

  /// The types that the parts of a fused operator may have had. Only those between floats are known.
  ElementSet types_of_parts(const Requirement* fused) const {
    if (allowed_) return *allowed_;
    const ElementSet first =
        fused != nullptr && fused->inputs.contains(0) ? fused->inputs.at(0) : ElementSet();
    const bool is_plain =
        !first.empty() && (first - detail::float_types).empty() && fused->inputs.size() == 1;
    return is_plain ? first | ElementSet{ElementType::int32, ElementType::int64, ElementType::int8,
                                         ElementType::uint8}
                    : ElementSet::all();
  }

  /// The model's opset is not known if nothing standard is left of it, so every version counts.
  void require_parts(std::string_view parts, ElementSet types) {
    for (const std::string_view name : split_outside_braces(parts, ' ')) {
      Requirement& requirement = entry_of("", name);
      for (const detail::spec::SchemaRow& row : detail::spec::versions_of("", name))
        requirement.opsets.insert(row.since);
      limit_types("", name, types, requirement);
    }
  }

  Status read_directive(const std::vector<std::string_view>& fields) {
    if (fields[0] == "!no_ops_specified_means_all_ops_are_required" && fields.size() == 1) {
      all_if_none_ = true;
      return {};
    }
    if (fields[0] != "!globally_allowed_types") return config_mistake("'{}' is no directive", fields[0]);
    if (fields.size() != 2 || fields[1].empty())
      return config_mistake("expected `!globally_allowed_types;type,type`");
    if (allowed_) return config_mistake("the globally allowed types are given twice");
    ElementSet& allowed = allowed_.emplace();
    for (const std::string_view name : split_outside_braces(fields[1], ',')) {
      if (!name.empty()) TYKE_TRY(add_ort_type(name, allowed));
    }
    return check_exclusive();
  }

  Status check_exclusive() const {
    return allowed_ && typed_any_
               ? config_mistake("globally allowed types cannot be combined with an operator's own")
               : Status();
  }

  Status read_operator(std::string_view domain, const std::set<int>& opsets, std::string_view entry) {
    const std::size_t brace = std::min(entry.find('{'), entry.size());
    const std::string_view name = without_blanks(entry.substr(0, brace));
    const auto versions = detail::spec::versions_of(domain, name);
    named_any_ = true;
    if (name.empty()) return config_mistake("types are given without an operator");
    const std::string_view parts = fused_from(domain, name);
    if (!parts.empty()) fused_.emplace_back(parts, nullptr);
    if (!parts.empty() && is_private_layout(domain)) return {};
    if (versions.empty() || !detail::is_implemented(name)) {
      const std::string text = detail::formatted("tyke does not know the operator '{}' of domain '{}'", name,
                                                 domain.empty() ? "ai.onnx" : domain);
      if (skipped_ == nullptr) return Status::with_long_message(Code::unsupported, text);
      skipped_->push_back(text);
      return {};
    }
    if (const int newest = detail::spec::newest_opset(domain); *opsets.rbegin() > newest) {
      return fail(Code::unsupported, "opset {} is newer than {}, the newest that tyke knows",
                  *opsets.rbegin(), newest);
    }
    if (*opsets.rbegin() < versions.front().since)
      return config_mistake("{} exists only since opset {}", name, versions.front().since);
    Requirement& requirement = entry_of(domain, name);
    if (!parts.empty()) fused_.back().second = &requirement;
    requirement.opsets.insert(opsets.lower_bound(versions.front().since), opsets.end());
    if (brace == entry.size()) return {};
    typed_any_ = true;
    const Status status = read_types(name, entry.substr(brace), requirement);
    return status.ok() ? check_exclusive() : detail::within(name, status);
  }

  static Status read_types(std::string_view op, std::string_view text, Requirement& requirement) {
    const auto json = nlohmann::json::parse(text, nullptr, false);
    if (!json.is_object()) return config_mistake("its types are no valid JSON object");
    for (const auto& [key, value] : json.items()) {
      if (key == "custom" && op == "OneHot") {
        TYKE_TRY(read_triples(value, requirement));
      } else if (key == "inputs" || key == "outputs") {
        TYKE_TRY(read_positions(value, key == "inputs" ? requirement.inputs : requirement.outputs));
      } else {
        return config_mistake("'{}' is none of its keys: inputs, outputs, and for OneHot custom", key);
      }
    }
    return {};
  }

  static Status read_type(const nlohmann::json& name, ElementSet& types) {
    return name.is_string() ? add_ort_type(name.get_ref<const std::string&>(), types)
                            : config_mistake("a type must be a string");
  }

  static Status read_positions(const nlohmann::json& positions, std::map<std::size_t, ElementSet>& types) {
    if (!positions.is_object())
      return config_mistake(R"(expected types by position, such as {"0": ["float"]})");
    for (const auto& [key, names] : positions.items()) {
      const std::optional<std::size_t> position = whole_number(without_blanks(key));
      if (!position || !names.is_array())
        return config_mistake("'{}' must be a position, with a list of types", key);
      for (const auto& name : names) TYKE_TRY(read_type(name, types[*position]));
    }
    return {};
  }

  static Status read_triples(const nlohmann::json& triples, Requirement& requirement) {
    const auto is_triple = [](const nlohmann::json& item) { return item.is_array() && item.size() == 3; };
    if (!triples.is_array() || !std::all_of(triples.begin(), triples.end(), is_triple)) {
      return config_mistake("custom must be a list of triples of types");
    }
    for (const auto& triple : triples) {
      for (std::size_t i = 0; i < 3; ++i)
        TYKE_TRY(read_type(triple[i], requirement.inputs[one_hot_inputs[i]]));
    }
    return {};
  }

  static void limit_types(std::string_view domain, std::string_view name, ElementSet allowed,
                          Requirement& requirement) {
    const auto limit = [&](detail::spec::Schema schema, auto formals,
                           std::map<std::size_t, ElementSet>& types) {
      for (std::size_t i = 0; i < formals.size(); ++i) {
        const detail::spec::Variable variable = schema.variable(formals[i].variable);
        if (variable.role() == detail::spec::Role::data)
          types[i] = types[i] | (variable.supported_anywhere() & allowed);
      }
    };
    for (const detail::spec::SchemaRow& row : detail::spec::versions_of(domain, name)) {
      const detail::spec::Schema schema{&row};
      limit(schema, schema.inputs(), requirement.inputs);
      limit(schema, schema.outputs(), requirement.outputs);
    }
  }

  Requirements read_;
  /// The parts of each fused operator, and its entry unless tyke has no such operator.
  std::vector<std::pair<std::string_view, const Requirement*>> fused_;
  std::vector<std::string>* skipped_;
  std::optional<ElementSet> allowed_;
  bool all_if_none_ = false;
  bool named_any_ = false;
  bool typed_any_ = false;
};

std::string_view ort_name_of(ElementType type) { return ort_type_names[static_cast<std::size_t>(type)]; }

nlohmann::json one_hot_triples(std::map<std::size_t, ElementSet> inputs) {
  nlohmann::json triples = nlohmann::json::array();
  for (const ElementType first : inputs[one_hot_inputs[0]]) {
    for (const ElementType second : inputs[one_hot_inputs[1]]) {
      for (const ElementType third : inputs[one_hot_inputs[2]]) {
        triples.push_back({ort_name_of(first), ort_name_of(second), ort_name_of(third)});
      }
    }
  }
  return triples;
}

std::string ort_types_of(std::string_view op, const Requirement& requirement) {
  if (requirement.all_types) return {};
  nlohmann::json json = nlohmann::json::object();
  if (op == "OneHot") {
    json["custom"] = one_hot_triples(requirement.inputs);
    return json["custom"].empty() ? "" : json.dump();
  }
  for (const auto& [key, side] :
       {std::pair("inputs", &requirement.inputs), std::pair("outputs", &requirement.outputs)}) {
    for (const auto& [position, types] : *side) {
      for (const ElementType type : types) json[key][std::to_string(position)].push_back(ort_name_of(type));
    }
  }
  return json.empty() ? "" : json.dump();
}

}  // namespace

Status read_ort_config(std::string_view text, Requirements& requirements, std::vector<std::string>* skipped) {
  const std::string plain = as_plain_text(text);
  OrtConfigReader reader(skipped);
  std::string_view rest = plain;
  for (std::size_t number = 1; !rest.empty(); ++number) {
    const std::string_view line = rest.substr(0, rest.find_first_of("\r\n"));
    rest.remove_prefix(line.size());
    rest.remove_prefix(std::min<std::size_t>(rest.starts_with("\r\n") ? 2 : 1, rest.size()));
    if (const Status status = reader.read_line(line); !status.ok())
      return detail::within(detail::formatted("line {}", number), status);
  }
  for (const auto& [op, added] : reader.finish()) {
    Requirement& sum = requirements[op];
    sum.opsets.insert(added.opsets.begin(), added.opsets.end());
    sum.all_types = sum.all_types || added.all_types;
    for (const auto& [position, types] : added.inputs) sum.inputs[position] = sum.inputs[position] | types;
    for (const auto& [position, types] : added.outputs) sum.outputs[position] = sum.outputs[position] | types;
  }
  return {};
}

std::string write_ort_config(const Requirements& requirements) {
  std::map<std::pair<std::string, int>, std::string> lines;
  for (const auto& [op, requirement] : requirements) {
    for (const int opset : requirement.opsets) {
      std::string& line = lines[{op.first.empty() ? "ai.onnx" : op.first, opset}];
      line += (line.empty() ? "" : ",") + op.second + ort_types_of(op.second, requirement);
    }
  }
  std::string text = "# Written by `tyke select`.\n";
  for (const auto& [key, ops] : lines) text += detail::formatted("{};{};{}\n", key.first, key.second, ops);
  return text;
}

}  // namespace tyke::cli
