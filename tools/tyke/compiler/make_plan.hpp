#pragma once

#include "plan.hpp"
#include "tyke/graph/model.hpp"
#include "tyke/runtime/options.hpp"

namespace tyke::cli::compiler {

/// Optimises the model and plans its run. Each input's declared shape must be all numbers.
Result<Plan> make_plan(Model model, const SessionOptions& options);

}  // namespace tyke::cli::compiler
