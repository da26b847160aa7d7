// For growth.py: `idle_buffers MODEL COUNT` runs a model on COUNT floats and then on one, and prints the
// bytes of heap in use before and after `Session::release_buffers`.

#include <malloc.h>

#include <cstdint>
#include <cstdio>
#include <string>
#include <utility>
#include <vector>

#include "tyke/io/load_model.hpp"
#include "tyke/registry/builtin.hpp"
#include "tyke/runtime/session.hpp"

namespace {

std::size_t heap_in_use() {
  const auto heap = mallinfo2();
  return heap.uordblks + heap.hblkhd;
}

tyke::Status run_on(const tyke::Session& session, std::int64_t count) {
  const std::vector<float> zeros(static_cast<std::size_t>(count));
  TYKE_ASSIGN(const tyke::Tensor input, tyke::Tensor::borrow<float>({count}, zeros));
  return session.run({input}).status();
}

tyke::Status measure(const char* path, std::int64_t count) {
  TYKE_ASSIGN(tyke::Model model, tyke::load_model(path));
  TYKE_ASSIGN(const auto session,
              tyke::Session::create(std::move(model), tyke::builtin_kernels(), {.threads = 1}));
  TYKE_TRY(run_on(session, count));
  TYKE_TRY(run_on(session, 1));
  const std::size_t before = heap_in_use();
  session.release_buffers();
  std::printf("%zu %zu\n", before, heap_in_use());
  return {};
}

}  // namespace

int main(int count, char** arguments) {
  const tyke::Status status = count == 3 ? measure(arguments[1], std::stoll(arguments[2]))
                                         : tyke::fail(tyke::Code::bad_argument, "give a model and a count");
  if (!status.ok()) std::fprintf(stderr, "%s\n", std::string(status.message()).c_str());
  return static_cast<int>(status.code());
}
