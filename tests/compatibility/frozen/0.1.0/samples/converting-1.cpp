#include "tyke/graph/convert_floats.hpp"

tyke::Status shrink(tyke::Model& model) {
  return tyke::convert_floats(model, {.to = tyke::ElementType::bfloat16, .keep_io_types = true}).status();
}
