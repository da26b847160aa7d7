#include <cstdio>
#include <cstdlib>

#include "program.hpp"
#include "tyke/core/status.hpp"
#include "tyke/platform/cpu_features.hpp"

namespace tyke::cli {
namespace {

/// Runs before any other constructor, since each may use the instructions that it asks about.
TYKE_DETAIL_ANY_CPU [[gnu::constructor(101)]] void refuse_old_cpu() {
  const char* const feature = detail::missing_cpu_feature();
  if (feature == nullptr) return;
  std::fprintf(
      stderr,
      "tyke: this CPU is too old for this build: it lacks %s. Build with -Ddispatch=true for any CPU.\n",
      feature);
  std::_Exit(static_cast<int>(Code::not_built));
}

}  // namespace
}  // namespace tyke::cli

int main(int argc, char** argv) { return tyke::cli::run_program(argc, argv); }
