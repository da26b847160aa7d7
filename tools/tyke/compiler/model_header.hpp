#pragma once

#include <string_view>

#include "plan.hpp"
#include "tyke/io/output_file.hpp"

namespace tyke::cli::compiler {

/// Writes the plan as C++ for `tyke::compiled::v2`. With a `side_file` the weights go there, and `run` takes
/// them.
Status write_model_header(const Plan& plan, std::string_view name_space, detail::OutputFile& header,
                          detail::OutputFile* side_file);

}  // namespace tyke::cli::compiler
