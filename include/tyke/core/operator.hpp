#pragma once

// What an operator's header needs in order to define one. docs/adding-an-operator.md has the rules.

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "tyke/core/attributes.hpp"
#include "tyke/core/context.hpp"
#include "tyke/core/planner.hpp"
#include "tyke/core/preparer.hpp"
#include "tyke/types/isa.hpp"

namespace tyke {

/// The ONNX operator that a struct implements.
struct OpId {
  std::string_view name;
  std::string_view domain{};
};

/// Which `run<T>` serves each element type.
enum class Dispatch : std::uint8_t {
  /// T is the type itself. Every narrow float input and output is seen as float, through scratch.
  widened,
  /// T is the type itself, or `AnyNarrow` for all the narrow floats, which the kernel widens as it goes.
  blockwise,
  /// T is an opaque `Bits<N>` of the same size, or `string`. Packed elements are seen one to a byte.
  by_size,
  /// T is the type itself, and nothing is converted. With a `run` that is no template, it takes all as
  /// stored.
  as_stored,
};

/// The argument whose element type chooses T.
struct DispatchOn {
  bool is_output = false;
  std::uint8_t index = 0;

  static constexpr DispatchOn input(std::uint8_t position) { return {false, position}; }
  static constexpr DispatchOn output(std::uint8_t position) { return {true, position}; }
};

/// Any element of N bytes, to a kernel that only moves it. `Bits<N>{}` is all zeros.
template <std::size_t N>
struct [[gnu::may_alias]] Bits {
  using Word =
      std::conditional_t<N == 1, std::uint8_t, std::conditional_t<N == 2, std::uint16_t, std::uint32_t>>;
  Word words[N / sizeof(Word)];
};

}  // namespace tyke
