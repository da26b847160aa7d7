#pragma once

// Runs a recurrent layer. One product takes all steps' inputs to their gates; an operator supplies the step
// that adds the state's share and gives the next state.

#include <algorithm>
#include <array>
#include <cstddef>

#include "tyke/compute/convert/operands.hpp"
#include "tyke/ops/recurrent/weights.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// One direction of a layer at one time. A row is a batch entry.
template <class Real>
struct RecurrentStep {
  std::size_t batch;
  std::size_t size;  ///< Of the hidden state, and of each gate.
  std::size_t time;
  const int32* lengths;  ///< Null if every sequence is whole.
  Real* gates;           ///< The input's share and the biases.
  std::size_t gate_stride;
  Real* hidden;           ///< Dense rows, which the step updates where it is `active`.
  Real* cell;             ///< Likewise; spare memory for an operator without a cell state.
  const Real* late_bias;  ///< R's bias of the last gate, which `gates` lacks if that gate is late; or null.
  const Real* peepholes;  ///< Or null.
  const GateActivation* activations;
  Real clip;
  const GateWeights* weights;
  GateMultiplier<Real> multiply;

  bool active(std::size_t row) const {
    return lengths == nullptr || time < static_cast<std::size_t>(lengths[row]);
  }
  Real* gate(std::size_t row, std::size_t index) const { return gates + row * gate_stride + index * size; }

  /// Adds the hidden state's share to the early gates.
  Status add_state() const { return multiply(hidden, batch, weights[1], gates, gate_stride); }

  /// y += a times R's late gate.
  Status add_late(const Real* a, Real* y, std::size_t y_stride) const {
    return multiply(a, batch, weights[2], y, y_stride);
  }

  /// y += a * b, for the elements of one gate.
  void add_product(const Real* a, const Real* b, Real* y) const {
    transform_row(y, size, [](auto u, auto v, auto sum) { return math::multiply_add(u, v, sum); }, a, b, y);
  }

  /// Clips `count` neighbouring gates, and applies activation number `function` to them.
  void activate(std::size_t function, Real* values, std::size_t count = 1) const {
    activate_gates(activations[function], clip, values, values, count * size);
  }
};

template <class Real>
class RecurrentDriver {
 public:
  using Advance = FunctionRef<Status(const RecurrentStep<Real>&)>;

  RecurrentDriver(const ops::RecurrentLayer& layer, const CellForm& form, const RecurrentPlan& plan,
                  const LayerWeights& prepared, Advance advance)
      : layer_(layer),
        form_(form),
        plan_(plan),
        width_(form.gates * plan.hidden),
        weights_(prepared),
        advance_(advance) {}

  /// `format` is that of the weights; null for double.
  [[gnu::noinline]] Status run(Context& context, const MatrixFormat* format) {
    TYKE_TRY(read_lengths(context.input<int32>(sequence_lengths)));
    if (weights_[0][0].product == nullptr) TYKE_TRY(find_weights(context, format));
    for (const RecurrentInput input :
         {sequence_input, gate_biases, initial_hidden, initial_cell, peephole_weights}) {
      TYKE_ASSIGN(inputs_[input], read_as<Real>(context, context.input(input)));
    }
    for (std::size_t i = 0; i < outputs_.size(); ++i) {
      TYKE_ASSIGN(outputs_[i], write_as<Real>(context, context.output(i)));
    }
    std::array<RecurrentStep<Real>, 2> steps{};
    for (std::size_t direction = 0; direction < plan_.directions; ++direction) {
      TYKE_TRY(start(context, direction, steps[direction]));
    }
    TYKE_TRY(run_directions(context, steps));
    for (std::size_t i = 0; i < outputs_.size(); ++i) write_back(outputs_[i], context.output(i));
    return {};
  }

 private:
  Status read_lengths(In<int32> lengths) {
    if (!lengths) return {};
    lengths_ = lengths.data();
    for (const int32 length : std::span(lengths_, plan_.batch)) {
      if (length < 0 || static_cast<std::size_t>(length) > plan_.steps) {
        return fail(Code::run_failed, "sequence_lens holds {}, but X has {} steps", length, plan_.steps);
      }
    }
    return {};
  }

  /// Finds the weights that were not prepared. Every step reads R, so packing it pays even for one call.
  Status find_weights(Context& context, const MatrixFormat* format) {
    if (!weights_[0][0].matrix.packed())
      locate_weights(input_weights, context.input(input_weights), form_, format, weights_);
    if (weights_[0][1].matrix.packed()) return {};
    locate_weights(state_weights, context.input(state_weights), form_, format, weights_);
    if constexpr (std::is_same_v<Real, float>) {
      for (std::size_t i = 0; plan_.steps > 1 && i < 2 * plan_.directions; ++i) {
        auto& [matrix, depth, columns, product] = weights_[i / 2][1 + i % 2];
        TYKE_ASSIGN(std::byte* const memory,
                    context.scratch<std::byte>(packed_bytes(depth, columns, format)));
        matrix = pack_matrix(matrix, depth, columns, memory);
      }
    }
    return {};
  }

  /// Sets a direction's first state, and its gates at all times.
  Status start(Context& context, std::size_t direction, RecurrentStep<Real>& step) const {
    const std::size_t size = plan_.hidden;
    const std::size_t rows = plan_.steps * plan_.batch;
    const auto part = [&](RecurrentInput input, std::size_t offset) {
      return inputs_[input] != nullptr ? inputs_[input] + offset : nullptr;
    };
    const Real* const bias = part(gate_biases, direction * 2 * width_);
    const std::size_t early = form_.early_gates * size;
    TYKE_ASSIGN(Real* const gates, context.scratch<Real>(rows * width_));
    TYKE_ASSIGN(Real* const states, context.scratch<Real>(2 * plan_.batch * size));
    step = {.batch = plan_.batch,
            .size = size,
            .time = 0,
            .lengths = lengths_,
            .gates = gates,
            .gate_stride = plan_.input_row(0, 1) * width_,
            .hidden = states,
            .cell = states + plan_.batch * size,
            .late_bias = part(gate_biases, (direction * 2 + 1) * width_ + early),
            .peepholes = part(peephole_weights, direction * 3 * size),
            .activations = plan_.activations[direction].data(),
            .clip = layer_.clip,
            .weights = weights_[direction].data(),
            .multiply = {&context, nullptr}};
    for (std::size_t row = 0; row < plan_.batch; ++row) {
      const std::size_t offset = plan_.state_row(direction, row) * size;
      copy_or_zero(part(initial_hidden, offset), step.hidden + row * size);
      copy_or_zero(part(initial_cell, offset), step.cell + row * size);
    }
    if (rows == 0) return {};
    for (std::size_t i = 0; i < width_; ++i)
      gates[i] = bias == nullptr ? 0 : bias[i] + (i < early ? bias[width_ + i] : 0);
    for (std::size_t row = 1; row < rows; ++row) std::copy_n(gates, width_, gates + row * width_);
    return step.multiply(inputs_[sequence_input], rows, step.weights[0], gates, width_);
  }

  /// Two directions take a thread each, unless there are more threads and each step has work for them.
  Status run_directions(Context& context, std::array<RecurrentStep<Real>, 2>& steps) const {
    constexpr std::size_t work_worth_sharing = 1 << 21;
    constexpr std::size_t work_that_must_stop = 1 << 30;  // only a shared step can stop midway
    const std::size_t step_work = plan_.batch * width_ * plan_.hidden;
    const std::size_t threads = context.concurrency();
    if (plan_.directions == 1 || threads == 1 || weights_[0][0].product != nullptr ||
        step_work >= (threads > 2 ? work_worth_sharing : work_that_must_stop)) {
      for (std::size_t direction = 0; direction < plan_.directions; ++direction) {
        TYKE_TRY(run_direction(context, direction, steps[direction]));
      }
      return {};
    }
    for (RecurrentStep<Real>& step : steps) {
      step.multiply.context = nullptr;
      TYKE_ASSIGN(step.multiply.workspace, context.scratch<float>(any_gemm_workspace));
    }
    context.parallel_for(2, plan_.steps * (step_work / 4 + 256),
                         [&](std::size_t begin, std::size_t end, std::size_t) {
                           // Only taking scratch can fail, which a step with a workspace does not do.
                           for (std::size_t direction = begin; direction < end; ++direction)
                             (void)run_direction(context, direction, steps[direction]);
                         });
    return {};
  }

  /// Going backwards, a short sequence keeps its first state until its last element comes.
  [[gnu::noinline]] Status run_direction(const Context& context, std::size_t direction,
                                         RecurrentStep<Real> step) const {
    const bool backwards = direction == 1 || layer_.direction == ops::Direction::reverse;
    const std::size_t size = plan_.hidden;
    Real* const gates = step.gates;
    for (std::size_t done = 0; done < plan_.steps && !context.stopped(); ++done) {
      step.time = backwards ? plan_.steps - 1 - done : done;
      step.gates = gates + plan_.input_row(step.time, 0) * width_;
      step.multiply.backwards = done % 2 != 0;
      TYKE_TRY(advance_(step));
      for (std::size_t row = 0; outputs_[0] != nullptr && row < plan_.batch; ++row) {
        copy_or_zero(step.active(row) ? step.hidden + row * size : nullptr,
                     outputs_[0] + plan_.output_row(step.time, direction, row) * size);
      }
    }
    for (std::size_t row = 0; row < plan_.batch; ++row) {
      const std::size_t offset = plan_.state_row(direction, row) * size;
      if (outputs_[1] != nullptr) std::copy_n(step.hidden + row * size, size, outputs_[1] + offset);
      if (outputs_[2] != nullptr) std::copy_n(step.cell + row * size, size, outputs_[2] + offset);
    }
    return {};
  }

  void copy_or_zero(const Real* state, Real* target) const {
    state != nullptr ? std::copy_n(state, plan_.hidden, target) : std::fill_n(target, plan_.hidden, Real{0});
  }

  const ops::RecurrentLayer& layer_;
  const CellForm& form_;
  const RecurrentPlan& plan_;
  std::size_t width_;  // of all gates
  LayerWeights weights_;
  Advance advance_;
  const int32* lengths_ = nullptr;
  std::array<const Real*, peephole_weights + 1> inputs_{};
  std::array<Real*, 3> outputs_{};
};

/// The kernel of an operator with a `layer`, a `form` and `Status advance(const RecurrentStep<Real>&)`.
template <class Op>
struct Recurrent {
  static constexpr Dispatch dispatch = Dispatch::blockwise;

  Op op;

  using State = LayerWeights;
  using Plan = RecurrentPlan;

  template <class T>
  Status prepare([[maybe_unused]] Preparer& preparer, [[maybe_unused]] State& state) const {
    if constexpr (std::is_same_v<T, double>) {
      return {};
    } else {
      return pack_layer_weights(preparer, Op::form, matrix_format_for<T>(preparer.type(sequence_input)),
                                state);
    }
  }

  Status plan(Planner& planner, Plan& plan) const {
    return plan_recurrent(planner, op.layer, Op::form, plan);
  }

  template <class T>
  Status run(Context& context, const State& state, const Plan& plan, [[maybe_unused]] In<T> x) const {
    const MatrixFormat* format = nullptr;
    if constexpr (!std::is_same_v<T, double>) format = matrix_format_for<T>(x.type());
    return run_as<Compute<T>>(context, state, plan, format);
  }

 private:
  template <class Real>
  Status run_as(Context& context, const State& state, const Plan& plan, const MatrixFormat* format) const {
    const auto advance = [this](const RecurrentStep<Real>& step) { return op.advance(step); };
    return RecurrentDriver<Real>(op.layer, Op::form, plan, state, advance).run(context, format);
  }
};

}  // namespace tyke::detail::inline TYKE_ISA
