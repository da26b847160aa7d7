#pragma once

#include <list>
#include <set>
#include <string>
#include <string_view>

#include "tyke/platform/output_file.hpp"

namespace tyke::detail {

/// Files that belong together. None appears before all are written, and no two may be the same file.
class OutputFiles {
 public:
  /// Makes `add` refuse this file, as one that was read and must stay.
  void protect(const std::string& path) { protected_.insert(destination_of(path)); }

  /// A file to write, which lives as long as this object.
  Result<OutputFile*> add(const std::string& path) {
    OutputFile& file = files_.emplace_back(path);
    const std::string destination = file.destination();
    const bool is_read = protected_.contains(destination);
    if (destination.empty() || (!is_read && written_.insert(destination).second)) return &file;
    files_.pop_back();
    return fail_long(Code::bad_argument,
                     is_read ? "an output would overwrite '{}', which is read"
                             : "the outputs must be different files, but two would be '{}'",
                     path);
  }

  /// Adds a file with this content.
  Status add(const std::string& path, std::string_view bytes) {
    TYKE_ASSIGN(OutputFile* const file, add(path));
    TYKE_TRY(file->write(bytes));
    return file->close();
  }

  /// Forgets the file that was added last, which then never appears.
  void drop_last() {
    written_.erase(files_.back().destination());
    files_.pop_back();
  }

  /// Makes the files appear, in the order in which they were added.
  Status commit() {
    for (OutputFile& file : files_) TYKE_TRY(file.close());
    for (OutputFile& file : files_) TYKE_TRY(file.commit());
    return {};
  }

 private:
  std::list<OutputFile> files_;
  std::set<std::string> protected_;
  std::set<std::string> written_;
};

}  // namespace tyke::detail
