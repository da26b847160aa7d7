#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string_view>

namespace tyke {

/// The element types, numbered as in ONNX's `TensorProto.DataType`.
enum class ElementType : std::uint8_t {
  undefined,
  float32,
  uint8,
  int8,
  uint16,
  int16,
  int32,
  int64,
  string,
  boolean,
  float16,
  float64,
  uint32,
  uint64,
  complex64,
  complex128,
  bfloat16,
  float8e4m3fn,
  float8e4m3fnuz,
  float8e5m2,
  float8e5m2fnuz,
  uint4,
  int4,
  float4e2m1,
  float8e8m0,
  uint2,
  int2,
  float6e2m3,
  float6e3m2,
};

namespace detail {

struct ElementFacts {
  char name[15];
  std::uint8_t bits;
};

inline constexpr std::array<ElementFacts, 29> element_facts{{
    {"undefined", 0},      {"float", 32},    {"uint8", 8},        {"int8", 8},           {"uint16", 16},
    {"int16", 16},         {"int32", 32},    {"int64", 64},       {"string", 0},         {"bool", 8},
    {"float16", 16},       {"double", 64},   {"uint32", 32},      {"uint64", 64},        {"complex64", 64},
    {"complex128", 128},   {"bfloat16", 16}, {"float8e4m3fn", 8}, {"float8e4m3fnuz", 8}, {"float8e5m2", 8},
    {"float8e5m2fnuz", 8}, {"uint4", 4},     {"int4", 4},         {"float4e2m1", 4},     {"float8e8m0", 8},
    {"uint2", 2},          {"int2", 2},      {"float6e2m3", 6},   {"float6e3m2", 6},
}};

}  // namespace detail

/// ONNX's name in lower case: "float", "double", "bool", "bfloat16"...
constexpr std::string_view name_of(ElementType type) {
  return detail::element_facts[static_cast<std::size_t>(type)].name;
}

/// The stored width of one element; 0 for strings, which are held as `std::string`.
constexpr std::size_t bits_of(ElementType type) {
  return detail::element_facts[static_cast<std::size_t>(type)].bits;
}

/// The type with this `TensorProto.DataType` number, or `undefined`.
constexpr ElementType element_type_from_code(std::int64_t code) {
  const bool known = code > 0 && static_cast<std::uint64_t>(code) < detail::element_facts.size();
  return known ? static_cast<ElementType>(code) : ElementType::undefined;
}

/// The type that `name_of` calls `name`, or `undefined`.
constexpr ElementType element_type_from_name(std::string_view name) {
  for (std::size_t code = 1; code < detail::element_facts.size(); ++code) {
    if (name == detail::element_facts[code].name) return static_cast<ElementType>(code);
  }
  return ElementType::undefined;
}

/// A set of element types. It can be a template argument, and iterates in ONNX's order.
struct ElementSet {
  std::uint32_t bits = 0;

  constexpr ElementSet() = default;
  constexpr ElementSet(std::initializer_list<ElementType> types) {
    for (const ElementType type : types) bits |= std::uint32_t{1} << static_cast<unsigned>(type);
  }
  static constexpr ElementSet from_bits(std::uint32_t mask) {
    ElementSet set;
    set.bits = mask;
    return set;
  }
  static constexpr ElementSet all() {
    return from_bits((std::uint32_t{1} << detail::element_facts.size()) - 2);
  }

  constexpr bool contains(ElementType type) const {
    return ((bits >> static_cast<unsigned>(type)) & 1U) != 0;
  }
  constexpr bool empty() const { return bits == 0; }
  constexpr std::size_t size() const { return static_cast<std::size_t>(std::popcount(bits)); }

  friend constexpr bool operator==(ElementSet, ElementSet) = default;
  friend constexpr ElementSet operator|(ElementSet a, ElementSet b) { return from_bits(a.bits | b.bits); }
  friend constexpr ElementSet operator&(ElementSet a, ElementSet b) { return from_bits(a.bits & b.bits); }
  friend constexpr ElementSet operator-(ElementSet a, ElementSet b) { return from_bits(a.bits & ~b.bits); }

  struct Iterator {
    std::uint32_t rest;
    constexpr ElementType operator*() const { return static_cast<ElementType>(std::countr_zero(rest)); }
    constexpr void operator++() { rest &= rest - 1; }
    friend constexpr bool operator==(Iterator, Iterator) = default;
  };
  constexpr Iterator begin() const { return {bits}; }
  static constexpr Iterator end() { return {0}; }
};

namespace detail {

inline constexpr ElementSet fp8_types{ElementType::float8e4m3fn, ElementType::float8e4m3fnuz,
                                      ElementType::float8e5m2, ElementType::float8e5m2fnuz};

/// The floats that are stored narrow and computed as float. They work wherever float does.
inline constexpr ElementSet narrow_floats =
    fp8_types | ElementSet{ElementType::float16, ElementType::bfloat16};

inline constexpr ElementSet fp6_types{ElementType::float6e2m3, ElementType::float6e3m2};

/// The types of less than a byte. A tensor of one is a stream of bits, the first element in the lowest.
inline constexpr ElementSet packed_types =
    fp6_types | ElementSet{ElementType::uint4, ElementType::int4, ElementType::float4e2m1, ElementType::uint2,
                           ElementType::int2};

inline constexpr ElementSet float_types =
    narrow_floats | fp6_types |
    ElementSet{ElementType::float32, ElementType::float64, ElementType::float4e2m1, ElementType::float8e8m0};

inline constexpr ElementSet signed_integers{ElementType::int2,  ElementType::int4,  ElementType::int8,
                                            ElementType::int16, ElementType::int32, ElementType::int64};

inline constexpr ElementSet unsigned_integers{ElementType::uint2,  ElementType::uint4,  ElementType::uint8,
                                              ElementType::uint16, ElementType::uint32, ElementType::uint64};

}  // namespace detail
}  // namespace tyke
