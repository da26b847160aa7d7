#include <filesystem>
#include <optional>

#include "io/files.hpp"
#include "io/output_requests.hpp"
#include "io/text_lists.hpp"
#include "print.hpp"
#include "sessions.hpp"
#include "values/top_classes.hpp"
#include "values/values.hpp"

namespace tyke::cli {

namespace {

class Run : public Command {
 public:
  void declare(Flags& flags) override {
    flags.add("MODEL", "", model_, "An .onnx file");
    inputs_.declare(flags);
    flags.add(
        "-o,--output", "NAME=FILE", requests_,
        "Write an output or an inner value to a .npy, .npz or .pb file, and compute only those. A file alone "
        "takes all the outputs; may be repeated");
    flags.add("--output-dir", "DIR", output_folder_, "Write each output there as output_N.pb");
    flags.add("--top", "K", top_, "Print the best K classes of each output", 1);
    flags.add("--labels", "FILE", labels_, "The classes' names, one on each line");
    session_.declare_cpu(flags);
    session_.declare(flags);
    flags.footer(
        "Examples:\n  tyke run model.onnx --input cat.jpg --top 5 --labels classes.txt\n"
        "  tyke run model.onnx --input audio=clip.npy --input sr=16000 --output speech=speech.npy");
  }

  Result<int> run() override {
    OutputFiles files;
    inputs_.protect_from(files);
    std::optional<Labels> labels;
    if (!labels_.empty()) {
      TYKE_ASSIGN(labels, Labels::read(labels_));
    }
    TYKE_ASSIGN(Model model, read_model(model_, files));
    const std::size_t declared = model.graph.outputs().size();
    TYKE_ASSIGN(const OutputRequests requests,
                OutputRequests::apply(requests_, model.graph, !output_folder_.empty()));
    TYKE_ASSIGN(const Session session, session_.open(std::move(model), model_));
    TYKE_ASSIGN(const Inputs inputs, inputs_.read(session));
    TYKE_ASSIGN(const std::vector<Value> outputs, session.run_named(inputs));
    const std::size_t top = top_ != 0 ? top_ : labels ? 5 : 0;
    if (top != 0) TYKE_TRY(check_classes(outputs, labels));
    if (!output_folder_.empty()) TYKE_TRY(add_folder(session, std::span(outputs).first(declared), files));
    TYKE_TRY(requests.add_files(session, outputs, files));
    TYKE_TRY(files.commit());
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      print("{}: {}", printable(session.outputs()[i]->name()), summarize(outputs[i]));
      const std::size_t classes = scored_classes(outputs[i]);
      const std::vector<std::string>* const names = labels ? labels->for_classes(classes) : nullptr;
      if (top != 0 && classes != 0 && (!labels || names != nullptr)) show_top_classes(outputs[i], top, names);
    }
    return 0;
  }

 private:
  Status check_classes(const std::vector<Value>& outputs, const std::optional<Labels>& labels) const {
    std::vector<std::string> counts;
    for (const Value& output : outputs) {
      const std::size_t classes = scored_classes(output);
      if (classes == 0) continue;
      if (!labels || labels->for_classes(classes) != nullptr) return {};
      counts.push_back(std::to_string(classes));
    }
    if (!labels || counts.empty())
      return fail(Code::bad_argument, "--top needs an output of float scores, and there is none");
    return detail::fail_long(
        Code::bad_argument,
        "'{}' has {} labels, but the model scores {} classes; it needs one on each line, and no heading",
        labels_, labels->count(), joined(counts));
  }

  Status add_folder(const Session& session, std::span<const Value> outputs, OutputFiles& files) const {
    std::error_code error;
    std::filesystem::create_directories(output_folder_, error);
    if (error) {
      return detail::fail_long(Code::run_failed, "cannot make the folder '{}': {}", output_folder_,
                               error.message());
    }
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      const std::string path = detail::formatted("{}/output_{}.pb", output_folder_, i);
      TYKE_TRY(add_value(files, outputs[i], path, *session.outputs()[i]));
    }
    return {};
  }

  std::string model_;
  std::vector<std::string> requests_;
  std::string output_folder_;
  std::uint64_t top_ = 0;
  std::string labels_;
  InputFlags inputs_;
  SessionFlags session_;
};

const CommandEntry run_command(10, "run", "Run a model, and print or save its outputs",
                               std::make_unique<Run>());

}  // namespace

}  // namespace tyke::cli
