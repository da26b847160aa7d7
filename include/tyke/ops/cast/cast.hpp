#pragma once

#include <algorithm>
#include <string_view>

#include "tyke/compute/convert/cast.hpp"
#include "tyke/core/operator.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// What Cast and CastLike share: input 0 becomes the output's type.
template <class Op>
struct CastDriver {
  static constexpr Dispatch dispatch = Dispatch::as_stored;

  Op op;

  Status plan(Planner& planner) const {
    // Saturation changes a float8e5m2 infinity even when the type stays.
    const ElementType type = planner.type(0);
    const bool unchanged =
        type == planner.output_type(0) && !(op.saturate && type == ElementType::float8e5m2);
    return unchanged ? planner.alias(0, 0, planner.shape(0)) : planner.output(0, planner.shape(0));
  }

  Status run(Context& context, In<> x, Out<> y) const {
    // Opsets 19 to 23 make infinity NaN in the two types without -0, even when saturating.
    constexpr ElementSet single_zero{ElementType::float8e4m3fnuz, ElementType::float8e5m2fnuz};
    const bool to_nan = context.version() >= 19 && context.version() < 24 && single_zero.contains(y.type());
    return cast_tensor(context, x, y,
                       {.saturate = op.saturate, .round_mode = op.round_mode, .saturate_infinity = !to_nan});
  }
};

/// The type whose name in `TensorProto.DataType` is `name`, such as "FLOAT".
inline ElementType element_type_from_enumerator(std::string_view name) {
  const auto same_letter = [](char upper, char lower) {
    return upper == lower || upper - 'A' == lower - 'a';
  };
  for (const ElementType type : ElementSet::all()) {
    if (std::ranges::equal(name, name_of(type), same_letter)) return type;
  }
  return ElementType::undefined;
}

}  // namespace tyke::detail::inline TYKE_ISA

namespace tyke::ops::inline TYKE_ISA {

/// Converts each element to the type `to`. Floats are rounded once, to nearest even; integers wrap.
struct Cast {
  static constexpr OpId id{"Cast"};
  using Kernel = detail::CastDriver<Cast>;
  using RoundMode = detail::PowerRounding;

  ElementType to = ElementType::undefined;
  bool saturate = true;                  ///< For the 8-bit floats.
  RoundMode round_mode = RoundMode::up;  ///< For float8e8m0.

  void attributes(AttributeReader& read) {
    if (read.version() < 6) {
      std::string_view name;
      read("to", name);
      to = detail::element_type_from_enumerator(name);
    } else {
      read("to", to);
    }
    if (to == ElementType::undefined) read.reject(invalid("attribute 'to' names no element type"));
    read("saturate", saturate);
    read("round_mode", round_mode, "up|down|nearest");
  }
};

/// Cast to the element type of input 1.
struct CastLike {
  static constexpr OpId id{"CastLike"};
  using Kernel = detail::CastDriver<CastLike>;
  using RoundMode = detail::PowerRounding;

  bool saturate = true;
  RoundMode round_mode = RoundMode::up;

  void attributes(AttributeReader& read) {
    read("saturate", saturate);
    read("round_mode", round_mode, "up|down|nearest");
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
