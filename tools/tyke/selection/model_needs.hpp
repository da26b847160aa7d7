#pragma once

// Which kernels models need.

#include <span>
#include <string>
#include <vector>

#include "requirements.hpp"
#include "tyke/graph/model.hpp"
#include "tyke/registry/selection.hpp"
#include "tyke/runtime/options.hpp"

namespace tyke::cli {

struct NamedModel {
  std::string path;
  Model model;
};

/// An operator that tyke does not know is `unsupported`, unless there is a list for the `skipped`.
struct NeedsOptions {
  SessionOptions session;
  std::vector<std::string>* skipped = nullptr;
};

/// Adds the model's operators as it spells them, with its functions inlined.
Status add_spelt_operators(const NamedModel& model, const NeedsOptions& options, Requirements& requirements);

/// `base`, and what a build needs in order to make the same program of each model as the full build does.
Result<Selection> select_for_sessions(std::span<const NamedModel> models, const NeedsOptions& options,
                                      Selection base);

Selection selection_of(const Requirements& requirements);

}  // namespace tyke::cli
