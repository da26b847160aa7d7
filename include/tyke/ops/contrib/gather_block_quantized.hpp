#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "tyke/compute/convert/convert.hpp"
#include "tyke/compute/convert/operands.hpp"
#include "tyke/core/operator.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// Gather from a tensor that is quantised in blocks, giving (code - zero) * scale. An index out of range
/// gives zeros. uint8 data holds codes of `bits` bits, packed along its last axis.
struct com_microsoft_GatherBlockQuantized {
  static constexpr OpId id{"GatherBlockQuantized", "com.microsoft"};
  static constexpr Dispatch dispatch = Dispatch::as_stored;

  std::int64_t bits = 4;
  std::int64_t block_size = 128;
  std::int64_t gather_axis = 0;
  std::int64_t quantize_axis = 1;

  void attributes(AttributeReader& read) {
    read("bits", bits);
    read("block_size", block_size);
    read("gather_axis", gather_axis);
    read("quantize_axis", quantize_axis);
  }

  struct Plan {
    ElementType code_type;
    Shape codes;  ///< The shape of the data, in codes.
    Shape zeros;  ///< Likewise.
    std::size_t gathered;
    std::size_t quantized;
    std::size_t block;
    float default_zero;
  };

  Status plan(Planner& planner, Plan& plan) const {
    const Shape& scales = planner.shape(2);
    const bool floats = detail::float_types.contains(planner.type(0));
    TYKE_TRY(describe_codes(planner, plan));
    if (floats && planner.has_input(3)) return invalid("float data takes no zero points");
    const bool blocked = block_size >= 16 && std::has_single_bit(static_cast<std::uint64_t>(block_size));
    if (!blocked && !(floats && block_size == 0))
      return invalid("block_size is {}, but must be a power of two, 16 or more", block_size);
    plan.block = blocked ? static_cast<std::size_t>(block_size)
                         : std::max<std::size_t>(plan.codes.extent(plan.quantized), 1);

    Shape blocks = plan.codes;
    blocks[plan.quantized] =
        static_cast<std::int64_t>(detail::ceil_div(blocks.extent(plan.quantized), plan.block));
    const bool broadcasts = floats && scales.rank() == blocks.rank() && detail::broadcasts_to(scales, blocks);
    if (scales != blocks && !broadcasts)
      return invalid("scales of shape {} must have shape {}", scales, blocks);

    const std::size_t per_element = bits_of(planner.type(0)) / bits_of(plan.code_type);
    blocks.back() =
        static_cast<std::int64_t>(detail::ceil_div(blocks.extent(blocks.rank() - 1), per_element));
    if (planner.has_input(3) && planner.shape(3) != blocks)
      return invalid("zero_points of shape {} must have shape {}", planner.shape(3), blocks);
    plan.zeros = blocks;
    plan.zeros.back() *= static_cast<std::int64_t>(per_element);

    Shape shape(plan.codes.axes(0, plan.gathered));
    shape.append(planner.shape(1));
    shape.append(plan.codes.axes(plan.gathered + 1));
    return planner.output(0, shape);
  }

  static Status run(Context& context, const Plan& plan, In<> data, In<> indices, In<> scales, In<> zeros,
                    Out<> y) {
    TYKE_ASSIGN(const int64* const picks, detail::read_as<int64>(context, indices));
    const Dequantizer dequantizer{plan, data, scales, zeros, y};
    const std::int64_t extent = plan.codes[plan.gathered];
    const std::size_t slice = plan.codes.count(plan.gathered + 1);
    context.parallel_for(
        y.size() / slice, slice, [&](std::size_t begin, std::size_t end, std::size_t /*worker*/) {
          for (std::size_t i = begin; i < end; ++i) {
            const std::int64_t pick = picks[i % indices.size()];
            const auto outer = static_cast<std::int64_t>(i / indices.size());
            if (pick < -extent || pick >= extent) {
              const std::size_t bytes = detail::byte_size(y.type(), slice);
              std::fill_n(static_cast<std::byte*>(y.data()) + i * bytes, bytes, std::byte{0});
            } else {
              dequantizer.copy(
                  static_cast<std::size_t>(outer * extent + (pick < 0 ? pick + extent : pick)) * slice,
                  i * slice, slice);
            }
          }
        });
    return {};
  }

 private:
  Status describe_codes(const Planner& planner, Plan& plan) const {
    plan.code_type = planner.type(0);
    plan.codes = planner.shape(0);
    plan.default_zero = 0;
    TYKE_ASSIGN(plan.gathered, detail::normalize_axis(gather_axis, plan.codes.rank()));
    TYKE_ASSIGN(plan.quantized, detail::normalize_axis(quantize_axis, plan.codes.rank()));
    if (plan.code_type != ElementType::uint8) return {};
    if (bits != 2 && bits != 4 && bits != 8) return invalid("bits is {}, but must be 2, 4 or 8", bits);
    plan.code_type = bits == 8 ? ElementType::uint8 : bits == 4 ? ElementType::uint4 : ElementType::uint2;
    plan.codes.back() *= 8 / bits;
    plan.default_zero = static_cast<float>(1 << (bits - 1));
    return {};
  }

  struct Dequantizer {
    const Plan& plan;
    const TensorView& data;
    const TensorView& scales;
    const TensorView& zeros;
    const TensorView& y;
    detail::Converter read_codes{plan.code_type, ElementType::float32};
    detail::Converter read_scales{scales.type, ElementType::float32};
    detail::Converter write{ElementType::float32, y.type};

    /// The place, among parameters of this shape, of those for the code at `position`.
    std::size_t parameter_of(std::size_t position, const Shape& shape) const {
      std::size_t place = 0;
      for (std::size_t axis = shape.rank(), stride = 1; axis-- > 0; stride *= shape.extent(axis)) {
        const std::size_t index = position % plan.codes.extent(axis);
        position /= plan.codes.extent(axis);
        if (shape[axis] != 1) place += (axis == plan.quantized ? index / plan.block : index) * stride;
      }
      return place;
    }

    /// Dequantises `count` codes from position `from` on into y from position `to` on.
    void copy(std::size_t from, std::size_t to, std::size_t count) const {
      constexpr std::size_t most = 256;
      const std::size_t last = plan.codes.rank() - 1;
      const std::size_t row = plan.codes.extent(last);
      const std::size_t shared = scales.shape[last] == 1 ? row : plan.quantized == last ? plan.block : 1;
      for (const std::size_t end = from + count; from < end;) {
        const std::size_t column = from % row;
        const std::size_t size = std::min({most, end - from, row - column});
        const std::size_t parameters = (column + size - 1) / shared - column / shared + 1;
        float values[most];
        float factors[most];
        float offsets[most];
        read_codes(data.data, from, values, 0, size);
        read_scales(scales.data, parameter_of(from, scales.shape), factors, 0, parameters);
        std::fill_n(offsets, parameters, plan.default_zero);
        if (zeros) read_codes(zeros.data, parameter_of(from, plan.zeros), offsets, 0, parameters);
        for (std::size_t i = 0, each = 0, stop = shared - column % shared; i < size; ++each, stop += shared) {
          for (; i < std::min(stop, size); ++i) values[i] = (values[i] - offsets[each]) * factors[each];
        }
        write(values, 0, y.data, to, size);
        from += size;
        to += size;
      }
    }
  };
};

}  // namespace tyke::ops::inline TYKE_ISA
