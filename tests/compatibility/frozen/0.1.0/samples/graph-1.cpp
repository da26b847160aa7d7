#include "tyke/graph/resolve.hpp"
#include "tyke/io/save_model.hpp"

tyke::Status save_softmax(const std::string& path) {
  using namespace tyke;
  Model model;
  model.import_opset("", 21);
  model.graph.add_input("x", TypeInfo::tensor(ElementType::float32, SymbolicShape{"batch", 10}));
  model.graph.add_node("Softmax", {"x"}, {"y"}, {{"axis", 1}});
  model.graph.add_output("y").set_shape({"batch", 10});
  TYKE_TRY(resolve(model));  // gives "y" its type
  return save_model(model, path);
}
