#pragma once

// Registries of tyke's own operators. This parses the header of each operator that the macros leave in.

#include "tyke/registry/generated/all_families.hpp"

namespace tyke {

/// The `Registry` of a selection, such as `Select<Selection(Profile::full).without(OpName::Det)>`.
template <Selection selection>
using Select = detail::AllFamilies<detail::Chosen<selection>>;

}  // namespace tyke
