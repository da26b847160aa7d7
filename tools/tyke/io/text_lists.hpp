#pragma once

// Lists that people type, and save with an editor or a spreadsheet.

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "tyke/core/message.hpp"

namespace tyke::cli {

/// Without the spaces around it, no-break ones too.
std::string_view trimmed(std::string_view text);

/// The lines of a UTF-8 file, up to the last that is not empty.
Result<std::vector<std::string>> read_lines(const std::string& path);

/// The cells of a line that are not empty. Commas, semicolons and tabs part them, but not within double
/// quotes.
std::vector<std::string> cells_of(std::string_view line);

/// A flag's arguments, with the lines of FILE that have cells in place of each `@FILE`.
Result<std::vector<std::string>> with_files_read(const std::vector<std::string>& arguments);

/// The labels of a file that has one on each line.
class Labels {
 public:
  static Result<Labels> read(const std::string& path);

  /// Null unless the file has so many. An empty line is a label only if that makes the count.
  const std::vector<std::string>* for_classes(std::size_t count) const;
  std::size_t count() const { return filled_.size(); }

 private:
  std::vector<std::string> all_;
  std::vector<std::string> filled_;
};

}  // namespace tyke::cli
