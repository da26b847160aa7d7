#pragma once

// The little that the firmware needs of Arm's MPS2 board, as qemu emulates it. Files and text go to the host.

#include <cstddef>
#include <cstdint>
#include <span>

namespace board {

/// The firmware's own code, which the reset handler calls. qemu's exit code is 0 if it returns true.
bool start();

/// Both must move all the bytes to succeed.
bool read_file(const char* name, std::span<std::byte> bytes);
bool write_file(const char* name, std::span<const std::byte> bytes);

void print(const char* label, std::uint32_t number);

/// Since the reset, to within 40, if qemu runs with `-icount shift=0`.
std::uint32_t instructions();

/// The most bytes of stack that have been in use.
std::uint32_t deepest_stack();

}  // namespace board
