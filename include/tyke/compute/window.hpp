#pragma once

// A released path, kept for the hosts that include it.
#include "tyke/compute/conv/window.hpp"
