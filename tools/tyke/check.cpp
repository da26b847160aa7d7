#include "io/files.hpp"
#include "print.hpp"
#include "sessions.hpp"

namespace tyke::cli {
namespace {

class Check : public Command {
 public:
  void declare(Flags& flags) override {
    flags.add("MODEL", "", models_, "One or more .onnx files");
    flags.add("--onnx", with_onnx_, "Also run ONNX's own checker and shape inference");
    session_.declare(flags);
    flags.footer(
        "Lists every operator and type that this build lacks, and the setting that adds them.\n"
        "Notes point out what runs here although the ONNX standard lacks it.\n"
        "The exit code is that of the first model that fails.");
  }

  Result<int> run() override {
    int exit_code = 0;
    for (const std::string& path : models_) {
      const Status status = check(path);
      const int code = status.ok() ? 0 : report(status);
      if (exit_code == 0) exit_code = code;
    }
    return exit_code;
  }

 private:
  Status check(const std::string& path) const {
    constexpr std::size_t most_notes = 20;
    std::size_t notes = 0;
    const Log log = [&](Severity severity, std::string_view message) {
      if (severity == Severity::warning && ++notes <= most_notes)
        print("{}: note: {}", path, printable(message));
    };
    const Result<Session> session = session_.open(path, log);
    if (notes > most_notes) print("{}: and {} more notes", path, notes - most_notes);
    TYKE_TRY(session.status());
    if (const Status checked = with_onnx_ ? check_with_onnx(path) : Status(); !checked.ok())
      return detail::within(path, checked);
    print("{}: ok{}", path, notes == 0 ? "" : ", but beyond the spec: other runtimes may refuse it");
    return {};
  }

  std::vector<std::string> models_;
  bool with_onnx_ = false;
  SessionFlags session_;
};

const CommandEntry check_command(40, "check",
                                 "Say whether this build can run a model, and what is missing if not",
                                 std::make_unique<Check>());

}  // namespace
}  // namespace tyke::cli
