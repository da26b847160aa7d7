#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "tyke/core/message.hpp"
#include "tyke/platform/paths.hpp"

namespace tyke::detail {

/// The folder in which a model's external data must lie.
///
/// A model that is a link has two: the one it was named in, and the one it really is in. In the Hugging Face
/// cache, a model and its data are links from one folder into the same other one.
class ModelFolder {
 public:
  ModelFolder() = default;

  static ModelFolder of_file(const std::string& model_path) {
    ModelFolder folder = at(folder_of(model_path));
    if (const std::string real = real_path(model_path); !real.empty()) folder.real_ = folder_of(real);
    return folder;
  }

  static ModelFolder at(const std::string& path) {
    ModelFolder folder;
    folder.named_ = real_path(path);
    if (!folder.named_.empty() && !folder.named_.ends_with('/')) folder.named_ += '/';
    folder.real_ = folder.named_;
    return folder;
  }

  /// Makes `locate` append each path that it finds to a list.
  void note_paths_in(std::vector<std::string>& paths) { located_ = &paths; }

  /// The real path of the file that a tensor names as its location.
  Result<std::string> locate(const std::string& location) const {
    if (named_.empty()) {
      return fail_long(Code::bad_argument,
                       "its data is in the file '{}', but no folder for external data was given or found",
                       location);
    }
    const Status outside =
        fail_long(Code::invalid_model, "its external data '{}' lies outside the model's folder", location);
    if (location.empty() || location.find('\0') != std::string::npos)
      return invalid("its external data has no valid location");
    if (os::is_absolute(location) || climbs_out(location)) return outside;
    std::string path = real_path(named_ + location);
    if (path.empty()) path = real_path(real_ + location);
    if (path.empty()) {
      return fail_long(Code::invalid_model, "its external data '{}' is missing from '{}'", location, named_);
    }
    if (!path.starts_with(named_) && !path.starts_with(real_)) return outside;
    if (located_ != nullptr) located_->push_back(path);
    return path;
  }

 private:
  /// Checked before the file system is asked, so that a model cannot learn which files exist elsewhere.
  static bool climbs_out(std::string_view location) {
    std::size_t depth = 0;
    while (!location.empty()) {
      const std::string_view part = location.substr(0, location.find_first_of(os::separators));
      location.remove_prefix(std::min(part.size() + 1, location.size()));
      if (part == ".." && depth-- == 0) return true;
      if (part != ".." && part != "." && !part.empty()) ++depth;
    }
    return false;
  }

  std::string named_;
  std::string real_;
  std::vector<std::string>* located_ = nullptr;
};

}  // namespace tyke::detail
