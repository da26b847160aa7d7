#pragma once

#include <cstdint>
#include <string_view>

#include "tyke/types/element_type.hpp"

namespace tyke {

/// The ready-made choices of element types, smallest first.
enum class Profile : std::uint8_t { float32, balanced, full };

/// The element types that a profile builds on data variables.
constexpr ElementSet types_of(Profile profile) {
  constexpr ElementSet least{ElementType::float32, ElementType::int32, ElementType::int64,
                             ElementType::boolean};
  constexpr ElementSet more{ElementType::float16, ElementType::bfloat16, ElementType::int8,
                            ElementType::uint8};
  if (profile == Profile::full) return ElementSet::all();
  return profile == Profile::balanced ? least | more : least;
}

constexpr std::string_view name_of(Profile profile) {
  if (profile == Profile::full) return "full";
  return profile == Profile::balanced ? "balanced" : "float32";
}

}  // namespace tyke
