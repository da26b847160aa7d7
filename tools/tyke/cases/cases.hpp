#pragma once

// Test cases in ONNX's test-data layout.

#include <string>
#include <vector>

#include "tyke/core/function_ref.hpp"
#include "tyke/runtime/session.hpp"

namespace tyke::cli {

/// A folder with a model.onnx is a case. Any other is searched for cases, so many levels deep.
void find_cases(const std::string& folder, std::vector<std::string>& cases, int levels = 3);

using OpenSession = FunctionRef<Result<Session>(const std::string& path)>;

/// How the results of a case differ from those that it expects; empty if they do not.
Result<std::string> run_case(const std::string& folder, OpenSession open);

}  // namespace tyke::cli
