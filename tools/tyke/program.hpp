#pragma once

namespace tyke::cli {

inline constexpr const char* version = "0.1.0";

/// All of the `tyke` command, for its `main` and for the Python package. It takes over the process's signals.
int run_program(int argc, char** argv);

}  // namespace tyke::cli
