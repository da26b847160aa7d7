// Runs one model for each request on standard input. tests/python/harness/server.py describes the protocol.

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <future>
#include <map>
#include <optional>
#include <sstream>
#include <string>
#include <vector>

#include "shape_report.hpp"
#include "tyke/io/load_model.hpp"
#include "tyke/io/save_model.hpp"
#include "tyke/io/value_proto.hpp"
#include "tyke/registry/builtin.hpp"
#include "tyke/runtime/session.hpp"

#if defined(_WIN32)
#include <fcntl.h>
#include <io.h>
#endif

namespace {

using namespace tyke;

struct Request {
  std::string options;
  std::string model;
  std::vector<std::string> inputs;
};

struct Output {
  std::uint32_t kind;
  std::string bytes;
};

void read_exactly(void* target, std::size_t bytes) {
  if (std::fread(target, 1, bytes, stdin) != bytes)
    std::exit(0);  // NOLINT(concurrency-mt-unsafe): the client left
}

std::uint32_t read_number() {
  std::uint32_t number = 0;
  read_exactly(&number, sizeof number);
  return number;
}

std::string read_blob() {
  std::string blob(read_number(), '\0');
  read_exactly(blob.data(), blob.size());
  return blob;
}

void write_number(std::size_t value) {
  const auto number = static_cast<std::uint32_t>(value);
  std::fwrite(&number, sizeof number, 1, stdout);
}

void write_blob(std::string_view blob) {
  write_number(blob.size());
  if (!blob.empty()) std::fwrite(blob.data(), 1, blob.size(), stdout);
}

struct Options {
  SessionOptions session{.threads = 1};
  std::size_t callers = 1;  ///< Threads that run the session at once. The reply has the outputs of each.
  bool discard = false;     ///< The reply has no outputs.
  bool shapes = false;      ///< Nothing runs. The reply is one string, with what the shape rules claim.
  bool resave = false;      ///< Nothing runs. The reply is one string, with the model as it is saved.
  bool program = false;     ///< The reply ends with one more output: the text of the graph as it runs.
  std::optional<KernelRegistry> kernels{};
};

/// The built-in kernels as a build of this selection would have them. `list` reads "Add:float:int8,Not".
KernelRegistry selected_kernels(const std::string& list) {
  std::map<std::string, ElementSet> selected;
  std::istringstream uses(list);
  for (std::string use; std::getline(uses, use, ',');) {
    std::istringstream words(use);
    std::string word;
    std::getline(words, word, ':');
    ElementSet& types = selected[word];
    while (std::getline(words, word, ':')) types = types | ElementSet{element_type_from_name(word)};
  }
  std::vector<detail::KernelEntry> entries;
  for (const auto& row : detail::spec::operators) {
    const detail::spec::Schema schema{&detail::spec::schemas[row.schemas.first]};
    const auto types = selected.find(detail::spelling_of(schema.domain(), schema.name()));
    if (types == selected.end()) continue;
    for (const detail::KernelEntry& entry : builtin_kernels().candidates(schema.domain(), schema.name())) {
      const KernelDef& def = entry.def;
      KernelDefBuilder narrow(def.name());
      narrow.domain(def.domain()).versions(def.since(), def.until()).deterministic(def.deterministic());
      narrow.data_types(def.data_types() & types->second);
      entries.emplace_back(entry).def = narrow.build();
    }
  }
  return {entries, {}};
}

/// $TYKE_ISA picks one instruction set of a build that dispatches.
Result<const KernelRegistry*> kernels_under_test() {
#if defined(TYKE_DETAIL_PRECOMPILED_LOADING)
  if (const char* const isa = std::getenv("TYKE_ISA"))
    return builtin_kernels_for(isa);  // NOLINT(concurrency-mt-unsafe)
#endif
  return &builtin_kernels();
}

Result<Options> parse_options(const std::string& words) {
  Options options;
  std::istringstream stream(words);
  for (std::string word; stream >> word;) {
    const std::string name = word.substr(0, word.find('='));
    const std::string value = word.substr(std::min(name.size() + 1, word.size()));
    if (name == "passes") {
      TYKE_ASSIGN(options.session.passes, PassSet::parse(value));
    } else if (name == "strict") {
      options.session.strict = true;
    } else if (name == "allow_newer_opset") {
      options.session.allow_newer_opset = true;
    } else if (name == "keep_denormals") {
      options.session.flush_denormals = false;
    } else if (name == "threads") {
      options.session.threads = std::stoul(value);
    } else if (name == "memory") {
      options.session.limits.memory = std::stoull(value);
    } else if (name == "time") {
      options.session.limits.time = std::chrono::milliseconds(std::stoll(value));
    } else if (name == "trips") {
      options.session.limits.trips = std::stoull(value);
    } else if (name == "callers") {
      options.callers = std::stoul(value);
    } else if (name == "kernels") {
      options.kernels = selected_kernels(value);
    } else if (name == "program") {
      options.program = true;
    } else if (name == "discard") {
      options.discard = true;
    } else if (name == "resave") {
      options.resave = true;
    } else if (name == "shapes") {
      options.shapes = true;
    } else {
      return fail(Code::bad_argument, "unknown option '{}'", word);
    }
  }
  return options;
}

std::uint32_t kind_of(ValueType type) {
  using enum Container;
  if (type.container == tensor) return 0;
  if (type.container == optional_tensor || type.container == optional_sequence) return 2;
  return type.container == int64_map || type.container == string_map ? 3 : 1;
}

Result<std::vector<Output>> text_reply(const Result<std::string>& content) {
  TYKE_TRY(content.status());
  TYKE_ASSIGN(Tensor text, Tensor::allocate(ElementType::string, {}));
  text.elements<std::string>()[0] = *content;
  TYKE_ASSIGN(std::string bytes, serialize_value(text));
  return std::vector<Output>{{0, std::move(bytes)}};
}

/// A line for each node, with its operator, the types of its inputs and the names of its attributes.
std::string program_text(const Graph& graph) {
  std::string text;
  for (const Node* node : graph.nodes()) {
    text += detail::spelling_of(node->domain, node->op_type);
    for (const NodeArg* input : node->inputs())
      text += input->exists() ? detail::formatted(" {}", input->value_type()) : " -";
    for (const Attribute& attribute : node->attributes) text += " " + attribute.name;
    text += '\n';
    for (const Graph* subgraph : node->subgraphs()) text += program_text(*subgraph);
  }
  return text;
}

Result<std::vector<Output>> answer(const Request& request) {
  TYKE_ASSIGN(const Options options, parse_options(request.options));
  TYKE_ASSIGN(Model model, parse_model(request.model));
  if (options.shapes) return text_reply(shape_report::report(model));
  if (options.resave) return text_reply(serialize_model(model));
  TYKE_ASSIGN(const KernelRegistry* const all_kernels, kernels_under_test());
  const KernelRegistry& kernels = options.kernels ? *options.kernels : *all_kernels;
  TYKE_ASSIGN(const Session session, Session::create(std::move(model), kernels, options.session));
  std::vector<Value> inputs;
  for (const std::string& bytes : request.inputs) {
    const bool declared = inputs.size() < session.inputs().size();
    TYKE_ASSIGN(const Value input,
                parse_value(bytes, declared ? session.inputs()[inputs.size()]->value_type() : ValueType()));
    inputs.push_back(input);
  }
  std::vector<std::future<Result<std::vector<Value>>>> runs(options.callers);
  const auto policy = options.callers == 1 ? std::launch::deferred : std::launch::async;
  for (auto& run : runs) run = std::async(policy, [&] { return session.run(inputs); });
  std::vector<Output> outputs;
  for (auto& run : runs) {
    TYKE_ASSIGN(const std::vector<Value> results, run.get());
    for (std::size_t i = 0; !options.discard && i < results.size(); ++i) {
      const ValueType type = session.outputs()[i]->value_type();
      TYKE_ASSIGN(std::string bytes, serialize_value(results[i], type));
      outputs.push_back({kind_of(type), std::move(bytes)});
    }
  }
  if (options.program) {
    TYKE_ASSIGN(const std::vector<Output> text, text_reply(program_text(session.graph())));
    outputs.push_back(text.front());
  }
  return outputs;
}

}  // namespace

int main() {
#if defined(_WIN32)
  _setmode(0, _O_BINARY);
  _setmode(1, _O_BINARY);
#endif
  while (true) {
    Request request{read_blob(), read_blob(), {}};
    request.inputs.resize(read_number());
    for (std::string& input : request.inputs) input = read_blob();
    const Result<std::vector<Output>> outputs = answer(request);
    write_number(static_cast<std::size_t>(outputs.status().code()));
    write_blob(outputs.status().message());
    write_number(outputs.ok() ? outputs->size() : 0);
    for (std::size_t i = 0; outputs.ok() && i < outputs->size(); ++i) {
      write_number((*outputs)[i].kind);
      write_blob((*outputs)[i].bytes);
    }
    std::fflush(stdout);
  }
}
