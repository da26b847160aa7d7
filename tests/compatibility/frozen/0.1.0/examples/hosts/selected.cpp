// Shows which of a few cells the host's build has selected.

#include <cstdio>
#include <string>

#include "tyke/registry/builtin.hpp"

int main() {
  for (const char* op : {"Add", "Mul", "Relu"}) {
    for (const tyke::ElementType type : {tyke::ElementType::float32, tyke::ElementType::int32}) {
      if (tyke::builtin_kernels().find("", op, 21, type) == nullptr) continue;
      std::printf("%s %s\n", op, std::string(name_of(type)).c_str());
    }
  }
}
