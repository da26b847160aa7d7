#include <algorithm>
#include <map>

#include "../print.hpp"
#include "../progress.hpp"
#include "comparison.hpp"

namespace tyke::cli {

Result<Outputs> run_sample(const Session& session, Inputs sample) {
  TYKE_TRY(convert_float_inputs(session, sample, detail::float_types, false));
  return session.run_named(sample);
}

Result<std::vector<ComparedValue>> compare_outputs(const Session& reference, const Session& other,
                                                   const std::vector<Inputs>& samples) {
  std::map<std::string, std::size_t> positions;
  for (std::size_t i = 0; i < other.outputs().size(); ++i) positions.emplace(other.outputs()[i]->name(), i);
  std::vector<std::pair<std::size_t, std::size_t>> pairs;
  for (std::size_t i = 0; i < reference.outputs().size(); ++i) {
    if (const auto found = positions.find(reference.outputs()[i]->name()); found != positions.end())
      pairs.emplace_back(i, found->second);
  }
  if (pairs.empty() && reference.outputs().size() == other.outputs().size()) {
    for (std::size_t i = 0; i < other.outputs().size(); ++i) pairs.emplace_back(i, i);
  }
  if (pairs.size() != reference.outputs().size()) {
    const auto is_missing = [&](const NodeArg* output) { return !positions.contains(output->name()); };
    return detail::fail_long(Code::bad_argument, "the second model has no output '{}'",
                             (*std::ranges::find_if(reference.outputs(), is_missing))->name());
  }
  std::vector<ComparedValue> compared;
  for (const NodeArg* output : reference.outputs()) compared.push_back({output->name(), ""});
  for (Progress progress("comparing", samples.size()); const Inputs& sample : samples) {
    TYKE_ASSIGN(const Outputs expected, run_sample(reference, sample));
    const Result<Outputs> results = run_sample(other, sample);
    if (!results.ok()) return detail::within("the second model", results.status());
    for (const auto& [own, paired] : pairs) compared[own].errors.add((*results)[paired], expected[own]);
    progress.advance();
  }
  return compared;
}

double worst_error(const std::vector<ComparedValue>& values) {
  double worst = 0;
  for (const ComparedValue& value : values) worst = std::max(worst, value.errors.relative);
  return worst;
}

void show_errors(const std::vector<ComparedValue>& outputs) {
  for (const auto& [name, op, errors] : outputs) {
    if (!errors.mismatch.empty()) {
      print("{}: {}", printable(name), errors.mismatch);
      continue;
    }
    print("{}: error {} of the largest value; largest {}, mean {}, cosine {}{}{}", printable(name),
          rounded(errors.relative), rounded(errors.largest), rounded(errors.mean()),
          fixed(errors.cosine(), 6),
          errors.rows == 0
              ? ""
              : detail::formatted(", same top class in {} of {}", errors.agreeing_rows, errors.rows),
          errors.not_finite == 0 ? "" : detail::formatted(", {} not finite", errors.not_finite));
  }
}

Result<std::vector<ComparedValue>> compare_inner_values(Contender reference, Contender other,
                                                        const std::vector<Inputs>& samples,
                                                        const SessionFlags& flags) {
  for (Contender* each : {&reference, &other}) TYKE_TRY(flags.optimize(each->model, each->passes).status());
  const auto is_float = [](const NodeArg* value) {
    return value != nullptr && value->producer() != nullptr && value->type().layers.empty() &&
           detail::float_types.contains(value->type().element);
  };
  std::vector<NodeArg*> expected;
  std::vector<NodeArg*> results;
  std::vector<std::string> makers;
  for (const Node* node : other.model.graph.nodes()) {
    for (NodeArg* value : node->outputs()) {
      NodeArg* const twin = reference.model.graph.find_arg(value->name());
      if (!is_float(value) || !is_float(twin)) continue;
      expected.push_back(twin);
      results.push_back(value);
      makers.push_back(twin->producer()->op_type);
    }
  }
  if (results.empty()) return std::vector<ComparedValue>();
  reference.model.graph.set_outputs(expected);
  other.model.graph.set_outputs(results);
  TYKE_ASSIGN(const Session first, flags.open(std::move(reference.model), reference.label, reference.passes));
  TYKE_ASSIGN(const Session second, flags.open(std::move(other.model), other.label, other.passes));
  TYKE_ASSIGN(std::vector<ComparedValue> compared, compare_outputs(first, second, samples));
  for (std::size_t i = 0; i < compared.size(); ++i) compared[i].op = makers[i];
  std::erase_if(compared, [](const ComparedValue& value) {
    return !value.errors.mismatch.empty();
  });  // alike only in name
  return compared;
}

}  // namespace tyke::cli
