#pragma once

// What the two text examples share.

#include <cstdint>
#include <cstdio>
#include <iostream>
#include <iterator>
#include <sstream>
#include <string>
#include <vector>

#include "tyke/graph/printable.hpp"
#include "tyke/io/load_model.hpp"
#include "tyke/registry/builtin.hpp"
#include "tyke/runtime/session.hpp"

using Tokens = std::vector<std::int64_t>;

/// The token ids on each line of standard input.
inline tyke::Result<std::vector<Tokens>> read_token_lines() {
  std::vector<Tokens> lines;
  for (std::string line; std::getline(std::cin, line);) {
    std::istringstream words(line);
    lines.emplace_back(std::istream_iterator<std::int64_t>(words), std::istream_iterator<std::int64_t>());
    if (lines.back().empty() || !words.eof())
      return tyke::Status(tyke::Code::bad_argument, "each line must hold token ids");
  }
  if (lines.empty()) return tyke::Status(tyke::Code::bad_argument, "standard input has no token ids");
  return lines;
}

inline tyke::Result<tyke::Session> open_session(const char* path, const tyke::SessionOptions& options = {}) {
  TYKE_ASSIGN(tyke::Model model, tyke::load_model(path));
  return tyke::Session::create(std::move(model), tyke::builtin_kernels(), options);
}

inline int exit_code(const tyke::Status& status) {
  if (!status.ok()) std::fprintf(stderr, "%s\n", tyke::printable(status.message(), true).c_str());
  return static_cast<int>(status.code());
}
