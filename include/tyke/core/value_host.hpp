#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "tyke/core/attributes.hpp"
#include "tyke/core/value.hpp"

namespace tyke {

/// A session, as kernels of sequences, maps, optionals and control flow see it. `Context::values` gives it.
class ValueHost {
 public:
  /// `none` for an omitted input or an empty optional.
  virtual const Value& input(std::size_t index) const = 0;

  /// The input, moved out of the session if nothing reads it later, so that its memory can be changed in
  /// place. The kernel must not read that input again.
  virtual Value take_input(std::size_t index) = 0;

  /// The node's static types; unknown for an omitted argument.
  virtual ValueType input_type(std::size_t index) const = 0;
  virtual ValueType output_type(std::size_t index) const = 0;

  /// Hands over an output without a copy. Does nothing for an omitted output.
  virtual Status set_output(std::size_t index, Value value) = 0;

  /// A tensor from the session's buffers, within its memory limit, with numbers uninitialised.
  virtual Result<Tensor> make_tensor(ElementType type, const Shape& shape) = 0;

  /// Fails if so many more bytes would pass the memory limit. Call it before filling strings or sequences.
  virtual Status check_room(std::uint64_t bytes) = 0;

  /// Runs a graph attribute of this node, which also sees the enclosing graphs' values.
  virtual Status run_subgraph(const Subgraph& subgraph, std::span<const Value> inputs,
                              std::span<Value> outputs) = 0;

  /// The same, but it empties `inputs`, so the graph may overwrite those that nothing else holds.
  virtual Status hand_to_subgraph(const Subgraph& subgraph, std::span<Value> inputs,
                                  std::span<Value> outputs) = 0;

  /// Whether a Loop's body computes its condition from nothing that changes between trips, the previous
  /// condition aside. If such a condition holds after one trip, it holds after all.
  virtual bool has_steady_condition(const Subgraph& body) const = 0;

  /// Fails if so many more trips would pass the run's limit.
  virtual Status check_trips(std::uint64_t count) const = 0;

  /// Call before each trip of a loop. Fails once the run is cancelled, or past its limit of trips or time.
  virtual Status count_trip() = 0;

 protected:
  ~ValueHost() = default;
};

}  // namespace tyke
