#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

namespace tyke {

enum class Severity : std::uint8_t { info, warning };

/// Receives what tyke has to say that is no failure. An empty one drops it; tyke itself never prints.
using Log = std::function<void(Severity severity, std::string_view message)>;

}  // namespace tyke
