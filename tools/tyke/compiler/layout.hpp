#pragma once

#include "plan.hpp"

namespace tyke::cli::compiler {

/// Places the plan's buffers in the arena, and sets each step's `live_end`.
void lay_out_arena(Plan& plan);

}  // namespace tyke::cli::compiler
