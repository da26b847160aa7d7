#pragma once

// A session as ONNX Runtime presents one: everything goes by name, and the caller may write to results.

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "settings.hpp"
#include "tyke/runtime/session.hpp"

namespace tyke::drop_in {

struct Metadata {
  std::string producer_name;
  std::string graph_name;
  std::string domain;
  std::string description;
  std::string graph_description;
  std::int64_t version = 0;
  std::map<std::string, std::string> entries;
};

/// An output that a run is to give.
struct Fetch {
  std::size_t position = 0;
  Tensor buffer{};  ///< If it is set, the result must have its type and shape, and is computed into it.
};

Result<Model> model_from_file(const std::string& path, const Settings& settings);
Result<Model> model_from_bytes(std::string_view bytes, const Settings& settings);

class NamedSession {
 public:
  static Result<NamedSession> create(Model model, const Settings& settings);

  const Metadata& metadata() const { return metadata_; }
  std::span<const NodeArg* const> inputs() const { return session_.inputs(); }
  std::span<const NodeArg* const> outputs() const { return session_.outputs(); }
  std::span<const NodeArg* const> overridable_initializers() const { return overridable_; }

  /// An input or an overridable initializer.
  Result<const NodeArg*> find_input(std::string_view name) const;
  Result<std::size_t> find_output(std::string_view name) const;

  /// A value for each fetch. Apart from the fetch's own buffer, none shares memory with anything else.
  Result<std::vector<Value>> run(std::span<const NamedValue> feeds, std::span<const Fetch> fetches,
                                 const std::atomic<bool>* cancel) const;

 private:
  NamedSession(Session session, Metadata metadata, std::shared_ptr<Executor> threads);

  std::shared_ptr<Executor> threads_;  // outlives the session
  Session session_;
  Metadata metadata_;
  std::vector<const NodeArg*> overridable_;
  std::map<std::string_view, const NodeArg*> inputs_by_name_;
  std::map<std::string_view, std::size_t> outputs_by_name_;
};

/// The value, with a copy of each tensor that something else holds too or that it only borrows.
Result<Value> unshared(Value value);

}  // namespace tyke::drop_in
