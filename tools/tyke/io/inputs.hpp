#pragma once

#include <span>
#include <string>
#include <vector>

#include "tyke/runtime/session.hpp"

namespace tyke::cli {

/// Reads each assignment NAME=FILE. Then, if there is a `folder`, its input_N.pb for each input that is left.
Result<std::vector<NamedValue>> read_inputs(const Session& session, std::span<const std::string> assignments,
                                            const std::string& folder);

}  // namespace tyke::cli
