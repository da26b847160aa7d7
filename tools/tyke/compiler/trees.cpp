// Tree ensembles on float features, as tables. The operators' own code reads their attributes.

#include <algorithm>
#include <cmath>

#include "cpp_text.hpp"
#include "loops.hpp"
#include "tracer.hpp"
#include "tyke/compute/fixed/trees.hpp"
#include "tyke/graph/attribute_views.hpp"
#include "tyke/ops/ml/tree_ensemble.hpp"
#include "tyke/ops/ml/tree_ensemble_classifier.hpp"
#include "tyke/ops/ml/tree_ensemble_regressor.hpp"

namespace tyke::cli::compiler {
namespace {

using detail::Forest;
using detail::fixed::Trees;
using ops::PostTransform;

struct TreeTables {
  std::vector<std::uint32_t> roots;
  std::vector<Trees::Branch> branches;
  std::vector<Trees::Vote> votes;

  explicit TreeTables(const Forest& forest) : branches(forest.branches.size()) {
    std::vector<std::uint32_t> leaves;
    for (std::size_t leaf = 0; leaf + 1 < forest.first_votes.size(); ++leaf) {
      leaves.push_back(Trees::leaf + static_cast<std::uint32_t>(votes.size()));
      for (std::size_t i = forest.first_votes[leaf]; i < forest.first_votes[leaf + 1]; ++i)
        votes.push_back({static_cast<std::uint32_t>(2 * forest.votes[i].target + 1),
                         static_cast<float>(forest.votes[i].weight)});
      if (leaves.back() == Trees::leaf + votes.size()) votes.push_back({1, 0});
      --votes.back().target;
    }
    const auto link = [&](std::uint32_t to) {
      return to < Forest::leaf_link ? to : leaves[to - Forest::leaf_link];
    };
    for (const std::uint32_t root : forest.roots) roots.push_back(link(root));
    for (std::size_t i = 0; i < forest.branches.size(); ++i) {
      const Forest::Branch& given = forest.branches[i];
      const auto test = [&](double split) {
        return on_floats(given, split, link(given.links[0]), link(given.links[1]));
      };
      if (!given.tests_membership) {
        branches[i] = test(given.split);
        continue;
      }
      // A set is a chain of tests for equality.
      std::size_t at = i;
      const double* member = &forest.members[static_cast<std::size_t>(given.split)];
      for (branches[at] = test(*member); !std::isnan(*member) && !std::isnan(member[1]);) {
        branches[at].links[0] = static_cast<std::uint32_t>(branches.size());
        at = branches.size();
        branches.push_back(test(*++member));
      }
    }
  }

  /// A split that is no float becomes the float below it, which then counts as less.
  static Trees::Branch on_floats(const Forest::Branch& given, double split, std::uint32_t if_false,
                                 std::uint32_t if_true) {
    constexpr std::uint32_t less = 1, equal = 2, missing = 8;  // NOLINT(readability-isolate-declaration)
    auto rounded = static_cast<float>(split);
    std::uint32_t outcomes = given.true_for;
    if (std::isnan(split)) {
      rounded = 0;
      outcomes &= missing;
    } else if (double{rounded} != split) {
      if (double{rounded} > split) rounded = std::nextafter(rounded, -INFINITY);
      outcomes = (outcomes & ~equal) | (outcomes & less) * equal;
    }
    return {rounded, given.feature * 16 + outcomes, {if_false, if_true}};
  }
};

bool can_be_tables(const Forest& forest, PostTransform transform) {
  constexpr std::size_t most_features = 1 << 28;
  const bool takes_extremes =
      forest.aggregate == ops::TreeAggregate::min || forest.aggregate == ops::TreeAggregate::max;
  const bool has_silent_leaf = std::ranges::adjacent_find(forest.first_votes) != forest.first_votes.end();
  return transform <= PostTransform::logistic && forest.features_needed <= most_features &&
         !(takes_extremes && has_silent_leaf);
}

/// The combined votes, plus the base values.
Operand emit_scores(Tracer& tracer, const Node& node, const Forest& forest, const detail::Column& base,
                    const NodeArg* output) {
  const TreeTables tables(forest);
  const auto table = [&](const char* type, const auto& items) {
    const std::string bytes = PlanBuilder::bytes_of(items);
    return formatted("reinterpret_cast<const {}*>({})", type,
                     tracer.use(tracer.constant(ElementType::uint32, {std::ssize(bytes) / 4}, bytes)));
  };
  const Operand x = tracer.operand(node.input(0));
  const Operand y = output != nullptr
                        ? tracer.define(output)
                        : tracer.temporary(ElementType::float32,
                                           {static_cast<std::int64_t>(x.shape.count(0, x.shape.rank() - 1)),
                                            static_cast<std::int64_t>(forest.targets)});
  const std::string roots = table("std::uint32_t", tables.roots);
  const std::string branches = table("v2::Trees::Branch", tables.branches);
  const std::string trees = braced("v2::Trees", x.shape.back(), forest.targets, tables.roots.size(), roots,
                                   branches, table("v2::Trees::Vote", tables.votes));
  using enum ops::TreeAggregate;
  tracer.emit(formatted("{}.score<v2::Trees::Aggregate::{}>({}, {}, {});", trees,
                        forest.aggregate == min   ? "min"
                        : forest.aggregate == max ? "max"
                                                  : "sum",
                        y.shape[0], tracer.use(x), tracer.use(y)));
  const std::size_t divisor = forest.aggregate == average ? std::max<std::size_t>(tables.roots.size(), 1) : 1;
  std::vector<float> shifts(forest.targets);
  for (std::size_t i = 0; i < base.size(); ++i) shifts[i] = static_cast<float>(base.number(i));
  if (divisor != 1 || base.size() != 0)
    emit_map(tracer, y, formatted("return x0 / {} + x1;", float_literal(static_cast<float>(divisor))),
             {y, tracer.constant(shifts)});
  return y;
}

void emit_transform(Tracer& tracer, const Operand& y, PostTransform transform) {
  if (transform == PostTransform::logistic) emit_map(tracer, y, "return v2::sigmoid(x0);", {y});
  if (transform == PostTransform::softmax)
    tracer.emit(formatted("v2::softmax<{}, false>({}, {});", spell_lines(y.shape, 1, 2), tracer.use(y),
                          tracer.use(y)));
}

bool emit_regressor(Tracer& tracer, const Node& node, const Forest& forest, const detail::Column& base,
                    PostTransform transform) {
  if (!can_be_tables(forest, transform)) return false;
  emit_transform(tracer, emit_scores(tracer, node, forest, base, node.output()), transform);
  return true;
}

bool emit_classifier(Tracer& tracer, const Node& node, const ops::ai_onnx_ml_TreeEnsembleClassifier& op) {
  ops::ai_onnx_ml_TreeEnsembleClassifier::State state;
  const TensorView outputs[] = {{ElementType::int64}, {ElementType::float32}};
  const detail::Preparation preparation{{}, outputs, node.since_version()};
  Preparer preparer(preparation);
  if (!op.prepare(preparer, state).ok() || !can_be_tables(state.forest, op.post_transform)) return false;
  const Operand y = emit_scores(tracer, node, state.forest, state.base, node.output(1));
  const Shape rows{y.shape[0]};
  if (state.shares_score) {
    const Strided first{y, {2}};
    emit_map(tracer, rows, {y.part(1, rows), {2}}, "return x0;", {first});
    emit_map(tracer, rows, first, state.is_probability ? "return V(1) - x0;" : "return v2::negate(x0);",
             {first});
  }
  if (node.output() != nullptr) {
    const Operand best = tracer.temporary(ElementType::int64, rows);
    tracer.emit(
        formatted("v2::arg_max<{}>({}, {});", spell_lines(y.shape, 1, 2), tracer.use(y), tracer.use(best)));
    const Operand labels =
        tracer.constant(std::vector(op.classlabels_int64s.begin(), op.classlabels_int64s.end()));
    tracer.emit(formatted("v2::gather<{}>({}, {}, {}, {});", spell_lines(labels.shape, 0, 1),
                          tracer.use(tracer.define(node.output())), tracer.use(labels), tracer.use(best),
                          rows[0]));
  }
  emit_transform(tracer, y, op.post_transform);
  return true;
}

}  // namespace

bool translate_trees(Tracer& tracer, const Node& node) {
  if (node.domain != "ai.onnx.ml" || tracer.type(node.input(0)) != ElementType::float32) return false;
  const AttributeViews views(node);
  const auto read = [&](auto op) {
    AttributeReader reader(views.views(), node.since_version());
    op.attributes(reader);
    return op;
  };
  if (is_op(node, OpName::ai_onnx_ml_TreeEnsembleClassifier))
    return emit_classifier(tracer, node, read(ops::ai_onnx_ml_TreeEnsembleClassifier()));
  if (is_op(node, OpName::ai_onnx_ml_TreeEnsembleRegressor)) {
    const auto op = read(ops::ai_onnx_ml_TreeEnsembleRegressor());
    ops::ai_onnx_ml_TreeEnsembleRegressor::State state;
    return op.prepare(state).ok() &&
           emit_regressor(tracer, node, state.forest, state.base, op.post_transform);
  }
  if (!is_op(node, OpName::ai_onnx_ml_TreeEnsemble)) return false;
  const auto op = read(ops::ai_onnx_ml_TreeEnsemble());
  Forest forest;
  return op.prepare(forest).ok() &&
         emit_regressor(tracer, node, forest, {}, static_cast<PostTransform>(op.post_transform));
}

}  // namespace tyke::cli::compiler
