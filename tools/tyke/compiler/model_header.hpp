#pragma once

#include <string>
#include <string_view>

#include "static_model.hpp"
#include "tyke/io/output_file.hpp"

namespace tyke::cli {

/// Writes the model as C++ for `tyke::compiled::v1`. With a `side_file` the weights go there, and `run` takes
/// them.
Status write_model_header(const StaticModel& model, std::string_view name_space, detail::OutputFile& header,
                          detail::OutputFile* side_file);

}  // namespace tyke::cli
