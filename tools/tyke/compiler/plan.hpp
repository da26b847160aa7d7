#pragma once

// A model with fixed shapes, as statements on fixed places in memory.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "tyke/core/message.hpp"
#include "tyke/core/tensor.hpp"

namespace tyke::cli::compiler {

using detail::formatted;

struct Buffer {
  enum class Home : std::uint8_t { input, output, weights, arena };

  Home home = Home::arena;
  std::size_t place = 0;  ///< The input's or output's position, or the offset in the weights or the arena.
  std::size_t bytes = 0;
  std::size_t first_step = SIZE_MAX;
  std::size_t last_step = 0;
  std::vector<std::size_t> may_replace{};  ///< Buffers whose memory it may take, if they end where it starts.
};

/// A dense tensor in a buffer.
struct Operand {
  ElementType type = ElementType::undefined;
  Shape shape{};
  std::size_t buffer = 0;
  std::size_t offset = 0;  ///< In bytes.
  std::string movement{};  ///< More bytes, as C++ that follows a number: " + trip_3 * 64".

  std::size_t bytes() const { return detail::byte_size(type, shape.count()); }

  /// Another shape, so many elements further on.
  Operand part(std::size_t elements, const Shape& extents) const {
    return {type, extents, buffer, offset + detail::byte_size(type, elements), movement};
  }

  /// The part of that shape which a loop's counter picks, where the parts lie `stride` elements apart.
  Operand picked(std::string_view counter, std::size_t stride) const {
    return {type, shape, buffer, offset,
            formatted("{} + {} * {}", movement, counter, detail::byte_size(type, stride))};
  }
};

struct Step {
  /// C++, in which a number between two `mention_mark`s stands for that mention's address, and `scratch_mark`
  /// for that of the scratch. Text from a model is escaped, and so holds neither.
  std::string code;
  std::string scratch;  ///< A constant expression for its bytes, or empty.
  std::size_t layer = 0;
  std::size_t depth = 0;     ///< Of braces.
  std::size_t live_end = 0;  ///< Where the arena's tensors end during the step, and its scratch starts.
};

inline constexpr char mention_mark = '\1';
inline constexpr std::string_view scratch_mark = "\2";

/// The steps that one node gives.
struct Layer {
  std::string name;
  std::string op;
  std::size_t weight_bytes = 0;
  bool is_general = false;  ///< It calls an operator's general kernel.
};

struct Port {
  std::string name;
  Operand operand;
};

struct StoredBytes {
  std::size_t offset;
  std::shared_ptr<const std::string> bytes;
};

struct Plan {
  std::vector<Port> inputs;
  std::vector<Port> outputs;
  std::vector<Buffer> buffers;
  std::vector<Operand> mentions;
  std::vector<Step> steps;
  std::vector<Layer> layers;
  std::vector<std::pair<std::size_t, std::size_t>> loops;  ///< Their first and last steps, inner ones first.
  std::vector<StoredBytes> weights;
  std::size_t weight_bytes = 0;
  std::size_t readable_weight_bytes = 0;  ///< Tiles read past their panels, up to here.
  std::vector<std::string> declarations;
  std::vector<std::string> general_operators;
  std::vector<std::string> notes;

  std::size_t stored_bytes() const { return std::max(weight_bytes, readable_weight_bytes); }

  std::size_t tensor_bytes() const {
    std::size_t end = 0;
    for (const Step& step : steps) end = std::max(end, step.live_end);
    return end;
  }
};

/// Adds to a plan. A copy is a state to go back to.
class PlanBuilder {
 public:
  Plan plan;

  /// The steps and weights that follow count towards it.
  void start_layer(const std::string& name, const std::string& op) {
    const bool is_used = !plan.steps.empty() && plan.steps.back().layer + 1 == plan.layers.size();
    if (is_used || plan.layers.empty()) plan.layers.emplace_back();
    plan.layers.back() = {name, op, plan.layers.back().weight_bytes};
  }

  Operand add_buffer(Buffer::Home home, std::size_t place, ElementType type, const Shape& shape) {
    plan.buffers.push_back({home, place, detail::byte_size(type, shape.count())});
    return {type, shape, plan.buffers.size() - 1};
  }
  Operand temporary(ElementType type, const Shape& shape) {
    return add_buffer(Buffer::Home::arena, 0, type, shape);
  }

  /// Equal bytes are stored once.
  Operand constant(ElementType type, const Shape& shape, std::string bytes) {
    constexpr std::size_t large = 4096;
    const std::size_t alignment = bytes.size() >= large ? 64 : std::max<std::size_t>(bits_of(type) / 8, 4);
    const auto found = stored_.find(bytes);
    if (found != stored_.end() && found->second % alignment == 0)
      return add_buffer(Buffer::Home::weights, found->second, type, shape);
    const std::size_t offset = detail::round_up(plan.weight_bytes, alignment);
    plan.weight_bytes = offset + bytes.size();
    plan.layers.back().weight_bytes += bytes.size();
    plan.weights.push_back({offset, std::make_shared<const std::string>(std::move(bytes))});
    stored_[*plan.weights.back().bytes] = offset;
    return add_buffer(Buffer::Home::weights, offset, type, shape);
  }
  Operand constant(const Tensor& tensor) {
    return constant(tensor.type(), tensor.shape(),
                    {static_cast<const char*>(tensor.data()), tensor.byte_size()});
  }
  template <class T>
  Operand constant(const std::vector<T>& elements) {
    return constant(element_type_of<T>, {std::ssize(elements)}, bytes_of(elements));
  }
  template <class T>
  static std::string bytes_of(const std::vector<T>& elements) {
    return {reinterpret_cast<const char*>(elements.data()), elements.size() * sizeof(T)};
  }

  /// The operand's address, for the code of the next step.
  std::string use(const Operand& operand) {
    Buffer& buffer = plan.buffers[operand.buffer];
    buffer.first_step = std::min(buffer.first_step, plan.steps.size());
    buffer.last_step = plan.steps.size();
    plan.mentions.push_back(operand);
    return mention_mark + std::to_string(plan.mentions.size() - 1) + mention_mark;
  }

  /// Lets `result` take the memory of `operand`, if both are whole buffers of one size and the next step is
  /// the last to read that.
  void allow_in_place(const Operand& result, const Operand& operand) {
    Buffer& buffer = plan.buffers[result.buffer];
    if (result.bytes() == buffer.bytes && operand.bytes() == buffer.bytes &&
        plan.buffers[operand.buffer].bytes == buffer.bytes)
      buffer.may_replace.push_back(operand.buffer);
  }

  /// The name of a constant with this type and value.
  std::string declare(std::string_view kind, std::string_view type, const std::string& value) {
    const auto [found, is_new] = declared_.try_emplace(value, formatted("{}_{}", kind, declared_.size()));
    if (is_new)
      plan.declarations.push_back(formatted("inline constexpr {} {} = {};", type, found->second, value));
    return found->second;
  }

  void emit(std::string code, std::string scratch = {}) {
    plan.steps.push_back({std::move(code), std::move(scratch), plan.layers.size() - 1, open_.size()});
  }

  /// Starts a block such as "if (...)".
  void open(const std::string& head, bool is_loop = false) {
    emit(head + " {");
    open_.emplace_back(is_loop ? std::optional(plan.steps.size() - 1) : std::nullopt);
  }
  /// Starts a loop, and gives its counter's name.
  std::string open_loop(std::size_t trips) {
    std::string counter = formatted("trip_{}", plan.steps.size());
    open(formatted("for (std::size_t {} = 0; {} < {}; ++{})", counter, counter, trips, counter), true);
    return counter;
  }
  void close() {
    if (open_.back()) plan.loops.emplace_back(*open_.back(), plan.steps.size());
    open_.pop_back();
    emit("}");
  }

 private:
  std::unordered_map<std::string_view, std::size_t> stored_;
  std::map<std::string, std::string> declared_;
  std::vector<std::optional<std::size_t>> open_;  ///< For a loop, its first step.
};

}  // namespace tyke::cli::compiler
