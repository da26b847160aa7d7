#include <algorithm>
#include <cctype>
#include <filesystem>

#include "io/files.hpp"
#include "print.hpp"
#include "selection/model_needs.hpp"
#include "selection/ort_config.hpp"
#include "selection/selection_header.hpp"
#include "sessions.hpp"
#include "tyke/platform/input_file.hpp"

namespace tyke::cli {
namespace {

bool has_config_extension(const std::filesystem::path& path) {
  std::string ending = path.extension();
  for (char& letter : ending) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return ending == ".config" || ending == ".cfg" || ending == ".txt";
}

constexpr std::string_view config_warning =
    "warning: ONNX Runtime writes its config from a graph that it has optimised. Fused operators were "
    "expanded, but what it folded away, such as BatchNormalization, may be missing. The model itself is the "
    "safer source.";

class SelectCommand : public Command {
 public:
  void declare(Flags& flags) override {
    flags.add("MODEL", "", sources_,
              "One or more .onnx files, or ONNX Runtime's required_operators.config files");
    flags.add("-o,--output", "FILE", output_, "Where to write the selection");
    flags.require("--output");
    flags.add("--format", "FORMAT", format_,
              "header, or ort for ONNX Runtime's config (the default for a FILE.config)");
    flags.add("--skip-unknown", skip_unknown_,
              "Leave out operators that tyke does not know, such as a host's own");
    session_.declare(flags);
    flags.footer(
        "The header has what a session needs to fold, fuse and run these models with the same --passes.\n"
        "A file that ends in .config, .cfg or .txt is read as ONNX Runtime's config.\n\n"
        "Example:\n  tyke select a.onnx b.onnx -o kernels.hpp\n  meson setup small "
        "-Dconfig=$PWD/kernels.hpp");
  }

  Result<int> run() override {
    if (format_.empty()) format_ = has_config_extension(output_) ? "ort" : "header";
    if (format_ != "header" && format_ != "ort")
      return detail::fail_long(Code::bad_argument, "--format takes header or ort, not '{}'", format_);
    std::vector<std::string> skipped;
    NeedsOptions options{.session = {}, .skipped = skip_unknown_ ? &skipped : nullptr};
    TYKE_ASSIGN(options.session, session_.options());
    for (const std::string& path : sources_) TYKE_TRY(read_source(path, options));
    TYKE_ASSIGN(const std::size_t count, format_ == "ort" ? write_config(options) : write_header(options));
    TYKE_TRY(files_.commit());
    for (const std::string& note : skipped) print("left out: {}", note);
    if (read_config_) write_lines(stderr, config_warning);
    print("{}: {} operators", printable(output_), count);
    return 0;
  }

 private:
  Status read_source(const std::string& path, const NeedsOptions& options) {
    if (!has_config_extension(path)) {
      TYKE_ASSIGN(Model model, read_model(path, files_));
      models_.push_back({path, std::move(model)});
      return {};
    }
    files_.protect(path);
    read_config_ = true;
    TYKE_ASSIGN(const auto file, detail::InputFile::open(path, Code::bad_argument));
    const Status status = read_ort_config(file->bytes(), requirements_, options.skipped);
    return status.ok() ? status : detail::within(path, status);
  }

  Result<std::size_t> write_config(const NeedsOptions& options) {
    for (const NamedModel& model : models_) TYKE_TRY(add_spelt_operators(model, options, requirements_));
    TYKE_TRY(files_.add(output_, write_ort_config(requirements_)));
    return requirements_.size();
  }

  Result<std::size_t> write_header(const NeedsOptions& options) {
    TYKE_ASSIGN(const Selection selection,
                select_for_sessions(models_, options, selection_of(requirements_)));
    TYKE_TRY(files_.add(output_, selection_header(selection)));
    std::size_t count = 0;
    for (std::size_t i = 0; i < Selection::operator_count; ++i)
      count += selection.has(static_cast<OpName>(i)) ? 1U : 0U;
    return count;
  }

  std::vector<std::string> sources_;
  std::string output_;
  std::string format_;
  bool skip_unknown_ = false;
  bool read_config_ = false;
  SessionFlags session_;
  std::vector<NamedModel> models_;
  Requirements requirements_;
  OutputFiles files_;
};

const CommandEntry select_command(70, "select",
                                  "Write the smallest selection of kernels that runs some models",
                                  std::make_unique<SelectCommand>());

}  // namespace
}  // namespace tyke::cli
