#pragma once

// A released path, kept for the hosts that include it.
#include "tyke/ops/lowered/dequantized_mat_mul.hpp"
