#include "compiler/cpp_text.hpp"
#include "compiler/make_plan.hpp"
#include "compiler/model_header.hpp"
#include "io/files.hpp"
#include "io/shape_pins.hpp"
#include "print.hpp"
#include "sessions.hpp"

namespace tyke::cli {
namespace {

class CompileCommand : public Command {
 public:
  void declare(Flags& flags) override {
    flags.add("MODEL", "", model_, "An .onnx file");
    flags.add("-o,--output", "FILE", output_, "Where to write the header");
    flags.require("--output");
    flags.add("--namespace", "N", namespace_,
              "The namespace of `run` and `arena_bytes` (default tyke_model)");
    flags.add("--shape", "NAME=DIMS", shapes_, shape_flag_help);
    flags.add("--weights", "FILE", weights_,
              "Keep the weights in this side file; `run` then takes its bytes last");
    session_.declare(flags);
    flags.footer(
        "The header holds `arena_bytes` and `run(inputs..., outputs..., arena)`. It needs no protobuf, "
        "heap,\n"
        "exceptions, RTTI or threads.\n\nExample:\n  tyke compile model.onnx -o model.hpp --shape batch=1");
  }

  Result<int> run() override {
    if (!is_namespace_name(namespace_))
      return detail::fail_long(Code::bad_argument, "'{}' cannot be the name of a namespace", namespace_);
    TYKE_ASSIGN(const SessionOptions options, session_.options());
    OutputFiles files;
    TYKE_ASSIGN(Model model, read_model(model_, files));
    detail::OutputFile* side_file = nullptr;
    if (!weights_.empty()) {
      TYKE_ASSIGN(side_file, files.add(weights_));
    }
    TYKE_ASSIGN(detail::OutputFile* const header, files.add(output_));
    ShapePins pins(model.graph);
    TYKE_TRY(pins.add_all(shapes_));
    pins.apply_symbols();
    const Result<compiler::Plan> plan = compiler::make_plan(std::move(model), options);
    if (!plan.ok()) return detail::within(model_, plan.status());

    TYKE_TRY(compiler::write_model_header(*plan, namespace_, *header, side_file));
    TYKE_TRY(files.commit());
    show_layers(*plan);
    for (const std::string& text : plan->notes) print("note: {}", printable(text));
    if (!plan->general_operators.empty())
      print(
          "note: the layers marked * call general kernels, which take more code and stack, and scratch with "
          "a margin");
    print("{}: {} steps, {} bytes of weights, and an arena of {} bytes plus the target's scratch",
          printable(output_), plan->steps.size(), plan->stored_bytes(), plan->tensor_bytes());
    return 0;
  }

 private:
  static void show_layers(const compiler::Plan& plan) {
    std::vector<std::optional<std::size_t>> arenas(plan.layers.size());
    for (const compiler::Step& step : plan.steps)
      arenas[step.layer] = std::max(arenas[step.layer].value_or(0), step.live_end);
    print("   weights     arena  layer");
    for (std::size_t i = 0; i < arenas.size(); ++i) {
      const compiler::Layer& layer = plan.layers[i];
      if (!arenas[i]) continue;
      print("{}{} {}{} {}", padded(std::to_string(layer.weight_bytes), -10),
            padded(std::to_string(*arenas[i]), -10), layer.is_general ? "*" : " ", printable(layer.op),
            printable(layer.name));
    }
  }

  std::string model_;
  std::string output_;
  std::string namespace_ = "tyke_model";
  std::vector<std::string> shapes_;
  std::string weights_;
  SessionFlags session_;
};

const CommandEntry compile_command(100, "compile",
                                   "Turn a model into a C++ header that needs no loader or heap",
                                   std::make_unique<CompileCommand>());

}  // namespace
}  // namespace tyke::cli
