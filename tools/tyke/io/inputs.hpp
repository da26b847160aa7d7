#pragma once

#include <string>
#include <vector>

#include "../command.hpp"
#include "files.hpp"
#include "images.hpp"
#include "tyke/runtime/session.hpp"

namespace tyke::cli {

using Inputs = std::vector<NamedValue>;

/// Adds the folder's input_N.pb for each of the session's inputs that `values` lacks.
Status read_input_folder(const Session& session, const std::string& folder, Inputs& values);

bool has_all_inputs(const Session& session, const Inputs& values);

/// Converts each float tensor whose input has another of these types, and says so if `with_note`.
Status convert_float_inputs(const Session& session, Inputs& values, ElementSet types, bool with_note);

/// Where the inputs of runs come from.
class InputFlags {
 public:
  void declare(Flags& flags);
  /// Adds `--samples` too.
  void declare_with_samples(Flags& flags);

  bool is_empty() const { return assignments_.empty() && folder_.empty() && samples_.empty(); }

  /// Keeps the files that are named from being overwritten.
  void protect_from(OutputFiles& outputs) const;

  /// Floats for an input of a narrow float type are converted.
  Result<Inputs> read(const Session& session) const;

  /// The inputs of each sample, or else those of `read` alone.
  Result<std::vector<Inputs>> read_samples(const Session& session) const;

 private:
  Result<Inputs> read_with(const Session& session, const std::string& sample) const;
  Status read_whole_file(const Session& session, const std::string& path, Inputs& values) const;
  Status read_one(const NodeArg& input, const std::string& text, Inputs& values) const;

  std::vector<std::string> assignments_;
  std::string folder_;
  std::vector<std::string> samples_;
  ImageFlags images_;
};

}  // namespace tyke::cli
