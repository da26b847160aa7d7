#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "../io/inputs.hpp"

namespace tyke::cli {

/// Adds a seeded value for each input of the model at `path` that `inputs` lacks. `shapes` are the arguments
/// of
/// `--shape`, and an extent that they leave open is 1, with a note.
Status add_examples(const std::string& path, const std::vector<std::string>& shapes, std::uint64_t most_bytes,
                    Inputs& inputs);

}  // namespace tyke::cli
