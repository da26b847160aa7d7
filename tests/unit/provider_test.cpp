#include <algorithm>
#include <random>
#include <string>

#include "session_support.hpp"

namespace {

using namespace tyke;
using namespace tyke::testing;

/// y = factor * x
struct Scale {
  static constexpr OpId id{"Scale", "test"};
  float factor = 1;

  void attributes(AttributeReader& read) { read("factor", factor); }
  static Status plan(Planner& planner) { return planner.output(0, planner.shape(0)); }

  template <class T>
  void run(Context& /*context*/, In<T> x, Out<T> y) const {
    for (std::size_t i = 0; i < x.size(); ++i) y[i] = static_cast<T>(factor) * x[i];
  }
};

/// A kernel whose output has its input's shape and this value, which shows who ran a node.
KernelFunction filling_with(float value) {
  return [value](Context& context) {
    TYKE_TRY(context.allocate_output(0, context.input(0).shape()));
    std::fill_n(context.output<float>(0).data(), context.output(0).size(), value);
    return Status();
  };
}

KernelFactory factory_of(float value) {
  return [value](AttributeReader&) -> Result<KernelFunction> { return filling_with(value); };
}

Model one_node(std::string_view op, std::string_view domain = {}, ElementType type = ElementType::float32,
               std::vector<Attribute> attributes = {}) {
  Model model = float_model(type);
  model.graph.add_node(op, {"x"}, {"y"}, std::move(attributes), domain);
  return model;
}

TEST_CASE("a custom operator runs on the types that it is registered for") {
  using Kernels = Registry<Use<Scale, float, float16>>;
  const std::vector<Attribute> attributes{{"factor", 3.0F}};
  CHECK(run_floats(
            must(Session::create(one_node("Scale", "test", ElementType::float32, attributes), Kernels())),
            {2}) == std::vector<float>{6});

  const Session narrow =
      must(Session::create(one_node("Scale", "test", ElementType::float16, attributes), Kernels()));
  CHECK(must(narrow.run({*Tensor::from<float16>({1}, {float16(2.0F)})}))[0].tensor().elements<float16>()[0] ==
        float16(6.0F));

  CHECK(Session::create(one_node("Scale", "test", ElementType::float64), Kernels()).status().code() ==
        Code::unsupported);
  CHECK(mentions(
      Session::create(one_node("Scale", "test", ElementType::float32, {{"bias", 1}}), Kernels()).status(),
      "'bias' is not handled"));

  Model mistyped = one_node("Scale", "test");
  mistyped.graph.arg("y").set_type(TypeInfo::tensor(ElementType::int8));
  CHECK(mentions(Session::create(std::move(mistyped), Kernels()).status(),
                 "output 0 is int8, but must be float"));
}

TEST_CASE("a host's newer version of a built-in operator replaces it") {
  KernelRegistry kernels = FewKernels();
  CHECK_FALSE(kernels.add(KernelDefBuilder("Relu").since(1).build(), factory_of(7)).ok());
  REQUIRE(kernels.add(KernelDefBuilder("Relu").since(14).build(), factory_of(7)).ok());
  CHECK(run_floats(must(Session::create(one_node("Relu"), kernels)), {-1}) == std::vector<float>{7});
  Model older = one_node("Relu");
  older.opsets = {{"", 13}};
  CHECK(run_floats(must(Session::create(std::move(older), kernels)), {-1}) == std::vector<float>{0});
}

TEST_CASE("a kernel that gives no output fails the run") {
  KernelRegistry kernels;
  const auto idle = [](AttributeReader&) -> Result<KernelFunction> {
    return KernelFunction([](Context&) { return Status(); });
  };
  REQUIRE(kernels.add(KernelDefBuilder("Idle").domain("test").build(), idle).ok());
  CHECK(mentions(must(Session::create(one_node("Idle", "test"), kernels)).run({floats({1})}).status(),
                 "output 0 is empty"));
}

class ClaimsEachRelu : public Provider {
 public:
  explicit ClaimsEachRelu(float value) : value_(value) {}
  std::string_view name() const override { return "relu"; }
  std::vector<IndexedSubGraph> claim(const Graph& graph) override {
    std::vector<IndexedSubGraph> parts;
    for (const Node* node : graph.nodes()) {
      if (node->is("Relu")) parts.push_back({{node->index()}});
    }
    return parts;
  }
  Result<KernelFunction> compile(const Node& /*node*/) override { return filling_with(value_); }

 private:
  float value_;
};

struct OnlyRegistered : Provider {
  std::string_view name() const override { return "registered"; }
};

TEST_CASE("providers take nodes in order of priority, and the CPU the rest") {
  Model model = float_model();
  model.graph.add_node("Relu", {"x"}, {"t"});
  model.graph.add_node("Add", {"t", "x"}, {"y"});
  KernelRegistry kernels = FewKernels();
  REQUIRE(kernels.add(KernelDefBuilder("Relu").provider("registered").build(), factory_of(30)).ok());
  const auto result = [&](std::vector<std::shared_ptr<Provider>> providers) {
    return run_floats(must(Session::create(model, kernels, {.providers = std::move(providers)})), {1})
        .front();
  };
  const auto ten = std::make_shared<ClaimsEachRelu>(10);
  const auto twenty = std::make_shared<ClaimsEachRelu>(20);
  CHECK(result({}) == 2);
  CHECK(result({ten, twenty}) == 11);
  CHECK(result({twenty, ten}) == 21);
  CHECK(result({std::make_shared<OnlyRegistered>(), ten}) == 31);
}

/// Fuses random runs of nodes, and computes each with a session of its own.
class RandomFuser : public Provider {
 public:
  explicit RandomFuser(unsigned seed) : random_(seed) {}
  std::size_t compiled = 0;

  std::string_view name() const override { return "random"; }

  std::vector<IndexedSubGraph> claim(const Graph& graph) override {
    const std::vector<Node*> nodes = graph.nodes();
    std::vector<IndexedSubGraph> parts;
    for (std::size_t first = random_() % 2, count = 0; first < nodes.size(); first += count + random_() % 2) {
      count = std::min<std::size_t>(1 + random_() % 5, nodes.size() - first);
      parts.push_back(part_of(std::span(nodes).subspan(first, count)));
    }
    return parts;
  }

  Result<KernelFunction> compile(const Node& node) override {
    ++compiled;
    Model model;
    model.import_opset("", 21);
    model.graph = *node.body;
    TYKE_ASSIGN(const Session inner, Session::create(std::move(model), FewKernels(), {.threads = 1}));
    return KernelFunction([inner](Context& context) {
      TYKE_ASSIGN(ValueHost* const host, context.values());
      std::vector<Value> inputs;
      for (std::size_t i = 0; i < context.input_count(); ++i) inputs.push_back(host->input(i));
      TYKE_ASSIGN(const std::vector<Value> outputs, inner.run(inputs));
      for (std::size_t i = 0; i < outputs.size(); ++i) TYKE_TRY(host->set_output(i, outputs[i]));
      return Status();
    });
  }

 private:
  static IndexedSubGraph part_of(std::span<Node* const> nodes) {
    const auto inside = [&](const Node* node) { return std::ranges::find(nodes, node) != nodes.end(); };
    IndexedSubGraph part;
    MetaDef& definition = part.meta_def.emplace(MetaDef{.name = "Part", .domain = "test"});
    for (const Node* node : nodes) {
      part.nodes.push_back(node->index());
      for (const NodeArg* input : node->inputs()) {
        if (!inside(input->producer()) && std::ranges::count(definition.inputs, input->name()) == 0)
          definition.inputs.push_back(input->name());
      }
      const NodeArg& output = *node->output();
      const auto outside = [&](const NodeArg::Use& use) { return !inside(use.node); };
      if (output.is_graph_output() || std::ranges::any_of(output.consumers(), outside))
        definition.outputs.push_back(output.name());
    }
    return part;
  }

  std::mt19937 random_;
};

Model random_model(unsigned seed) {
  std::mt19937 random(seed);
  Model model = float_model();
  std::vector<std::string> names{"x"};
  constexpr std::size_t node_count = 24;
  for (std::size_t i = 1; i <= node_count; ++i) {
    const std::string other = names[random() % names.size()];
    const std::string output = i == node_count ? "y" : "v" + std::to_string(i);
    if (random() % 4 == 0) {
      model.graph.add_node("Relu", {names.back()}, {output});
    } else {
      model.graph.add_node(random() % 3 == 0 ? "Sub" : "Add", {names.back(), other}, {output});
    }
    names.push_back(output);
  }
  return model;
}

TEST_CASE("random parts fused through a provider leave results unchanged") {
  for (unsigned seed = 0; seed < 40; ++seed) {
    CAPTURE(seed);
    const auto fuser = std::make_shared<RandomFuser>(seed);
    const Session plain = must(Session::create(random_model(seed), FewKernels(), {.threads = 1}));
    const Session fused =
        must(Session::create(random_model(seed), FewKernels(), {.threads = 1, .providers = {fuser}}));
    CHECK(fuser->compiled >= 3);
    CHECK(run_floats(fused, {-2, 0.5, 3}) == run_floats(plain, {-2, 0.5, 3}));
  }
}

}  // namespace
