#pragma once

// A released path, kept for the hosts that include it.
#include "tyke/platform/input_file.hpp"
