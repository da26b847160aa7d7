#include <filesystem>

#include "io/files.hpp"
#include "print.hpp"
#include "sessions.hpp"
#include "values/values.hpp"

namespace tyke::cli {
namespace {

class Run : public Command {
 public:
  void declare(Flags& flags) override {
    flags.add("MODEL", "", model_, "An .onnx file");
    inputs_.declare(flags);
    flags.add("--output-dir", "DIR", output_folder_, "Write each output there as output_N.pb");
    session_.declare_cpu(flags);
    session_.declare(flags);
    flags.footer("Example:\n  tyke run model.onnx --input image=cat.npy --output-dir results");
  }

  Result<int> run() override {
    TYKE_ASSIGN(const Session session, session_.open(model_));
    TYKE_ASSIGN(const std::vector<NamedValue> inputs, inputs_.read(session));
    TYKE_ASSIGN(const std::vector<Value> outputs, session.run_named(inputs));
    if (!output_folder_.empty()) TYKE_TRY(write_outputs(session, outputs));
    for (std::size_t i = 0; i < outputs.size(); ++i)
      print("{}: {}", printable(session.outputs()[i]->name()), summarize(outputs[i]));
    return 0;
  }

 private:
  Status write_outputs(const Session& session, const std::vector<Value>& outputs) const {
    std::error_code error;
    std::filesystem::create_directories(output_folder_, error);
    if (error) {
      return detail::fail_long(Code::run_failed, "cannot make the folder '{}': {}", output_folder_,
                               error.message());
    }
    OutputFiles files;
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      const std::string path = detail::formatted("{}/output_{}.pb", output_folder_, i);
      TYKE_TRY(add_value(files, outputs[i], path, *session.outputs()[i]));
    }
    return files.commit();
  }

  std::string model_;
  std::string output_folder_;
  InputFlags inputs_;
  SessionFlags session_;
};

const CommandEntry run_command(10, "run", "Run a model, and print a summary of each output",
                               std::make_unique<Run>());

}  // namespace
}  // namespace tyke::cli
