#pragma once

#include <cstddef>
#include <memory>
#include <string>

namespace tyke::cli {

/// A bar on standard error, if that is a terminal. It is gone when this object is.
class Progress {
 public:
  Progress(const std::string& label, std::size_t steps);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void advance();

 private:
  struct Bar;
  std::unique_ptr<Bar> bar_;
};

}  // namespace tyke::cli
