#include <doctest/doctest.h>

#include <cstddef>
#include <initializer_list>
#include <optional>
#include <string>
#include <vector>

#include "tyke/graph/resolve.hpp"
#include "tyke/graph/rewrite/fusion.hpp"

namespace {

using namespace tyke;
using detail::Any;
using detail::AnyNumber;
using detail::Match;
using detail::Pattern;

struct Line {
  const char* result;
  const char* op;
  const char* first;
  const char* second = nullptr;
};

/// A graph of the inputs a and b and some numbers. Its last line's result is an output.
class Expression {
 public:
  Expression(std::initializer_list<Line> lines, const char* other_output = nullptr) {
    model_.import_opset("", 21);
    Graph& graph = model_.graph;
    for (const char* name : {"a", "b"})
      graph.add_input(name, TypeInfo::tensor(ElementType::float32, SymbolicShape{3}));
    for (const auto& [name, value] : {std::pair{"1", 1.0F}, {"2", 2.0F}, {"0.5", 0.5F}, {"-0.5", -0.5F}})
      graph.add_initializer(name, *Tensor::from<float>({}, {value}));
    graph.add_initializer("[[2]]", *Tensor::from<float>({1, 1}, {2}));
    for (const Line& line : lines) {
      if (line.second != nullptr) graph.add_node(line.op, {line.first, line.second}, {line.result});
      if (line.second == nullptr) graph.add_node(line.op, {line.first}, {line.result});
    }
    graph.add_output(lines.end()[-1].result);
    if (other_output != nullptr) graph.add_output(other_output);
    REQUIRE(resolve(model_).ok());
  }

  /// The names of the values that `parts` stand for in the first match, or "none".
  std::string find(const Pattern& pattern, const std::vector<Pattern>& parts) {
    std::string names = "none";
    visit(pattern, [&](const Match& match) {
      names.clear();
      for (const Pattern& part : parts) names += match[part] != nullptr ? match[part]->name() : "_";
      return true;
    });
    return names;
  }

  void visit(const Pattern& pattern, Match::Accept accept) {
    const PassContext context;
    detail::ShapeFacts facts(model_.graph);
    std::size_t growth = 0;
    detail::Rewriter rewriter{model_, model_.graph, context, facts, growth};
    for (Node* node : model_.graph.nodes()) detail::ShapeRules(facts, *node).apply();
    for (Node* node : model_.graph.nodes()) {
      if (Match::find(rewriter, pattern, *node, accept)) return;
    }
  }

 private:
  Model model_;
};

TEST_CASE("a pattern commutes only what commutes") {
  const Any x;
  const Any y;
  const Pattern negated = result_of(OpName::Neg, {x});
  CHECK(Expression({{"n", "Neg", "a"}, {"r", "Add", "b", "n"}}).find(negated + y, {x, y}) == "ab");
  CHECK(Expression({{"n", "Neg", "a"}, {"r", "Sub", "b", "n"}}).find(negated - y, {x, y}) == "none");
}

TEST_CASE("a pattern that stands twice matches one value") {
  const Any x;
  CHECK(Expression({{"r", "Mul", "a", "a"}}).find(square(x), {x}) == "a");
  CHECK(Expression({{"r", "Pow", "a", "2"}}).find(square(x), {x}) == "a");
  CHECK(Expression({{"r", "Mul", "a", "b"}}).find(square(x), {x}) == "none");
}

TEST_CASE("a quotient has several spellings") {
  const Any x;
  const Any y;
  const Pattern pattern = x / square_root(y);
  CHECK(Expression({{"s", "Sqrt", "b"}, {"r", "Div", "a", "s"}}).find(pattern, {x, y}) == "ab");
  CHECK(Expression({{"s", "Pow", "b", "-0.5"}, {"r", "Mul", "s", "a"}}).find(pattern, {x, y}) == "ab");
  CHECK(Expression({{"s", "Pow", "b", "0.5"}, {"i", "Reciprocal", "s"}, {"r", "Mul", "a", "i"}})
            .find(pattern, {x, y}) == "ab");
  CHECK(Expression({{"s", "Sqrt", "b"}, {"r", "Div", "s", "a"}}).find(pattern, {x, y}) == "none");
}

TEST_CASE("a factor may be a divisor, but adds no axes") {
  const Any x;
  const AnyNumber factor;
  std::optional<double> found;
  Expression({{"r", "Div", "a", "2"}}).visit(x * factor, [&](const Match& match) {
    found = match.number(factor);
    return true;
  });
  CHECK(found == 0.5);
  CHECK(Expression({{"r", "Mul", "a", "[[2]]"}}).find(x * factor, {x}) == "none");
}

TEST_CASE("another reader of an inner value ends a match, unless that is shared") {
  const Any x;
  const Pattern negated = result_of(OpName::Neg, {x});
  Expression read_twice({{"n", "Neg", "a"}, {"r", "Add", "n", "1"}}, "n");
  CHECK(read_twice.find(negated + 1, {x}) == "none");
  CHECK(read_twice.find(shared(negated) + 1, {x}) == "a");
}

TEST_CASE("from an anchor the longest match comes first, and a refusal brings the next") {
  const Any term;
  const Pattern negated = anchor(result_of(OpName::Neg));
  const Pattern sum = negated + term;
  const Pattern rectified = result_of(OpName::Relu, {sum});
  std::string ends;
  Expression({{"n", "Neg", "a"}, {"s", "Add", "n", "b"}, {"r", "Relu", "s"}})
      .visit(detail::either({sum, rectified}), [&](const Match& match) {
        ends += match.result()->name();
        return false;
      });
  CHECK(ends == "rs");
}

}  // namespace
