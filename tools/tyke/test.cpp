#include "cases/cases.hpp"
#include "print.hpp"
#include "sessions.hpp"

namespace tyke::cli {
namespace {

class Test : public Command {
 public:
  void declare(Flags& flags) override {
    flags.add("DIR", "", folders_, "A case, or a folder of cases");
    session_.declare_cpu(flags);
    session_.declare(flags);
    flags.footer(
        "A case holds model.onnx, and folders test_data_set_N of input_N.pb and output_N.pb.\n"
        "A data.json may set rtol (default 1e-3) and atol (default 1e-7).\n"
        "The exit code is 1 if any result differs, and otherwise that of the first error.");
  }

  Result<int> run() override {
    std::vector<std::string> cases;
    for (const std::string& folder : folders_) {
      const std::size_t before = cases.size();
      find_cases(folder, cases);
      if (cases.size() == before)
        return detail::fail_long(Code::bad_argument, "there is no model.onnx in or below '{}'", folder);
    }
    int exit_code = 0;
    std::size_t passed = 0;
    for (const std::string& folder : cases) {
      const Result<std::string> mismatch =
          run_case(folder, [&](const std::string& path) { return session_.open(path); });
      if (!mismatch.ok()) {
        print("ERROR {}", printable(folder));
        const int code = report(mismatch.status());
        if (exit_code == 0) exit_code = code;
      } else if (!mismatch->empty()) {
        print("FAIL  {}: {}", printable(folder), *mismatch);
        exit_code = 1;
      } else {
        print("ok    {}", printable(folder));
        ++passed;
      }
    }
    print("{} of {} passed", passed, cases.size());
    return exit_code;
  }

 private:
  std::vector<std::string> folders_;
  SessionFlags session_;
};

const CommandEntry test_command(20, "test", "Run cases in ONNX's test-data layout, and compare the results",
                                std::make_unique<Test>());

}  // namespace
}  // namespace tyke::cli
