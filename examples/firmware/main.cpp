// Runs a compiled model of one input and one output: reads input.bin, writes output.bin, and says what that
// took.

#include <cstddef>
#include <cstdint>

#include "board.hpp"
#include "model.hpp"

namespace {

alignas(64) std::byte arena[tyke_model::arena_bytes];
alignas(8) std::byte input[tyke_model::input_0_bytes];
alignas(8) std::byte output[tyke_model::output_0_bytes];

/// The element types are those that `run` takes.
template <class Input, class Output>
[[gnu::noinline]] bool run(tyke::Status (&model)(const Input*, Output*, std::byte*)) {
  return model(reinterpret_cast<const Input*>(input), reinterpret_cast<Output*>(output), arena).ok();
}

}  // namespace

bool board::start() {
  if (!board::read_file("input.bin", input)) return false;
  const std::uint32_t before = board::instructions();
  const bool has_run = run(tyke_model::run);
  board::print("instructions ", board::instructions() - before);
  board::print("stack ", board::deepest_stack());
  return has_run && board::write_file("output.bin", output);
}
