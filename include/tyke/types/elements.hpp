#pragma once

#include <complex>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <tuple>
#include <type_traits>

#include "tyke/types/attribute_kind.hpp"  // its `string` must come before the type, or g++ reports shadowing
#include "tyke/types/element_type.hpp"
#include "tyke/types/list.hpp"
#include "tyke/types/minifloat.hpp"
#include "tyke/types/packed.hpp"

namespace tyke {

// With float, double, bool and the types of the headers above, each ONNX type name is a C++ type.
using int8 = std::int8_t;
using int16 = std::int16_t;
using int32 = std::int32_t;
using int64 = std::int64_t;
using uint8 = std::uint8_t;
using uint16 = std::uint16_t;
using uint32 = std::uint32_t;
using uint64 = std::uint64_t;
using complex64 = std::complex<float>;
using complex128 = std::complex<double>;
using string = std::string;

namespace detail {

/// The C++ types in the order of `ElementType`, from 1.
using ElementTuple =
    std::tuple<float, uint8, int8, uint16, int16, int32, int64, string, bool, float16, double, uint32, uint64,
               complex64, complex128, bfloat16, float8e4m3fn, float8e4m3fnuz, float8e5m2, float8e5m2fnuz,
               uint4, int4, float4e2m1, float8e8m0, uint2, int2, float6e2m3, float6e3m2>;
static_assert(std::tuple_size_v<ElementTuple> == ElementSet::all().size());

template <class T, class... Types>
constexpr ElementType find_element_type(const std::tuple<Types...>* /*all*/) {
  std::int64_t code = 0;
  const bool found = ((++code, std::is_same_v<T, Types>) || ...);
  return found ? element_type_from_code(code) : ElementType::undefined;
}

}  // namespace detail

/// The element type that T holds, or `undefined` if it is none.
template <class T>
inline constexpr ElementType element_type_of =
    detail::find_element_type<std::remove_cv_t<T>>(static_cast<const detail::ElementTuple*>(nullptr));

/// The C++ type of one element.
template <ElementType Type>
using CppType = std::tuple_element_t<static_cast<std::size_t>(Type) - 1, detail::ElementTuple>;

template <class... Types>
constexpr ElementSet element_set_of(List<Types...> /*types*/) {
  static_assert(((element_type_of<Types> != ElementType::undefined) && ...), "not an ONNX element type");
  return ElementSet{element_type_of<Types>...};
}

namespace detail {

/// Stands for one of the six narrow floats; which one is known only at run time.
struct AnyNarrow;

/// Stored in 16 or 8 bits and computed as float.
template <class T>
concept NarrowFloat = std::is_same_v<T, AnyNarrow> || narrow_floats.contains(element_type_of<T>);

/// The type in which elements of T are computed.
template <class T>
using Compute = std::conditional_t<NarrowFloat<T>, float, T>;

/// The largest finite value of `type`, which is in `narrow_floats`.
constexpr float largest_narrow_float(ElementType type) {
  const auto among = [type]<class... Types>(List<Types...>) {
    return ((type == element_type_of<Types> ? static_cast<float>(std::numeric_limits<Types>::max()) : 0) +
            ...);
  };
  return among(List<float16, bfloat16, float8e4m3fn, float8e4m3fnuz, float8e5m2, float8e5m2fnuz>{});
}

}  // namespace detail
}  // namespace tyke
