#include <algorithm>
#include <functional>
#include <map>
#include <nlohmann/json.hpp>
#include <optional>

#include "analysis/arithmetic.hpp"
#include "io/files.hpp"
#include "io/shape_pins.hpp"
#include "print.hpp"
#include "sessions.hpp"
#include "tyke/registry/builtin.hpp"

namespace tyke::cli {

namespace {

/// What `info` shows, apart from what the model states itself.
struct Survey {
  struct Weights {
    std::size_t tensors = 0;
    std::size_t elements = 0;
    std::size_t bytes = 0;
  };

  std::vector<NodeArg> inputs;
  std::vector<NodeArg> outputs;
  std::map<std::string, std::size_t> operators;
  std::map<std::string, Weights> weights;
  std::optional<Arithmetic> arithmetic;
  Status runs;

  explicit Survey(Model& model) {
    for (const NodeArg* input : model.graph.inputs()) {
      if (input->initializer() == nullptr) inputs.emplace_back(input->name(), input->type());
    }
    for (const NodeArg* output : model.graph.outputs()) outputs.emplace_back(output->name(), output->type());
    count(model.graph);
    for (Function& function : model.functions) count(function.body);
  }

 private:
  void count(Graph& root) {
    for (const Graph* graph : graphs_in(root)) {
      for (const NodeArg* value : graph->initializers()) count(value->initializer()->tensor);
      for (const Node* node : graph->nodes()) {
        ++operators[node->domain.empty() ? node->op_type : node->domain + "." + node->op_type];
        for (const Attribute& attribute : node->attributes) {
          for (const StoredTensor& stored : attribute.tensors) count(stored.tensor);
        }
      }
    }
  }

  void count(const Tensor& tensor) {
    Weights& sum = weights[std::string(name_of(tensor.type()))];
    sum = {sum.tensors + 1, sum.elements + tensor.size(), sum.bytes + tensor.byte_size()};
  }
};

std::string domain_text(const Opset& opset) { return opset.domain.empty() ? "ai.onnx" : opset.domain; }

/// Such as "12.3 M".
std::string with_prefix(double number) {
  std::size_t thousands = 0;
  for (; number >= 999.5 && thousands < 5; ++thousands) number /= 1000;
  return rounded(number) + " " + (thousands == 0 ? "" : std::string(1, " kMGTP"[thousands]));
}

/// A long text is cut at a whole character.
std::string shortened(const std::string& text) {
  std::size_t end = std::min<std::size_t>(text.size(), 100);
  while (end > 0 && end < text.size() && (static_cast<unsigned char>(text[end]) & 0xC0U) == 0x80) --end;
  return printable(text.substr(0, end)) +
         (end < text.size() ? detail::formatted("... ({} bytes; --json has all)", text.size()) : "");
}

void show_survey(const Model& model, const Survey& survey) {
  for (const auto& [side, values] :
       {std::pair("inputs", &survey.inputs), std::pair("outputs", &survey.outputs)}) {
    print("{}", side);
    for (const NodeArg& value : *values)
      print("  {}: {}", printable(value.name()), printable(to_string(value.type())));
  }
  std::vector<std::string> opsets;
  for (const Opset& opset : model.opsets)
    opsets.push_back(detail::formatted("{} {}", printable(domain_text(opset)), opset.version));
  print("opsets: {} (IR version {})", joined(opsets), model.ir_version);
  if (!model.producer_name.empty())
    print("producer: {}", shortened(model.producer_name + " " + model.producer_version));
  if (!model.annotations.doc_string.empty())
    print("description: {}", shortened(model.annotations.doc_string));
  if (!model.annotations.metadata.empty()) print("metadata");
  for (const auto& [key, value] : model.annotations.metadata)
    print("  {}: {}", shortened(key), shortened(value));
  print("operators");
  std::vector<std::pair<std::string, std::size_t>> operators(survey.operators.begin(),
                                                             survey.operators.end());
  std::ranges::stable_sort(operators, std::greater(), &std::pair<std::string, std::size_t>::second);
  for (const auto& [op, nodes] : operators) print("{}  {}", padded(std::to_string(nodes), -7), printable(op));
  if (!survey.weights.empty()) print("weights");
  for (const auto& [type, sum] : survey.weights)
    print("  {}: {} elements in {} tensors, {}B", type, sum.elements, sum.tensors,
          with_prefix(static_cast<double>(sum.bytes)));
  if (survey.arithmetic) {
    const auto [work, uncounted] = *survey.arithmetic;
    const auto is_open = [](const NodeArg& input) {
      return input.shape() == nullptr || !std::ranges::all_of(*input.shape(), &Dimension::is_number);
    };
    if (uncounted != 0 && std::ranges::any_of(survey.inputs, is_open)) {
      print("arithmetic: it depends on the open extents, which --shape sets");
    } else {
      print("arithmetic: {} multiply-adds{}", trimmed(with_prefix(work)),
            uncounted == 0 ? "" : detail::formatted(", and {} nodes that are not counted", uncounted));
    }
  }
  print("this build {}",
        survey.runs.ok()
            ? "runs it"
            : detail::formatted("cannot run it: {}: {}", name_of(survey.runs.code()), survey.runs.message()));
}

/// Text that is not valid UTF-8 is mended, and the rest is kept exactly.
std::string exact_json_string(const std::string& text) {
  return nlohmann::json(text).dump(-1, ' ', true, nlohmann::json::error_handler_t::replace);
}

std::string values_json(const std::vector<NodeArg>& values) {
  std::vector<std::string> items;
  for (const NodeArg& value : values) {
    std::vector<std::string> axes;
    for (const Dimension& axis : value.type().shape.value_or(SymbolicShape()))
      axes.push_back(axis.is_number()   ? std::to_string(axis.extent())
                     : axis.is_symbol() ? exact_json_string(axis.symbol)
                                        : "null");
    TypeInfo type = value.type();
    type.shape.reset();
    items.push_back(detail::formatted(R"({"name": {}, "type": "{}", "shape": {}})",
                                      exact_json_string(value.name()), to_string(type),
                                      value.shape() != nullptr ? "[" + joined(axes) + "]" : "null"));
  }
  return "[" + joined(items) + "]";
}

template <class Items, class Member>
std::string object_json(const Items& items, Member member) {
  std::vector<std::string> members;
  for (const auto& item : items) {
    const auto [key, value] = member(item);
    members.push_back(exact_json_string(key) + ": " + value);
  }
  return "{" + joined(members) + "}";
}

std::string survey_json(const Model& model, const Survey& survey) {
  const bool is_counted = survey.arithmetic.has_value();
  const std::pair<std::string, std::string> members[] = {
      {"inputs", values_json(survey.inputs)},
      {"outputs", values_json(survey.outputs)},
      {"ir_version", std::to_string(model.ir_version)},
      {"opsets", object_json(model.opsets,
                             [](const Opset& each) {
                               return std::pair(domain_text(each), std::to_string(each.version));
                             })},
      {"producer", exact_json_string(model.producer_name)},
      {"producer_version", exact_json_string(model.producer_version)},
      {"description", exact_json_string(model.annotations.doc_string)},
      {"metadata",
       object_json(model.annotations.metadata,
                   [](const auto& each) { return std::pair(each.key, exact_json_string(each.value)); })},
      {"operators",
       object_json(survey.operators,
                   [](const auto& each) { return std::pair(each.first, std::to_string(each.second)); })},
      {"weights", object_json(survey.weights,
                              [](const auto& each) {
                                const auto& [type, sum] = each;
                                return std::pair(
                                    type, detail::formatted(R"({"tensors": {}, "elements": {}, "bytes": {}})",
                                                            sum.tensors, sum.elements, sum.bytes));
                              })},
      {"multiply_adds", is_counted ? fixed(survey.arithmetic->multiply_adds, 0) : "null"},
      {"uncounted_nodes", is_counted ? std::to_string(survey.arithmetic->uncounted_nodes) : "null"},
      {"runs", survey.runs.ok() ? "true" : "false"},
      {"problem", survey.runs.ok() ? "null" : exact_json_string(std::string(survey.runs.message()))}};
  return object_json(members, std::identity());
}

class Info : public Command {
 public:
  void declare(Flags& flags) override {
    flags.add("MODEL", "", model_, "An .onnx file");
    flags.add("--shape", "NAME=DIMS", shapes_, shape_flag_help);
    flags.add("--json", json_, "Print JSON");
    flags.footer(
        "It reads no large weight, and exits with 0 even if this build cannot run the model.\n\nExample:\n  "
        "tyke info model.onnx --shape batch=1");
  }

  Result<int> run() override {
    TYKE_ASSIGN(Model model, skim_model(model_));
    const Status runs = can_run(model);
    ShapePins pins(model.graph);
    TYKE_TRY(pins.add_all(shapes_));
    pins.apply_symbols();
    Survey survey(model);
    survey.runs = runs;
    survey.arithmetic = arithmetic_of(model);
    if (json_) {
      print("{}", survey_json(model, survey));
    } else {
      show_survey(model, survey);
    }
    return 0;
  }

 private:
  /// A trimmed build may lack operators that the passes would remove, so only then is a whole session made.
  Status can_run(const Model& model) const {
    const SessionOptions options{.threads = 1, .passes = PassSet::none()};
    const Status status = detail::Engine(model, options)
                              .load(builtin_kernels(), pass_context(builtin_kernels(), options), false);
    return status.code() == Code::not_built ? SessionFlags().open(model_).status() : status;
  }

  /// Shapes may follow from small constants, so those are folded.
  static std::optional<Arithmetic> arithmetic_of(Model model) {
    PassContext context = pass_context(builtin_kernels());
    context.passes = {Pass::inline_functions, Pass::fold_constants, Pass::fold_shapes};
    context.evaluate = [evaluate = context.evaluate](const Node& node,
                                                     std::size_t) -> Result<std::vector<Tensor>> {
      constexpr std::size_t small_bytes = 16 << 10;
      const auto is_large = [](const NodeArg* x) {
        return x->constant() != nullptr && x->constant()->byte_size() > small_bytes;
      };
      if (std::ranges::any_of(node.inputs(), is_large)) return fail(Code::run_failed, "it reads a weight");
      return evaluate(node, small_bytes);
    };
    return optimize(model, context).ok() ? std::optional(count_arithmetic(model)) : std::nullopt;
  }

  std::string model_;
  std::vector<std::string> shapes_;
  bool json_ = false;
};

const CommandEntry info_command(5, "info",
                                "Show a model's inputs, outputs, operators, weights and arithmetic",
                                std::make_unique<Info>());

}  // namespace

}  // namespace tyke::cli
