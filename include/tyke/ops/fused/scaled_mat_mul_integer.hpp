#pragma once

// A released path, kept for the hosts that include it.
#include "tyke/ops/lowered/scaled_mat_mul_integer.hpp"
