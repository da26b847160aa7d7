// All that turns a model into a session's program, compiled once. It runs only while a session is made, so a
// release build compiles this unit for size.

#include "tyke/runtime/engine.hpp"

tyke::Status tyke::detail::precompiled_load(Engine& engine, const KernelRegistry& kernels,
                                            const SessionOptions& options) {
  return engine.load(kernels, pass_context(kernels, options));
}
