#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>

#include "tyke/compute/convert/operands.hpp"
#include "tyke/compute/elementwise/cursor.hpp"
#include "tyke/compute/reduce/lines.hpp"
#include "tyke/compute/reduce/normalize_row.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// Accepts any float type for `stash_type`, and 0, which some exporters write for the default. Statistics are
/// always at least as precise as float.
inline void read_stash_type(AttributeReader& read) {
  ElementType type = ElementType::undefined;
  read("stash_type", type);
  if (type != ElementType::undefined && !float_types.contains(type))
    read.reject(invalid("'stash_type' must be a float type, not {}", type));
}

/// Normalises each line that spans the axes from `axis` on. The inputs are X, a scale and an optional bias.
/// The outputs are Y, then optionally the mean (unless the centre is zero) and the inverse deviation.
struct LayerNorm {
  std::int64_t axis;
  float epsilon;
  Centre centre;

  [[gnu::noinline]] Status plan(Planner& planner) const {
    const Shape& shape = planner.shape(0);
    TYKE_TRY(normalize_axis(axis, shape.rank()).status());
    for (const std::size_t parameter : {1U, 2U}) {
      if (planner.has_input(parameter) && !broadcasts_to(planner.shape(parameter), shape)) {
        return invalid("a scale or bias of shape {} does not broadcast to {}", planner.shape(parameter),
                       shape);
      }
    }
    Shape statistics(shape.axes(0, first_axis(shape)));
    statistics.resize(shape.rank(), 1);
    TYKE_TRY(planner.output(1, statistics));
    TYKE_TRY(planner.output(2, statistics));
    return planner.output(0, shape);
  }

  /// Y is a tensor of T, or of the narrow float that `codec` converts. The other arguments may be of any
  /// float type.
  template <std::floating_point T>
  Status run(Context& context, const Codec* codec) const {
    return run<T>(context, codec, context.input(0));
  }

  /// The same, with `x` in place of input 0.
  template <std::floating_point T>
  Status run(Context& context, const Codec* codec, TensorView x) const {
    TensorView y = context.output(0);
    const Lines lines = Lines::from(x.shape, first_axis(x.shape));
    const TensorView& mean_output = centre == Centre::mean ? context.output(1).view() : omitted_tensor;
    const TensorView& deviation_output = context.output(centre == Centre::mean ? 2 : 1).view();
    TYKE_ASSIGN(T* const means, write_as<T>(context, mean_output));
    TYKE_ASSIGN(T* const inverse_deviations, write_as<T>(context, deviation_output));
    TYKE_ASSIGN(const Parameter<T> scale, read_parameter<T>(context, context.input(1), x.shape));
    TYKE_ASSIGN(const Parameter<T> bias, read_parameter<T>(context, context.input(2), x.shape));
    if (x.type != y.type) {
      TYKE_ASSIGN(const T* const converted, read_as<T>(context, x));
      TYKE_ASSIGN(y.data, write_as<T>(context, y));
      x.data = const_cast<T*>(converted);  // NOLINT(cppcoreguidelines-pro-type-const-cast): only read
      x.type = y.type = element_type_of<T>;
      codec = nullptr;
    }

    const auto normalize = [&](const T* source, T* target, std::size_t line) {
      const RowStatistics<T> found =
          normalize_row(source, target, lines.length, scale.of(line), bias.of(line), epsilon, centre);
      if (means != nullptr) means[line] = found.mean;
      if (inverse_deviations != nullptr) inverse_deviations[line] = found.inverse_deviation;
    };
    TYKE_TRY(map_lines<T>(context, lines, codec, x, y, normalize));
    for (std::size_t line = 0; lines.length == 0 && line < lines.outer; ++line)
      normalize(nullptr, nullptr, line);
    write_back(static_cast<const T*>(y.data), context.output(0));
    write_back(means, mean_output);
    write_back(inverse_deviations, deviation_output);
    return {};
  }

 private:
  /// A scale or bias with an element for each of a line's.
  template <class T>
  struct Parameter {
    const T* data;
    std::size_t step;  ///< From one line to the next; 0 if all share one.

    const T* of(std::size_t line) const { return data + line * step; }
  };

  std::size_t first_axis(const Shape& shape) const {
    return axis < 0 ? shape.rank() - static_cast<std::size_t>(-axis) : static_cast<std::size_t>(axis);
  }

  template <class T>
  Result<Parameter<T>> read_parameter(Context& context, const TensorView& given, const Shape& shape) const {
    TYKE_ASSIGN(const T* const values, read_as<T>(context, given));
    if (!given) return Parameter<T>{nullptr, 0};
    const std::size_t line_rank = shape.rank() - first_axis(shape);
    const std::size_t length = shape.count(first_axis(shape));
    const bool shared =
        given.shape.rank() <= line_rank || given.shape.count(0, given.shape.rank() - line_rank) == 1;
    const std::size_t count = shared ? length : shape.count();
    if (given.size() == count) return Parameter<T>{values, shared ? 0 : length};

    TYKE_ASSIGN(T* const expanded, context.scratch<T>(count));
    Cursor cursor = Cursor::broadcasting(given.shape, shape);
    for (std::size_t i = 0; i < count; ++i, cursor.advance(1)) expanded[i] = values[cursor.offset()];
    return Parameter<T>{expanded, shared ? 0 : length};
  }
};

/// Drives an operator with the fields `axis` and `epsilon`, and a `centre`.
template <class Op>
struct NormalizeLayer {
  static constexpr Dispatch dispatch = Dispatch::blockwise;
  static constexpr DispatchOn dispatch_on = DispatchOn::input(1);  // the scale, whose type Y has
  static constexpr bool in_place = true;

  Op op{};

  void attributes(AttributeReader& read) {
    read("axis", op.axis);
    read("epsilon", op.epsilon);
    read_stash_type(read);
  }

  Status plan(Planner& planner) const { return LayerNorm{op.axis, op.epsilon, Op::centre}.plan(planner); }

  template <class T>
  Status run(Context& context, Out<T> y) const {
    return LayerNorm{op.axis, op.epsilon, Op::centre}.template run<Compute<T>>(context,
                                                                               codec_for<T>(y.type()));
  }
};

}  // namespace tyke::detail::inline TYKE_ISA
