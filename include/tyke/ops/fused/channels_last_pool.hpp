#pragma once

// A released path, kept for the hosts that include it.
#include "tyke/ops/lowered/channels_last_pool.hpp"
