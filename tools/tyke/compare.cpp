#include <algorithm>
#include <cmath>

#include "analysis/comparison.hpp"
#include "io/shape_pins.hpp"
#include "print.hpp"
#include "values/examples.hpp"

namespace tyke::cli {

namespace {

std::string compared_json(const std::vector<ComparedValue>& values) {
  std::vector<std::string> items;
  for (const auto& [name, op, errors] : values) {
    const double agreement = static_cast<double>(errors.agreeing_rows) / static_cast<double>(errors.rows);
    items.push_back(detail::formatted(
        R"({"name": {}{}, "error": {}, "largest": {}, "mean": {}, "cosine": {}, "top_agreement": {}, "infinities": {}, "nans": {}})",
        json_string(name), op.empty() ? "" : R"(, "op": )" + json_string(op), json_number(errors.relative),
        json_number(errors.largest), json_number(errors.mean()), json_number(errors.cosine()),
        json_number(agreement), errors.not_finite - errors.nans, errors.nans));
  }
  return joined(items);
}

class Compare : public Command {
 public:
  void declare(Flags& flags) override {
    flags.add("MODEL", "", models_,
              "The reference and another model, or one model to run without and with passes");
    inputs_.declare_with_samples(flags);
    flags.add("--shape", "NAME=DIMS", shapes_, shape_flag_help);
    flags.add("--max-error", "E", bound_,
              "Exit with 1 if an output's largest difference over its largest value is more");
    flags.add("--drift", "E", drift_, "The error from which an inner value is named (default 0.01)");
    flags.add("--svg", "FILE", svg_, "Draw the error along the graph");
    flags.add("--json", json_, "Print JSON, with every inner value");
    session_.declare_cpu(flags);
    session_.declare(flags);
    flags.footer(
        "An input that is not given gets seeded values.\n\nExample:\n  tyke compare model.onnx small.onnx "
        "--samples photos --svg error.svg");
  }

  Result<int> run() override {
    if (models_.size() > 2)
      return fail(Code::bad_argument, "compare takes one model or two, not {}", models_.size());
    if (!(bound_ >= 0 && drift_ >= 0))
      return fail(Code::bad_argument, "--max-error and --drift must be 0 or more");
    OutputFiles files;
    inputs_.protect_from(files);
    Contender reference{
        {}, models_.front(), models_.size() == 1 ? std::optional(PassSet::none()) : std::nullopt};
    Contender other{{}, models_.back()};
    for (Contender* each : {&reference, &other}) {
      TYKE_ASSIGN(each->model, read_model(each->label, files));
    }
    std::vector<Inputs> samples;
    TYKE_ASSIGN(const std::vector<ComparedValue> outputs, compare_as_they_run(reference, other, samples));
    if (!json_) show_errors(outputs);

    const auto found = compare_inner_values(std::move(reference), std::move(other), samples, session_);
    if (!found.ok() && !svg_.empty()) return found.status();
    if (!found.ok()) note("inner values are not compared: {}", found.status().message());
    const std::vector<ComparedValue> inner = found.ok() ? *found : std::vector<ComparedValue>();
    if (!svg_.empty()) TYKE_TRY(files.add(svg_, error_chart_svg(inner, drift_)));
    TYKE_TRY(files.commit());
    if (json_)
      print(R"({"samples": {}, "outputs": [{}], "inner": [{}]})", samples.size(), compared_json(outputs),
            compared_json(inner));
    if (!json_ && found.ok()) show_inner(inner);
    if (worst_error(outputs) <= bound_) return 0;
    note("the error {} passes --max-error {}", rounded(worst_error(outputs)), bound_);
    return 1;
  }

 private:
  /// It reads the samples, too.
  Result<std::vector<ComparedValue>> compare_as_they_run(const Contender& reference, const Contender& other,
                                                         std::vector<Inputs>& samples) const {
    TYKE_ASSIGN(const Session first, session_.open(reference.model, reference.label, reference.passes));
    TYKE_ASSIGN(const Session second, session_.open(other.model, other.label));
    TYKE_ASSIGN(samples, inputs_.read_samples(first));
    if (samples.size() == 1 && !has_all_inputs(first, samples.front())) {
      note("seeded values stand for the inputs that are not given; real ones may show another error");
      TYKE_TRY(add_examples(reference.label, shapes_, session_.options()->limits.memory, samples.front()));
    }
    return compare_outputs(first, second, samples);
  }

  void show_inner(const std::vector<ComparedValue>& values) const {
    const auto show_first = [&](const std::string& event, std::size_t most, auto happens) {
      const auto count =
          static_cast<std::size_t>(std::ranges::count_if(values, happens, &ComparedValue::errors));
      if (count != 0) print("{} of {} inner values {}, first:", count, values.size(), event);
      for (const auto& [name, op, errors] : values) {
        if (most != 0 && happens(errors))
          --most, print("  {} ({}): error {}", printable(name), printable(op), rounded(errors.relative));
      }
      return count;
    };
    const std::size_t drifting = show_first(detail::formatted("drift past {}", drift_), 5,
                                            [&](const Errors& each) { return each.relative > drift_; });
    show_first("overflow", 1, [](const Errors& each) { return each.not_finite > each.nans; });
    show_first("turn NaN", 1, [](const Errors& each) { return each.nans != 0; });
    if (drifting == 0) print("none of {} inner values drifts past {}", values.size(), drift_);
  }

  std::vector<std::string> models_;
  std::vector<std::string> shapes_;
  double bound_ = HUGE_VAL;
  double drift_ = 0.01;
  std::string svg_;
  bool json_ = false;
  InputFlags inputs_;
  SessionFlags session_;
};

const CommandEntry compare_command(85, "compare",
                                   "Run two models on the same inputs, and show where they part",
                                   std::make_unique<Compare>());

}  // namespace

}  // namespace tyke::cli
