#pragma once

// A model with fixed shapes as straight calls on fixed places in memory.

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "tyke/runtime/engine.hpp"

namespace tyke::cli {

struct StaticModel {
  enum class Home : std::uint8_t { input, output, weight, arena };

  struct Buffer {
    Home home = Home::arena;
    std::size_t place =
        0;  ///< The input's or output's position, the weight's number, or the offset in the arena.
    std::size_t bytes = 0;
    std::size_t first_call = 0;
    std::size_t last_call = 0;
  };

  /// A tensor in a buffer. An omitted argument has no type.
  struct Operand {
    ElementType type = ElementType::undefined;
    Shape shape{};
    std::size_t buffer = 0;
    std::size_t offset = 0;
  };

  struct Call {
    const Node* node = nullptr;
    std::vector<Operand> inputs{};
    std::vector<Operand> outputs{};
  };

  /// An input or output of the model. An output whose operand lies elsewhere is copied at the end.
  struct Port {
    const NodeArg* value = nullptr;
    Operand operand;
  };

  struct Weight {
    const NodeArg* value = nullptr;
    Tensor tensor;
  };

  std::unique_ptr<detail::Engine> engine;  ///< Owns the nodes.
  std::vector<Buffer> buffers;
  std::vector<Port> inputs;
  std::vector<Port> outputs;
  std::vector<Weight> weights;
  std::vector<Call> calls;
  std::size_t tensor_bytes = 0;
  std::size_t scratch_bytes = 0;
};

/// Runs the model once on zeros to learn its shapes. Each input's declared shape must be all numbers.
Result<StaticModel> make_static(Model model, SessionOptions options);

}  // namespace tyke::cli
