#pragma once

#include <atomic>
#include <cstddef>

namespace tyke::testing {

/// The calls of `operator new`, which allocation_test.cpp replaces.
inline std::atomic<std::size_t> allocation_count{0};

}  // namespace tyke::testing
