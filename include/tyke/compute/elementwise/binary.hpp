#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <type_traits>

#include "tyke/compute/elementwise/elementwise.hpp"
#include "tyke/core/stop_meter.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// `shape` followed by ones, so that its first axis broadcasts to `axis` of a tensor of this rank.
inline Shape aligned_at(Shape shape, std::size_t axis, std::size_t rank) {
  shape.resize(rank - axis, 1);
  return shape;
}

/// How two operands broadcast: as in NumPy or, before opset 7, only the second to the first and only on
/// request.
class Broadcasting {
 public:
  [[gnu::noinline]] void attributes(AttributeReader& read) {
    legacy_ = read.version() < 7;
    if (!legacy_) return;
    read("broadcast", requested_);
    read("axis", axis_);
  }

  [[gnu::noinline]] Status plan(Planner& planner) const {
    const Shape& a = planner.shape(0);
    const Shape& b = planner.shape(1);
    if (a == b) return planner.output(0, a);
    if (!legacy_) {
      TYKE_ASSIGN(const Shape shape, broadcast_shapes(a, b));
      return planner.output(0, shape);
    }
    if (!requested_) return invalid("shapes {} and {} differ, and 'broadcast' is not set", a, b);
    if (!broadcasts_to(second_shape(a, b), a) || (places_by_axis(b) && !start(a, b))) {
      return invalid("shape {} does not broadcast to {}{}", b, a, axis_ ? " at the given axis" : "");
    }
    return planner.output(0, a);
  }

  [[gnu::noinline]] void run(const Context& context, BoundLoop loop, const Codec* codec, const TensorView& a,
                             const TensorView& b, const TensorView& output) const {
    if (!axis_) return ElementMap{loop, codec, &output, {&a, &b}}.run(context);
    const TensorView aligned{b.type, second_shape(a.shape, b.shape), b.data};
    ElementMap{loop, codec, &output, {&a, &aligned}}.run(context);
  }

 private:
  bool places_by_axis(const Shape& b) const { return requested_ && axis_ && b.count() != 1; }

  /// The axis of `a` at which `b` starts, if it fits there.
  std::optional<std::size_t> start(const Shape& a, const Shape& b) const {
    const auto rank = static_cast<std::int64_t>(a.rank());
    const std::int64_t axis = axis_.value_or(0) + (axis_.value_or(0) < 0 ? rank : 0);
    if (axis < 0 || axis > rank - static_cast<std::int64_t>(b.rank())) return std::nullopt;
    return static_cast<std::size_t>(axis);
  }

  /// The second operand's shape as NumPy would need it.
  Shape second_shape(const Shape& a, const Shape& b) const {
    const std::optional<std::size_t> axis = places_by_axis(b) ? start(a, b) : std::nullopt;
    return axis ? aligned_at(b, *axis, a.rank()) : b;
  }

  std::optional<std::int64_t> axis_;
  bool legacy_ = false;
  bool requested_ = false;
};

/// Drives an operator that is a formula of two elements: `op(a, b)`, on batches if it takes them. It may have
/// `attributes`, and `Status check(ElementType)` to refuse a type that those rule out.
template <class Op>
struct Binary {
  static constexpr Dispatch dispatch = Dispatch::blockwise;
  static constexpr bool in_place = true;

  Op op{};
  Broadcasting broadcasting{};

  void attributes(AttributeReader& read) {
    if constexpr (requires { op.attributes(read); }) op.attributes(read);
    broadcasting.attributes(read);
  }

  Status plan(Planner& planner) const {
    if constexpr (requires { op.check(planner.type(0)); }) TYKE_TRY(op.check(planner.type(0)));
    return broadcasting.plan(planner);
  }

  template <class T>
  void run(Context& context, In<T> a, In<T> b, Out<> output) const {
    if constexpr (std::is_same_v<T, string>) {
      auto* const results = static_cast<decltype(op(a[0], b[0]))*>(output.data());
      StopMeter meter(context);
      const auto visit = [&](std::size_t index, std::size_t i, std::size_t j) {
        if (!meter.stops(a[i].size())) results[index] = op(a[i], b[j]);
      };
      for_each_broadcast(output.shape(), visit, a.shape(), b.shape());
    } else {
      using Argument = ArgumentOf<Op, T>;
      broadcasting.run(context, bind_loop<Argument, Argument>(op), codec_for<T>(a.type()), a, b, output);
    }
  }
};

}  // namespace tyke::detail::inline TYKE_ISA
