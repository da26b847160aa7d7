// LSTM, GRU and RNN with their usual settings, as a loop of products and formulas.

#include <algorithm>

#include "loops.hpp"
#include "products.hpp"

namespace tyke::cli::compiler {
namespace {

/// One direction of a layer.
class Recurrence {
 public:
  enum Input : std::uint8_t { x, w, r, b, lengths, initial_h, initial_c, peepholes };

  Recurrence(Tracer& tracer, const Node& node, std::size_t direction)
      : tracer_(tracer),
        node_(node),
        direction_(direction),
        batch_(tracer.shape(node.input(x)).extent(1)),
        hidden_(tracer.shape(node.input(r)).extent(2)),
        gates_(tracer.shape(node.input(r)).extent(1) / hidden_) {}

  /// The states are those of all directions. `all_h` is null if it is not wanted.
  void emit(const Operand* all_h, const Operand& last_h, const Operand& last_c) {
    const Operand input = tracer_.operand(node_.input(x));
    const Operand h = start(last_h, initial_h);
    const Operand c = is_op(node_, OpName::LSTM) ? start(last_c, initial_c) : h;
    const std::string trip = tracer_.open_loop(input.shape.extent(0));
    const bool backwards = direction_ == 1 || node_.string("direction") == "reverse";
    const std::string time = backwards ? formatted("({} - {})", input.shape[0] - 1, trip) : trip;
    const Operand now = input.part(0, {input.shape[1], input.shape[2]}).picked(time, input.shape.count(1));
    const Operand from_input = product(now, w, 0, gates_);
    is_op(node_, OpName::GRU) ? step_gru(from_input, h) : step(product(h, r, 0, gates_, from_input), h, c);
    if (all_h != nullptr) emit_copy(tracer_, own_part(*all_h).picked(time, all_h->shape.count(1)), h);
    tracer_.close();
  }

 private:
  Shape state_shape() const {
    return {static_cast<std::int64_t>(batch_), static_cast<std::int64_t>(hidden_)};
  }
  Operand own_part(const Operand& states) const {
    return states.part(direction_ * batch_ * hidden_, state_shape());
  }

  Operand start(const Operand& states, Input initial) {
    const bool is_given = node_.input(initial) != nullptr;
    emit_copy(
        tracer_, own_part(states),
        is_given ? own_part(tracer_.operand(node_.input(initial))) : tracer_.constant(std::vector{0.0F}));
    return own_part(states);
  }

  /// With the weights and biases of `count` gates from `first` on.
  Operand product(const Operand& operand, Input weights, std::size_t first, std::size_t count,
                  std::optional<Operand> residual = {}) {
    const Tensor& tensor = tracer_.sample(node_.input(weights));
    const std::size_t depth = tensor.shape().extent(2);
    FloatEpilogue epilogue{.residual = std::move(residual)};
    if (const std::vector<float> biases = tracer_.known_floats(node_.input(b)); !biases.empty()) {
      const auto own = std::span(biases).subspan(
          ((2 * direction_ + (weights == r ? 1 : 0)) * gates_ + first) * hidden_, count * hidden_);
      epilogue.bias.assign(own.begin(), own.end());
    }
    const Operand y = tracer_.temporary(ElementType::float32,
                                        {state_shape()[0], static_cast<std::int64_t>(count * hidden_)});
    emit_float_product(tracer_, matrix_window(batch_, depth, count * hidden_), operand,
                       {tensor, depth, 1, (direction_ * gates_ + first) * hidden_ * depth}, epilogue, y);
    return y;
  }

  Strided gate(const Operand& gates, std::size_t index = 0) const {
    return {gates.part(index * hidden_, state_shape()), {gates.shape[1], 1}};
  }

  void update(const Operand& state, const std::string& expression, const std::vector<Strided>& operands) {
    emit_map(tracer_, state_shape(), gate(state), formatted("return {};", expression), operands);
  }

  /// An LSTM's gates are input, output, forget and cell.
  void step(const Operand& gates, const Operand& h, const Operand& c) {
    if (is_op(node_, OpName::RNN)) return update(h, "v2::tanh(x0)", {gate(gates)});
    update(c, "v2::sigmoid(x0) * x1 + v2::sigmoid(x2) * v2::tanh(x3)",
           {gate(gates, 2), gate(c), gate(gates, 0), gate(gates, 3)});
    update(h, "v2::sigmoid(x0) * v2::tanh(x1)", {gate(gates, 1), gate(c)});
  }

  /// Its gates are update, reset and hidden.
  void step_gru(const Operand& from_input, const Operand& h) {
    const Operand from_state = product(h, r, 0, 2);
    const bool resets_last = node_.integer("linear_before_reset", 0) != 0;
    const Operand reset = tracer_.temporary(ElementType::float32, state_shape());
    const Operand before = resets_last ? product(h, r, 2, 1) : h;
    update(reset, "v2::sigmoid(x0 + x1) * x2", {gate(from_input, 1), gate(from_state, 1), gate(before)});
    const Operand candidate = resets_last ? reset : product(reset, r, 2, 1);
    emit_map(tracer_, state_shape(), gate(h),
             "const auto kept = v2::sigmoid(x0 + x1); return (V(1) - kept) * v2::tanh(x2 + x3) + kept * x4;",
             {gate(from_input, 0), gate(from_state, 0), gate(from_input, 2), gate(candidate), gate(h)});
  }

  Tracer& tracer_;
  const Node& node_;
  std::size_t direction_;
  std::size_t batch_;
  std::size_t hidden_;
  std::size_t gates_;
};

bool has_usual_activations(const Node& node) {
  const Attribute* const given = node.attribute("activations");
  const std::vector<std::string> usual =
      is_op(node, OpName::LSTM)  ? std::vector<std::string>{"Sigmoid", "Tanh", "Tanh"}
      : is_op(node, OpName::GRU) ? std::vector<std::string>{"Sigmoid", "Tanh"}
                                 : std::vector<std::string>{"Tanh"};
  for (std::size_t i = 0; given != nullptr && i < given->strings.size(); ++i) {
    if (given->strings[i] != usual[i % usual.size()]) return false;
  }
  return true;
}

}  // namespace

bool translate_recurrence(Tracer& tracer, const Node& node) {
  using enum Recurrence::Input;
  if (!is_op(node, {OpName::LSTM, OpName::GRU, OpName::RNN})) return false;
  const Tensor& input = tracer.sample(node.input(x));
  for (const Recurrence::Input weights : {w, r, b, lengths}) {
    if (node.input(weights) != nullptr && tracer.known(node.input(weights)) == nullptr) return false;
  }
  const auto is_whole = [&](float length) { return length == static_cast<float>(input.shape()[0]); };
  if (input.type() != ElementType::float32 || input.size() == 0 || node.input(peepholes) != nullptr ||
      node.attribute("clip") != nullptr || node.integer("layout", 0) != 0 ||
      node.integer("input_forget", 0) != 0 || !has_usual_activations(node) ||
      !std::ranges::all_of(tracer.known_floats(node.input(lengths)), is_whole))
    return false;
  const Shape& recurrent = tracer.shape(node.input(r));
  const auto state = [&](std::size_t output) {
    return node.output(output) != nullptr
               ? tracer.define(node.output(output))
               : tracer.temporary(ElementType::float32, {recurrent[0], input.shape()[1], recurrent[2]});
  };
  const Operand all_h = state(0);
  const Operand last_h = state(1);
  const Operand last_c = state(2);
  for (std::size_t direction = 0; direction < recurrent.extent(0); ++direction)
    Recurrence(tracer, node, direction).emit(node.output() != nullptr ? &all_h : nullptr, last_h, last_c);
  return true;
}

}  // namespace tyke::cli::compiler
