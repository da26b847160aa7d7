#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "tyke/core/operator.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// How Pack and Unpack lay out codes: `group` digits of this radix make a number of `width` bits.
struct CodeGroups {
  std::uint64_t radix;
  std::size_t group;
  std::uint64_t limit;  ///< radix ^ group.
  std::size_t width;

  static Result<CodeGroups> of(std::optional<std::int64_t> bits, std::optional<std::int64_t> radix,
                               std::optional<std::int64_t> per_group) {
    if (bits.has_value() == radix.has_value() || radix.has_value() != per_group.has_value())
      return invalid("give either 'bits', or both 'radix' and 'group_size'");
    if (bits && (*bits < 1 || *bits > 8)) return invalid("bits is {}, but must be 1 to 8", *bits);
    const std::int64_t base = bits ? std::int64_t{1} << *bits : radix.value_or(0);
    const std::int64_t digits = per_group.value_or(1);
    if (base < 2 || base > 256 || digits < 1)
      return invalid("radix is {} and group_size {}, but they must be 2 to 256 and positive", base, digits);
    std::int64_t limit = 1;
    for (std::int64_t digit = 0; digit < digits; ++digit) {
      if (__builtin_mul_overflow(limit, base, &limit))
        return invalid("a group of {} codes of radix {} does not fit 63 bits", digits, base);
    }
    const auto count = static_cast<std::uint64_t>(limit);
    return CodeGroups{static_cast<std::uint64_t>(base), static_cast<std::size_t>(digits), count,
                      static_cast<std::size_t>(std::bit_width(count - 1))};
  }

  /// The words that hold so many codes, of which there are at most `max_elements`.
  std::int64_t words(std::size_t codes, ElementType word) const {
    const std::uint64_t bits = std::uint64_t{ceil_div(codes, group)} * width;
    return static_cast<std::int64_t>((bits + bits_of(word) - 1) / bits_of(word));
  }
};

/// The bits of one row of a uint8 or uint32 tensor along an axis, lowest first. Rows count the other axes.
class BitRow {
 public:
  BitRow(const TensorView& words, std::size_t axis, std::size_t row)
      : word_bytes_(bits_of(words.type) / 8), stride_(words.shape.count(axis + 1) * word_bytes_) {
    const std::size_t inner = words.shape.count(axis + 1);
    bytes_ = static_cast<std::uint8_t*>(words.data) +
             (row / inner * words.shape.count(axis) + row % inner) * word_bytes_;
  }

  /// The row must have started as zeros.
  void write(std::uint64_t value, std::size_t width) {
    each_piece(width, [&](std::uint8_t& byte, std::size_t shift, std::size_t done) {
      byte = static_cast<std::uint8_t>(byte | (value >> done) << shift);
    });
  }

  std::uint64_t read(std::size_t width) {
    std::uint64_t value = 0;
    each_piece(width, [&](std::uint8_t byte, std::size_t shift, std::size_t done) {
      value |= std::uint64_t{byte} >> shift << done;
    });
    return value & ((std::uint64_t{1} << width) - 1);
  }

 private:
  /// Visits the bytes that hold the next `width` bits, and moves past those.
  template <class Visit>
  void each_piece(std::size_t width, Visit visit) {
    for (std::size_t done = 0; done < width;) {
      const auto byte = static_cast<std::size_t>(position_ / 8);
      const auto shift = static_cast<std::size_t>(position_ % 8);
      visit(bytes_[byte / word_bytes_ * stride_ + byte % word_bytes_], shift, done);
      const std::size_t taken = std::min(width - done, 8 - shift);
      done += taken;
      position_ += taken;
    }
  }

  std::size_t word_bytes_;
  std::size_t stride_;
  std::uint8_t* bytes_;
  std::uint64_t position_ = 0;
};

struct PackingPlan {
  CodeGroups groups;
  std::size_t axis;
};

template <class Op>
void read_packing(AttributeReader& read, Op& op) {
  read("axis", op.axis);
  read("bits", op.bits);
  read("group_size", op.group_size);
  read("radix", op.radix);
}

template <class Op>
Status plan_packing(const Planner& planner, const Op& op, PackingPlan& plan) {
  TYKE_ASSIGN(plan.groups, CodeGroups::of(op.bits, op.radix, op.group_size));
  TYKE_ASSIGN(plan.axis, normalize_axis(op.axis, planner.shape(0).rank()));
  return {};
}

}  // namespace tyke::detail::inline TYKE_ISA

namespace tyke::ops::inline TYKE_ISA {

/// Packs the codes along an axis into a stream of bits, alone or as the digits of larger numbers.
struct Pack {
  static constexpr OpId id{"Pack"};
  static constexpr Dispatch dispatch = Dispatch::as_stored;
  using Plan = detail::PackingPlan;
  std::int64_t axis = -1;
  std::optional<std::int64_t> bits{};
  std::optional<std::int64_t> group_size{};
  std::optional<std::int64_t> radix{};
  ElementType output_type = ElementType::uint8;

  void attributes(AttributeReader& read) {
    detail::read_packing(read, *this);
    read("output_type", output_type);
  }

  Status plan(Planner& planner, Plan& plan) const {
    TYKE_TRY(detail::plan_packing(planner, *this, plan));
    Shape shape = planner.shape(0);
    shape[plan.axis] = plan.groups.words(shape.extent(plan.axis), planner.output_type(0));
    return planner.output(0, shape);
  }

  static Status run(Context& /*context*/, const Plan& plan, In<uint8> x, Out<> y) {
    const detail::CodeGroups& groups = plan.groups;
    const std::size_t length = x.shape().extent(plan.axis);
    const std::size_t inner = x.shape().count(plan.axis + 1);
    std::fill_n(static_cast<uint8*>(y.data()), detail::byte_size(y.type(), y.size()), uint8{0});
    for (std::size_t row = 0; row < x.size() / length; ++row) {
      const uint8* const codes = x.data() + row / inner * length * inner + row % inner;
      detail::BitRow stream(y, plan.axis, row);
      for (std::size_t first = 0; first < length; first += groups.group) {
        std::uint64_t number = 0;
        for (std::size_t i = std::min(first + groups.group, length); i-- > first;) {
          if (codes[i * inner] >= groups.radix)
            return fail(Code::run_failed, "the code {} is not below {}", int{codes[i * inner]}, groups.radix);
          number = number * groups.radix + codes[i * inner];
        }
        stream.write(number, groups.width);
      }
    }
    return {};
  }
};

/// The inverse of Pack, for `count` codes along the axis.
struct Unpack {
  static constexpr OpId id{"Unpack"};
  static constexpr Dispatch dispatch = Dispatch::as_stored;
  using Plan = detail::PackingPlan;
  std::int64_t axis = -1;
  std::optional<std::int64_t> bits{};
  std::optional<std::int64_t> group_size{};
  std::optional<std::int64_t> radix{};

  void attributes(AttributeReader& read) { detail::read_packing(read, *this); }

  Status plan(Planner& planner, Plan& plan) const {
    TYKE_TRY(detail::plan_packing(planner, *this, plan));
    const Shape& x = planner.shape(0);
    Shape shape = x;
    TYKE_ASSIGN(shape[plan.axis], planner.integer(1));
    TYKE_TRY(detail::checked_count(shape).status());
    const std::int64_t words = plan.groups.words(shape.extent(plan.axis), planner.type(0));
    if (x[plan.axis] != words)
      return invalid("{} codes take {} words, but axis {} of shape {} has {}", shape[plan.axis], words,
                     plan.axis, x, x[plan.axis]);
    return planner.output(0, shape);
  }

  static Status run(Context& /*context*/, const Plan& plan, In<> x, Out<uint8> y) {
    const detail::CodeGroups& groups = plan.groups;
    const std::size_t length = y.shape().extent(plan.axis);
    const std::size_t inner = y.shape().count(plan.axis + 1);
    for (std::size_t row = 0; row < y.size() / length; ++row) {
      uint8* const codes = y.data() + row / inner * length * inner + row % inner;
      detail::BitRow stream(x, plan.axis, row);
      for (std::size_t first = 0; first < length; first += groups.group) {
        std::uint64_t number = stream.read(groups.width);
        if (number >= groups.limit)
          return fail(Code::run_failed, "a group holds {}, which is not below {}", number, groups.limit);
        for (std::size_t i = first; i < std::min(first + groups.group, length); ++i, number /= groups.radix)
          codes[i * inner] = static_cast<uint8>(number % groups.radix);
      }
    }
    return {};
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
