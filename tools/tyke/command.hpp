#pragma once

// What a command of the program is. Each has one file, which ends with its `CommandEntry`.

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "tyke/core/message.hpp"

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
}

namespace tyke::cli {

/// Declares a command's arguments. A name without dashes is positional, and required. It keeps CLI11, which
/// is slow to compile, in program.cpp.
class Flags {
 public:
  explicit Flags(CLI::App& app) : app_(app) {}

  void add(const char* name, bool& value, const char* help);
  void add(const char* name, const char* placeholder, std::string& value, const char* help);
  void add(const char* name, const char* placeholder, std::vector<std::string>& values, const char* help);
  void add(const char* name, const char* placeholder, double& value, const char* help);
  void add(const char* name, const char* placeholder, std::uint64_t& value, const char* help,
           std::uint64_t least = 0, std::uint64_t most = INT64_MAX);

  /// A number of bytes, which may end in a unit such as MB or GB.
  void add_size(const char* name, std::uint64_t& value, const char* help);

  /// Makes an option that was added required.
  void require(const char* name);

  /// Text for the end of `--help`, such as examples.
  void footer(const std::string& text);

 private:
  CLI::App& app_;
};

class Command {
 public:
  virtual ~Command() = default;
  virtual void declare(Flags& flags) = 0;

  /// Gives the exit code, or a failure for `main` to print.
  virtual Result<int> run() = 0;
};

/// Adds a command to the program. `--help` lists the commands by `rank`.
struct CommandEntry {
  CommandEntry(int rank, const char* name, const char* summary, std::unique_ptr<Command> command);
};

}  // namespace tyke::cli
