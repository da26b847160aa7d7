#pragma once

// ONNX Runtime's `required_operators.config`.

#include <string>
#include <string_view>
#include <vector>

#include "requirements.hpp"
#include "tyke/core/status.hpp"

namespace tyke::cli {

/// Adds what the text requires. A mistake is `bad_argument` and names its line. An operator that tyke does
/// not know is `unsupported`, unless there is a list for the `skipped`.
Status read_ort_config(std::string_view text, Requirements& requirements,
                       std::vector<std::string>* skipped = nullptr);

std::string write_ort_config(const Requirements& requirements);

}  // namespace tyke::cli
