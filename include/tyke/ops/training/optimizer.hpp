#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "tyke/compute/convert/operands.hpp"
#include "tyke/compute/elementwise/broadcast_index.hpp"
#include "tyke/core/operator.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// One element of an optimised tensor, with what belongs to it. An update changes all but the gradient.
struct TrainedElement {
  double value;
  double gradient;
  std::array<double, 2> history;
};

/// The learning rate R and the update count T.
struct Schedule {
  double rate = 0;
  std::int64_t count = 0;

  [[gnu::noinline]] static Result<Schedule> read(const Context& context) {
    Schedule schedule;
    const TensorView& rate = context.input(0).view();
    TYKE_TRY(expect_one_element(rate));
    convert(rate.type, rate.data, 0, ElementType::float64, &schedule.rate, 0, 1);
    TYKE_ASSIGN(schedule.count, integer_scalar(context.input(1)));
    return schedule;
  }
};

/// The arguments of an optimiser. After R and T come all the tensors, all their gradients, and then all of
/// each kind of history. The outputs are in the same order, without the gradients.
struct OptimizerLayout {
  std::size_t histories;

  /// The outputs for one tensor all have the shape to which its inputs broadcast.
  [[gnu::noinline]] Status plan(Planner& planner) const {
    const std::size_t tensors = planner.output_count() / (1 + histories);
    if (planner.output_count() != tensors * (1 + histories) ||
        planner.input_count() != input(2 + histories, 0, tensors)) {
      return invalid("n tensors need 2 + {}n inputs and {}n outputs, not {} and {}", 2 + histories,
                     1 + histories, planner.input_count(), planner.output_count());
    }
    for (std::size_t tensor = 0; tensor < tensors; ++tensor) {
      Shape shape;
      for (std::size_t kind = 0; kind < 2 + histories; ++kind) {
        const std::size_t index = input(kind, tensor, tensors);
        if (!planner.has_input(index)) return invalid("input {} is omitted", index);
        TYKE_ASSIGN(shape, broadcast_shapes(shape, planner.shape(index)));
      }
      for (std::size_t kind = 0; kind <= histories; ++kind)
        TYKE_TRY(planner.output(kind * tensors + tensor, shape));
    }
    return {};
  }

  /// Updates every element, in double.
  [[gnu::noinline]] Status run(Context& context, FunctionRef<void(TrainedElement&)> update) const {
    const std::size_t tensors = context.output_count() / (1 + histories);
    for (std::size_t tensor = 0; tensor < tensors; ++tensor) {
      const auto scope = context.scratch_scope();
      const Shape* shape = nullptr;
      std::array<const double*, 4> inputs{};
      std::array<double*, 3> outputs{};
      for (std::size_t kind = 0; kind < 2 + histories; ++kind) {
        TYKE_ASSIGN(inputs[kind], read_as<double>(context, context.input(input(kind, tensor, tensors))));
      }
      for (std::size_t kind = 0; kind <= histories; ++kind) {
        const TensorView& output = context.output(kind * tensors + tensor).view();
        TYKE_ASSIGN(outputs[kind], write_as<double>(context, output));
        if (output) shape = &output.shape;
      }
      for (std::size_t i = 0, count = shape != nullptr ? shape->count() : 0; i < count; ++i) {
        const auto element = [&](std::size_t kind) {
          if (inputs[kind] == nullptr) return 0.0;
          return inputs[kind]
                       [broadcast_source(i, context.input(input(kind, tensor, tensors)).shape(), *shape)];
        };
        TrainedElement parameter{element(0), element(1), {element(2), element(3)}};
        update(parameter);
        for (std::size_t kind = 0; kind <= histories; ++kind) {
          if (outputs[kind] != nullptr)
            outputs[kind][i] = kind == 0 ? parameter.value : parameter.history[kind - 1];
        }
      }
      for (std::size_t kind = 0; kind <= histories; ++kind)
        write_back(outputs[kind], context.output(kind * tensors + tensor));
    }
    return {};
  }

 private:
  static std::size_t input(std::size_t kind, std::size_t tensor, std::size_t tensors) {
    return 2 + kind * tensors + tensor;
  }
};

}  // namespace tyke::detail::inline TYKE_ISA
