#pragma once

// All that a host needs to load a model and run it with the selected kernels. It links nothing.

#include "tyke/io/load_model.hpp"
#include "tyke/io/value_file.hpp"
#include "tyke/registry/builtin.hpp"
#include "tyke/runtime/session.hpp"
