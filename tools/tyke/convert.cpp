#include <memory>
#include <string>

#include "command.hpp"
#include "io/files.hpp"
#include "print.hpp"
#include "tyke/graph/convert_floats.hpp"

namespace tyke::cli {
namespace {

class Convert : public Command {
 public:
  void declare(Flags& flags) override {
    flags.add("MODEL", "", model_, "An .onnx file that computes in float");
    flags.add("--to", "TYPE", type_,
              "float16, bfloat16, double, or for the weights an 8-bit float such as float8e4m3fn");
    flags.require("--to");
    flags.add("-o,--output", "OUT", output_, "Where to save the converted model");
    flags.require("--output");
    flags.add("--keep-io-types", options_.keep_io_types, "Leave the model's inputs and outputs float");
    flags.add("--external-data", external_data_, "Put the weights in OUT.data, as happens anyway past 2 GB");
    flags.footer(
        "The opset is raised where the standard has the type only later. Operators for which it lacks\n"
        "the type, and arithmetic on shapes, stay float. Constants that the type cannot hold, such as\n"
        "attention masks, stay finite and are listed. With an 8-bit float the model computes in float.\n\n"
        "Example:\n  tyke convert model.onnx --to bfloat16 --keep-io-types -o small.onnx");
  }

  Result<int> run() override {
    options_.to = element_type_from_name(type_);
    if (!conversion_targets.contains(options_.to)) {
      return detail::fail_long(Code::bad_argument, "--to: '{}' is none of {}", type_, conversion_targets);
    }
    OutputFiles files;
    TYKE_ASSIGN(Model model, read_model_to_rewrite(model_, output_, files));
    const int opset = model.opset();
    const Result<ConversionReport> done = convert_floats(model, options_);
    if (!done.ok()) return detail::within(model_, done.status());
    TYKE_TRY(cli::add_model(files, model, output_, external_data_));
    TYKE_TRY(files.commit());
    print("constants converted to {}: {}", options_.to, done->constants);
    if (opset != 0 && model.opset() != opset) print("opset raised from {} to {}", opset, model.opset());
    show(*done);
    return 0;
  }

 private:
  void show(const ConversionReport& done) const {
    for (const ConversionReport::OutOfRange& each : done.out_of_range) {
      print("out of range: {} of '{}' clamped, such as {} to {}", each.count, printable(each.name),
            each.original, each.replacement);
    }
    for (const auto& [op, nodes] : done.left_in_float) print("left in float: {} x {}", nodes, printable(op));
    if (!done.beyond_the_standard.empty()) {
      print("The result is not standard ONNX, though tyke runs it: {} cannot be moved to an opset with {}.",
            printable(done.beyond_the_standard), options_.to);
    }
  }

  std::string model_;
  std::string output_;
  std::string type_;
  ConversionOptions options_;
  bool external_data_ = false;
};

const CommandEntry convert_command(80, "convert", "Save a float model in another float type",
                                   std::make_unique<Convert>());

}  // namespace
}  // namespace tyke::cli
