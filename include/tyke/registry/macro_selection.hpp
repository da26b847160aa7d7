#pragma once

// A released path, kept for the hosts that include it.
#include "tyke/registry/select/macro_selection.hpp"
