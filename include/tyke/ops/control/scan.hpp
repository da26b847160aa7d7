#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "tyke/core/operator.hpp"
#include "tyke/ops/control/body.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// Runs `body` on each position of the scan inputs, carrying state and stacking its other results.
/// In version 8 every argument has a leading batch axis, and each batch entry is scanned on its own.
struct Scan {
  static constexpr OpId id{"Scan"};
  static constexpr Dispatch dispatch = Dispatch::as_stored;

  const Subgraph* body = nullptr;
  std::int64_t num_scan_inputs = 0;
  std::span<const std::int64_t> scan_input_axes{};
  std::span<const std::int64_t> scan_input_directions{};
  std::span<const std::int64_t> scan_output_axes{};
  std::span<const std::int64_t> scan_output_directions{};

  void attributes(AttributeReader& read) {
    read("body", body);
    read("num_scan_inputs", num_scan_inputs);
    if (read.version() < 9) return read("directions", scan_input_directions);
    read("scan_input_axes", scan_input_axes);
    read("scan_input_directions", scan_input_directions);
    read("scan_output_axes", scan_output_axes);
    read("scan_output_directions", scan_output_directions);
  }

  struct State {
    std::size_t carried = 0;
  };

  Status prepare(Preparer& preparer, State& state) const {
    const std::size_t inputs = preparer.input_count() - (preparer.version() < 9 ? 1 : 0);
    const auto scanned = static_cast<std::size_t>(num_scan_inputs);
    if (scanned == 0 || scanned > inputs || inputs - scanned > preparer.output_count()) {
      return invalid("num_scan_inputs is {}, which does not fit {} inputs and {} outputs", num_scan_inputs,
                     inputs, preparer.output_count());
    }
    state.carried = inputs - scanned;
    const std::size_t stacked = preparer.output_count() - state.carried;
    TYKE_TRY(check_length("scan input axes", scan_input_axes, scanned));
    TYKE_TRY(check_length("scan output axes", scan_output_axes, stacked));
    TYKE_TRY(check_directions(scan_input_directions, scanned));
    TYKE_TRY(check_directions(scan_output_directions, stacked));
    return detail::check_body("body", body, inputs, preparer.output_count());
  }

  Status run(Context& context, const State& state) const {
    TYKE_ASSIGN(ValueHost* const host, context.values());
    Work work{*host, state.carried, std::vector<Value>(body->input_count),
              std::vector<Value>(body->outputs.size())};
    return context.version() < 9 ? run_batched(context, work) : run_once(context, work);
  }

 private:
  struct Work {
    ValueHost& host;
    std::size_t carried;
    std::vector<Value> arguments;
    std::vector<Value> results;
    std::vector<TensorView> sources{};        ///< One for each scan input.
    std::vector<detail::TripStack> stacks{};  ///< One for each output.
  };

  static std::int64_t entry(std::span<const std::int64_t> list, std::size_t i) {
    return i < list.size() ? list[i] : 0;
  }

  static Status check_length(const char* what, std::span<const std::int64_t> list, std::size_t length) {
    if (list.empty() || list.size() == length) return {};
    return invalid("there are {} {}, but must be {}", list.size(), what, length);
  }

  static Status check_directions(std::span<const std::int64_t> list, std::size_t length) {
    for (const std::int64_t direction : list) {
      if (direction != 0 && direction != 1)
        return invalid("a direction is {}, but must be 0 or 1", direction);
    }
    return check_length("directions", list, length);
  }

  /// Scans positions [first, first + length) of the sources into the same positions of the stacks.
  Status scan(Work& work, std::size_t first, std::size_t length) const {
    TYKE_TRY(work.host.check_trips(length));
    for (std::size_t trip = 0; trip < length; ++trip) {
      const auto position = [&](std::int64_t reversed) {
        return first + (reversed != 0 ? length - 1 - trip : trip);
      };
      TYKE_TRY(work.host.count_trip());
      for (std::size_t i = 0; i < work.sources.size(); ++i) {
        const TensorView& source = work.sources[i];
        TYKE_ASSIGN(const std::size_t axis,
                    detail::normalize_axis(entry(scan_input_axes, i), source.shape.rank()));
        TYKE_ASSIGN(
            work.arguments[work.carried + i],
            detail::copy_of_position(work.host, source, axis, position(entry(scan_input_directions, i))));
      }
      TYKE_TRY(work.host.hand_to_subgraph(*body, work.arguments, work.results));
      for (std::size_t i = 0; i < work.results.size(); ++i) {
        Value result = std::exchange(work.results[i], {});
        if (i < work.carried) {
          work.arguments[i] = std::move(result);
        } else {
          TYKE_TRY(work.stacks[i].put(work.host, position(entry(scan_output_directions, i - work.carried)),
                                      result));
        }
      }
    }
    return {};
  }

  Status run_once(Context& context, Work& work) const {
    std::size_t length = 0;
    for (std::size_t i = 0; i < work.carried; ++i) work.arguments[i] = work.host.take_input(i);
    for (std::size_t i = 0; work.carried + i < work.arguments.size(); ++i) {
      const Shape& shape = work.sources.emplace_back(context.input(work.carried + i).view()).shape;
      TYKE_ASSIGN(const std::size_t axis, detail::normalize_axis(entry(scan_input_axes, i), shape.rank()));
      if (i != 0 && shape.extent(axis) != length) {
        return invalid("the scan inputs have different lengths, {} and {}", length, shape[axis]);
      }
      length = shape.extent(axis);
    }
    for (std::size_t i = 0; i < work.results.size(); ++i) {
      work.stacks.push_back({i < work.carried ? 0 : entry(scan_output_axes, i - work.carried), length});
    }
    TYKE_TRY(scan(work, 0, length));
    for (std::size_t i = 0; i < work.results.size(); ++i) {
      if (i < work.carried) {
        TYKE_TRY(work.host.set_output(i, std::move(work.arguments[i])));
      } else {
        TYKE_ASSIGN(const Tensor stacked, work.stacks[i].finish(work.host, body->outputs[i]));
        TYKE_TRY(work.host.set_output(i, stacked));
      }
    }
    return {};
  }

  /// The batch and sequence axes are merged, so that each batch entry is one range of positions.
  Status run_batched(Context& context, Work& work) const {
    const TensorView& lengths = context.input(0).view();
    const Shape leading(context.input(1 + work.carried).shape().axes(0, 2));
    if (leading.rank() != 2) return invalid("a scan input needs a batch axis and a sequence axis");
    const std::size_t batch = leading.extent(0);
    const std::size_t longest = leading.extent(1);
    if (lengths && lengths.shape != Shape{leading[0]}) {
      return invalid("sequence_lens has shape {}, but the batch size is {}", lengths.shape, batch);
    }
    for (std::size_t i = 0; i < work.arguments.size(); ++i) {
      const TensorView& input = context.input(1 + i).view();
      const std::size_t shared = i < work.carried ? 1 : 2;
      if (Shape(input.shape.axes(0, shared)) != Shape(leading.axes(0, shared))) {
        return invalid("shape {} does not start with {}", input.shape, leading.axes(0, shared));
      }
      if (i < work.carried) continue;
      const Shape merged = detail::with_axis_inserted(Shape(input.shape.axes(2)), 0, batch * longest);
      work.sources.emplace_back(TensorView{input.type, merged, input.data});
    }
    for (std::size_t i = 0; i < work.results.size(); ++i) {
      work.stacks.push_back({0, i < work.carried ? batch : batch * longest});
    }

    for (std::size_t row = 0; row < batch; ++row) {
      const std::int64_t length = lengths ? static_cast<const std::int64_t*>(lengths.data)[row] : leading[1];
      if (length < 0 || length > leading[1]) {
        return fail(Code::run_failed, "a sequence length is {}, but must be in [0, {}]", length, longest);
      }
      TYKE_TRY(work.host.count_trip());
      for (std::size_t i = 0; i < work.carried; ++i) {
        TYKE_ASSIGN(work.arguments[i], detail::copy_of_position(work.host, context.input(1 + i), 0, row));
      }
      TYKE_TRY(scan(work, row * longest, static_cast<std::size_t>(length)));
      for (std::size_t i = 0; i < work.carried; ++i)
        TYKE_TRY(work.stacks[i].put(work.host, row, work.arguments[i]));
    }

    for (std::size_t i = 0; i < work.results.size(); ++i) {
      if (i < work.carried && batch == 0) {
        TYKE_TRY(work.host.set_output(i, work.host.input(1 + i)));
        continue;
      }
      TYKE_ASSIGN(const Tensor stacked, work.stacks[i].finish(work.host, body->outputs[i]));
      Shape shape(leading.axes(0, i < work.carried ? 1 : 2));
      shape.append(stacked.shape().axes(1));
      TYKE_TRY(detail::checked_count(shape).status());
      TYKE_TRY(work.host.set_output(i, detail::reshaped(stacked, shape)));
    }
    return {};
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
