#include <algorithm>
#include <cmath>

#include "../analysis/comparison.hpp"
#include "../progress.hpp"
#include "converter.hpp"
#include "integer_weights.hpp"
#include "static_quantizer.hpp"
#include "tyke/graph/convert_floats.hpp"

namespace tyke::cli {

ElementSet ModelConverter::targets() {
  return conversion_targets | ElementSet{ElementType::int8, ElementType::int4};
}

Result<ModelConverter> ModelConverter::create(Model model, const ConversionSettings& settings,
                                              const SessionFlags& flags) {
  ModelConverter made;
  made.settings_ = settings;
  const auto note_names = [&] {
    for (const Graph* graph : graphs_in(model.graph)) {
      for (const Node* node : graph->nodes()) {
        made.names_.insert({node->name, node->op_type});
        for (const NodeArg* output : node->outputs()) made.names_.insert(output->name());
      }
    }
  };
  TYKE_TRY(detail::prepare_conversion(model));
  note_names();
  if (made.is_to_integers()) {
    constexpr int first_with_axis = 13, first_with_blocks = 21;
    made.original_ = model;
    TYKE_TRY(resolve(made.original_));
    ConversionReport unused;
    TYKE_TRY(detail::bring_to_float(model, ElementType::float32, unused));
    TYKE_TRY(detail::raise_opset_for(
        model, settings.to == ElementType::int4 ? first_with_blocks : first_with_axis, settings.to));
    TYKE_TRY(flags
                 .optimize(model, PassSet{Pass::fold_constants, Pass::remove_no_ops, Pass::fold_batch_norm,
                                          Pass::remove_dead_code})
                 .status());
    note_names();
  }
  made.model_ = std::move(model);
  return made;
}

Status ModelConverter::calibrate(const std::vector<Inputs>& samples, const SessionFlags& flags) {
  Model model = model_;
  std::vector<NodeArg*> observed;
  for (const NodeArg* value : values_to_calibrate(model_.graph))
    observed.push_back(&model.graph.arg(value->name()));
  ranges_.emplace();
  if (observed.empty()) return {};
  model.graph.set_outputs(observed);
  TYKE_ASSIGN(const Session session, flags.open(std::move(model), "the model to calibrate"));
  for (Progress progress("calibrating", samples.size()); const Inputs& sample : samples) {
    TYKE_ASSIGN(const Outputs results, run_sample(session, sample));
    for (std::size_t i = 0; i < results.size(); ++i) {
      ValueRange& range = (*ranges_)[session.outputs()[i]->name()];
      for (const float number : results[i].tensor().elements<float>()) {
        range.least = std::min(range.least, number);
        range.most = std::isnan(number) ? HUGE_VALF : std::max(range.most, number);
      }
    }
    progress.advance();
  }
  std::erase_if(*ranges_,
                [](const auto& each) { return !std::isfinite(each.second.most - each.second.least); });
  return {};
}

std::vector<KeepableNode> ModelConverter::keepable_nodes() const {
  const bool changes_only_weights =
      detail::fp8_types.contains(settings_.to) || (is_to_integers() && !ranges_);
  const auto is_float = [](const NodeArg* value) {
    return detail::float_types.contains(value->type().element);
  };
  std::vector<KeepableNode> nodes;
  for (const Node* node : model_.graph.nodes()) {
    KeepableNode keepable;
    for (const NodeArg* input : node->inputs()) {
      if (input->constant() != nullptr && is_float(input))
        keepable.weight_bytes += input->constant()->byte_size();
    }
    const auto output = std::ranges::find_if(node->outputs(), &NodeArg::exists);
    const bool matters = changes_only_weights ? keepable.weight_bytes != 0 &&
                                                    (detail::traits_of(*node).product || node->is("Gather"))
                                              : std::ranges::any_of(node->inputs(), is_float);
    if (!matters || output == node->outputs().end()) continue;
    keepable.name = (*output)->name();
    nodes.push_back(std::move(keepable));
  }
  return nodes;
}

Result<Converted> ModelConverter::convert(const std::vector<std::string>& keep) const {
  Converted done{model_};
  if (!is_to_integers()) {
    TYKE_ASSIGN(done.report, convert_floats(done.model, {settings_.to, settings_.keep_io_types, keep}));
    return done;
  }
  TYKE_TRY(resolve(done.model));
  const detail::KeptNodes kept(keep.begin(), keep.end());
  if (ranges_) {
    TYKE_TRY(quantize_statically(done, *ranges_, kept, settings_));
    TYKE_TRY(resolve(done.model));
  }
  TYKE_TRY(quantize_weights(done.model.graph, kept, settings_, done.report));
  TYKE_TRY(resolve(done.model));
  if (!settings_.keep_io_types) return done;
  TYKE_TRY(detail::BoundaryTypes(original_.graph).restore(done.model.graph));
  TYKE_TRY(resolve(done.model));
  return done;
}

}  // namespace tyke::cli
