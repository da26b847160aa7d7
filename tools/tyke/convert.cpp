#include <algorithm>
#include <cmath>
#include <memory>
#include <optional>
#include <set>
#include <string>

#include "analysis/comparison.hpp"
#include "conversion/converter.hpp"
#include "conversion/keep_search.hpp"
#include "io/text_lists.hpp"
#include "print.hpp"

namespace tyke::cli {

namespace {

class Convert : public Command {
 public:
  void declare(Flags& flags) override {
    flags.add("MODEL", "", model_, "An .onnx file that computes in any float type");
    flags.add("--to", "TYPE", type_,
              "float, float16, bfloat16 or double; for the weights int8, int4 or an 8-bit float such as "
              "float8e4m3fn");
    flags.require("--to");
    flags.add("-o,--output", "OUT", output_, "Where to save the converted model");
    flags.require("--output");
    flags.add("--keep-io-types", settings_.keep_io_types,
              "Leave the types of the model's inputs and outputs as they are");
    flags.add("--keep", "NAMES", keep_,
              "Nodes or operators to leave in float, with commas between, or @FILE; may be repeated");
    flags.add("--max-error", "E", bound_,
              "Find nodes to keep, so that on the samples no output's largest difference over its largest "
              "value is more");
    flags.add("--weights-only", weights_only_, "With int8, use the samples only to measure the error");
    flags.add("--reduce-range", settings_.reduce_range,
              "With int8, give weights 7 bits, on which ONNX Runtime's AVX2 sums cannot saturate");
    flags.add("--block-size", "N", block_size_, "With int4, the weights that share a scale (default 32)", 2,
              1 << 20);
    flags.add("--external-data", external_data_, "Put the weights in OUT.data, as happens anyway past 2 GB");
    inputs_.declare_with_samples(flags);
    session_.declare_cpu(flags);
    session_.declare(flags);
    flags.footer(
        "Given inputs, it reports the error, and with int8 it quantises the values between nodes too.\n"
        "The opset is raised where the standard has the type only later. Operators for which it lacks\n"
        "the type, and arithmetic on shapes, stay float.\n\n"
        "Examples:\n  tyke convert model.onnx --to bfloat16 --samples photos --max-error 0.02 -o small.onnx\n"
        "  tyke convert model.onnx --to int8 --samples photos -o int8.onnx");
  }

  Result<int> run() override {
    TYKE_TRY(check_flags());
    OutputFiles files;
    inputs_.protect_from(files);
    TYKE_ASSIGN(Model model, read_model_to_rewrite(model_, output_, files));
    const int opset = model.opset();
    std::optional<Session> reference;
    if (!inputs_.is_empty()) {
      TYKE_ASSIGN(reference, session_.open(model, model_));
      TYKE_ASSIGN(samples_, inputs_.read_samples(*reference));
    }
    Result<ModelConverter> converter = ModelConverter::create(std::move(model), settings_, session_);
    if (!converter.ok()) return detail::within(model_, converter.status());
    TYKE_ASSIGN(std::vector<std::string> keep, names_to_keep(*converter));
    if (reference && settings_.to == ElementType::int8 && !weights_only_)
      TYKE_TRY(converter->calibrate(samples_, session_));
    const std::size_t named = keep.size();
    if (reference && std::isfinite(bound_)) TYKE_TRY(keep_more(*converter, *reference, keep));

    const Result<Converted> done = converter->convert(keep);
    if (!done.ok()) return detail::within(model_, done.status());
    std::vector<ComparedValue> errors;
    if (reference) {
      TYKE_ASSIGN(const Session session, session_.open(done->model, "the converted model"));
      TYKE_ASSIGN(errors, compare_outputs(*reference, session, samples_));
    }
    const bool keeps_all = keep.size() > named && keep.size() - named == converter->keepable_nodes().size();
    if (worst_error(errors) > bound_ || keeps_all) return miss_the_bound(worst_error(errors));
    TYKE_TRY(cli::add_model(files, done->model, output_, external_data_));
    TYKE_TRY(files.commit());
    show(*done, opset);
    if (keep.size() > named) show_kept(converter->keepable_nodes(), std::span(keep).subspan(named));
    show_errors(errors);
    return 0;
  }

 private:
  Status check_flags() {
    settings_.to = element_type_from_name(type_);
    settings_.block_size = block_size_;
    if (!ModelConverter::targets().contains(settings_.to))
      return detail::fail_long(Code::bad_argument, "--to: '{}' is none of {}", type_,
                               ModelConverter::targets());
    if (!(bound_ > 0)) return fail(Code::bad_argument, "--max-error must be more than 0");
    if (std::isfinite(bound_) && inputs_.is_empty())
      return fail(Code::bad_argument, "--max-error needs --samples or --input to measure on");
    return {};
  }

  Result<std::vector<std::string>> names_to_keep(const ModelConverter& converter) const {
    TYKE_ASSIGN(const std::vector<std::string> lines, with_files_read(keep_));
    std::vector<std::string> names;
    for (const std::string& line : lines) {
      for (const std::string& name : converter.knows(line) ? std::vector{line} : cells_of(line)) {
        if (!converter.knows(name))
          return detail::fail_long(Code::bad_argument,
                                   "--keep: the model has no node, operator or value '{}'", name);
        names.push_back(name);
      }
    }
    return names;
  }

  /// It aims at a part of the bound, since inputs beyond the samples show larger errors.
  Status keep_more(const ModelConverter& converter, const Session& reference,
                   std::vector<std::string>& keep) const {
    constexpr Aims margins{.needed = 0.4, .wanted = 0.1};
    constexpr std::size_t few_samples = 3;
    std::vector<Outputs> expected;
    for (const Inputs& sample : samples_) {
      TYKE_ASSIGN(expected.emplace_back(), run_sample(reference, sample));
    }
    const auto measure = [&](std::vector<std::string> names, bool on_all_samples) -> Result<Cost> {
      names.insert(names.end(), keep.begin(), keep.end());
      TYKE_ASSIGN(Converted trial, converter.convert(names));
      TYKE_ASSIGN(const Session session, session_.open(std::move(trial.model), "the converted model"));
      std::vector<Errors> errors(session.outputs().size());
      const std::size_t stride = on_all_samples ? 1 : (samples_.size() + few_samples - 1) / few_samples;
      for (std::size_t sample = 0; sample < samples_.size(); sample += stride) {
        TYKE_ASSIGN(const Outputs results, run_sample(session, samples_[sample]));
        for (std::size_t i = 0; i < results.size(); ++i) errors[i].add(results[i], expected[sample][i]);
      }
      Cost cost;
      for (const Errors& each : errors)
        cost = {std::max(cost.error, each.relative), std::max(cost.noise, each.noise())};
      return cost;
    };
    TYKE_ASSIGN(const Cost plain, measure({}, true));
    if (plain.error <= margins.wanted * bound_) return {};
    const std::vector<KeepableNode> nodes = converter.keepable_nodes();
    std::vector<std::string> found;
    for (const KeepableNode& node : nodes) found.push_back(node.name);
    TYKE_ASSIGN(const Cost least, measure(found, true));
    if (least.error <= bound_) {
      const auto aim = [&](double margin) { return least.error + margin * (bound_ - least.error); };
      TYKE_ASSIGN(found, find_nodes_to_keep(nodes, {aim(margins.needed), aim(margins.wanted)}, measure));
    }
    if (found.size() < nodes.size() || plain.error > bound_)
      keep.insert(keep.end(), found.begin(), found.end());
    return {};
  }

  Result<int> miss_the_bound(double error) const {
    if (error <= bound_) {
      note("nothing is written: only with every node left in float is the error safely within {}", bound_);
    } else {
      note("nothing is written: the error is {} even with every node left in float{}", rounded(error),
           settings_.keep_io_types
               ? ""
               : "; --keep-io-types would keep the inputs and outputs from being rounded");
    }
    return 1;
  }

  void show(const Converted& done, int old_opset) const {
    const ConversionReport& report = done.report;
    print("constants converted to {}: {}", settings_.to, report.constants);
    if (done.quantized_values != 0)
      print("values quantised to uint8: {}, with ranges from {} samples", done.quantized_values,
            samples_.size());
    if (old_opset != 0 && done.model.opset() != old_opset)
      print("opset raised from {} to {}", old_opset, done.model.opset());
    for (const ConversionReport::OutOfRange& each : report.out_of_range) {
      print("out of range: {} of '{}' clamped, such as {} to {}", each.count, printable(each.name),
            each.original, each.replacement);
    }
    for (const auto& [op, nodes] : report.left_in_float)
      print("left in float: {} x {}", nodes, printable(op));
    if (!report.beyond_the_standard.empty()) {
      print("The result is not standard ONNX, though tyke runs it: {} cannot be moved to an opset with {}.",
            printable(report.beyond_the_standard), settings_.to);
    }
    if (report.constants == 0) note("the model has no weights to convert to {}", settings_.to);
    if (samples_.empty()) note("--samples or --input would show the error that this makes");
  }

  static void show_kept(const std::vector<KeepableNode>& nodes, std::span<const std::string> found) {
    const std::set<std::string> kept(found.begin(), found.end());
    std::vector<std::string> names;
    double kept_bytes = 0;
    double bytes = 0;
    for (const KeepableNode& node : nodes) {
      bytes += static_cast<double>(node.weight_bytes);
      if (!kept.contains(node.name)) continue;
      kept_bytes += static_cast<double>(node.weight_bytes);
      names.push_back(printable(node.name));
    }
    print("kept {} of {} nodes in float, with {}% of the weights; by their outputs: {}", names.size(),
          nodes.size(), fixed(100 * kept_bytes / std::max(bytes, 1.0), 1), joined(names));
  }

  std::string model_;
  std::string output_;
  std::string type_;
  ConversionSettings settings_;
  std::vector<std::string> keep_;
  double bound_ = HUGE_VAL;
  std::uint64_t block_size_ = ConversionSettings().block_size;
  bool weights_only_ = false;
  bool external_data_ = false;
  InputFlags inputs_;
  SessionFlags session_;
  std::vector<Inputs> samples_;
};

const CommandEntry convert_command(
    80, "convert", "Save a model in another float type, or quantised, and show what that costs",
    std::make_unique<Convert>());

}  // namespace

}  // namespace tyke::cli
