#pragma once

#include <string_view>

namespace tyke::detail {

/// The selection macros that made a registry, as text, so that an error can say which to change. Those that
/// were not set are empty; all are for a registry that a host spelt in C++.
struct BuildSettings {
  std::string_view profile{};
  std::string_view ops{};
  std::string_view types{};
  std::string_view config{};
  std::string_view isa{};  ///< The instruction set of the kernels.
};

}  // namespace tyke::detail
