#pragma once

#include "tyke/registry/kernel_registry.hpp"

/// The operators and types that the demo is built with.
const tyke::KernelRegistry& demo_kernels();
