#pragma once

#include <string>
#include <vector>

#include "files.hpp"
#include "tyke/runtime/session.hpp"

namespace tyke::cli {

/// The arguments of `--output`.
class OutputRequests {
 public:
  /// Makes the values that they name outputs of the graph: its only ones, unless `keep_others`.
  static Result<OutputRequests> apply(const std::vector<std::string>& arguments, Graph& graph,
                                      bool keep_others);

  Status add_files(const Session& session, const std::vector<Value>& outputs, OutputFiles& files) const;

 private:
  struct Request {
    std::string name;
    std::string path;
  };

  Status add(const std::string& argument, const Graph& graph);

  std::vector<Request> requests_;
};

}  // namespace tyke::cli
