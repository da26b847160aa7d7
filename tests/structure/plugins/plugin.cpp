// A shared object with a selection of its own. It says whether it can make a session of one operator, and run
// it.

#include "tyke/registry/builtin.hpp"
#include "tyke/runtime/session.hpp"

extern "C" [[gnu::visibility("default")]] bool plugin_runs(const char* op) {
  using namespace tyke;
  Model model;
  model.import_opset("", 21);
  model.graph.add_input("x", TypeInfo::tensor(ElementType::float32, SymbolicShape{1}));
  model.graph.add_node(op, {"x"}, {"y"});
  model.graph.add_output("y");
  const Result<Session> session = Session::create(std::move(model), builtin_kernels(), {.threads = 1});
  return session.ok() && session->run({*Tensor::from<float>({1}, {2})}).ok();
}
