#include <map>

#include "io/files.hpp"
#include "print.hpp"
#include "sessions.hpp"
#include "tyke/graph/dot.hpp"

namespace tyke::cli {
namespace {

/// How many nodes each operator has, before and after.
class Census {
 public:
  void count_before(Graph& graph) { count(graph, &Counts::before); }
  void count_after(Graph& graph) { count(graph, &Counts::after); }

  void show() const {
    print("{} nodes became {}", total_.before, total_.after);
    for (const auto& [op, counts] : operators_) {
      if (counts.before == counts.after) continue;
      print("  {}{} -> {}", padded(printable(op), 28), padded(std::to_string(counts.before), -6),
            counts.after);
    }
  }

 private:
  struct Counts {
    std::size_t before = 0;
    std::size_t after = 0;
  };

  void count(Graph& root, std::size_t Counts::* when) {
    for (const Graph* graph : graphs_in(root)) {
      for (const Node* node : graph->nodes()) {
        ++(operators_[node->domain.empty() ? node->op_type : node->domain + "." + node->op_type].*when);
        ++(total_.*when);
      }
    }
  }

  std::map<std::string, Counts> operators_;
  Counts total_;
};

class Optimize : public Command {
 public:
  void declare(Flags& flags) override {
    flags.add("MODEL", "", model_, "An .onnx file");
    flags.add("-o,--output", "OUT", output_, "Where to save the optimised model");
    flags.require("--output");
    flags.add("--dot", "FILE", dot_, "Also draw the result for Graphviz, with the fused nodes coloured");
    flags.add("--external-data", external_data_, "Put the weights in OUT.data, as happens anyway past 2 GB");
    session_.declare(flags);
    std::string passes;
    for (std::size_t i = 0; i < pass_count; ++i)
      passes.append(i % 4 == 0 ? "\n  " : " ").append(name_of(static_cast<Pass>(i)));
    flags.footer(
        "Fused nodes are saved as functions, so any runtime can run the result.\n\nThe passes, in order:" +
        passes +
        "\n\nExample:\n  tyke optimize model.onnx -o fast.onnx --passes no_fuse_attention --dot fast.dot");
  }

  Result<int> run() override {
    OutputFiles files;
    TYKE_ASSIGN(Model model, read_model_to_rewrite(model_, output_, files));
    Census census;
    census.count_before(model.graph);
    const Result<PassReport> rewrites = session_.optimize(model);
    if (!rewrites.ok()) return detail::within(model_, rewrites.status());
    census.count_after(model.graph);
    TYKE_TRY(cli::add_model(files, model, output_, external_data_));
    if (!dot_.empty()) TYKE_TRY(files.add(dot_, to_dot(model.graph)));
    TYKE_TRY(files.commit());

    census.show();
    print("rewrites by pass");
    for (std::size_t i = 0; i < pass_count; ++i) {
      const auto pass = static_cast<Pass>(i);
      if ((*rewrites)[pass] != 0)
        print("  {}{}", padded(std::string(name_of(pass)), 28),
              padded(std::to_string((*rewrites)[pass]), -6));
    }
    return 0;
  }

 private:
  std::string model_;
  std::string output_;
  std::string dot_;
  bool external_data_ = false;
  SessionFlags session_;
};

const CommandEntry optimize_command(90, "optimize", "Save a model with its graph optimised, as standard ONNX",
                                    std::make_unique<Optimize>());

}  // namespace
}  // namespace tyke::cli
