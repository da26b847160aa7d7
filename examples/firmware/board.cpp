#include "board.hpp"

// From mps2.ld.
extern "C" std::uint32_t data_source[], data_start[], data_end[], bss_end[], stack_limit[], stack_top[];

namespace board {
namespace {

constexpr std::uint32_t unused_stack = 0xC0DEC0DE;

struct Timer {
  std::uint32_t control;
  std::uint32_t value;
  std::uint32_t reload;
};
volatile Timer& timer() { return *reinterpret_cast<volatile Timer*>(0x40000000); }

/// The requests of Arm's semihosting.
enum class Request : std::uint32_t { open = 0x01, print = 0x04, write = 0x05, read = 0x06, exit = 0x18 };

std::uint32_t ask_host(Request request, const void* argument) {
  register auto result asm("r0") = static_cast<std::uint32_t>(request);
  register const void* given asm("r1") = argument;
  asm volatile("bkpt 0xAB" : "+r"(result) : "r"(given) : "memory");
  return result;
}

bool move_file(Request request, const char* name, std::span<const std::byte> bytes) {
  constexpr std::uint32_t binary_read = 1, binary_write = 5;
  const auto word = [](const void* address) { return reinterpret_cast<std::uintptr_t>(address); };
  const std::uint32_t opening[] = {word(name), request == Request::read ? binary_read : binary_write,
                                   __builtin_strlen(name)};
  const std::uint32_t moving[] = {ask_host(Request::open, opening), word(bytes.data()), bytes.size()};
  return moving[0] != UINT32_MAX && ask_host(request, moving) == 0;
}

[[noreturn]] void stop(bool succeeded) {
  constexpr std::uintptr_t application_exit = 0x20026, internal_error = 0x20024;
  const std::uintptr_t reason = succeeded ? application_exit : internal_error;
  // NOLINTNEXTLINE(performance-no-int-to-ptr): this request takes a number in place of an address
  for (;;) ask_host(Request::exit, reinterpret_cast<const void*>(reason));
}

void fault() { stop(false); }

}  // namespace

extern "C" void reset() {
#if defined(__ARM_FP)
  constexpr std::uint32_t full_fpu_access = 0xF << 20;
  *reinterpret_cast<volatile std::uint32_t*>(0xE000ED88) = full_fpu_access;
  asm volatile("dsb; isb");
#endif
  const std::uint32_t* source = data_source;
  for (volatile std::uint32_t* word = data_start; word != +bss_end; ++word)
    *word = word < +data_end ? *source++ : 0;
  const auto* const in_use = static_cast<const std::uint32_t*>(__builtin_frame_address(0));
  for (volatile std::uint32_t* word = stack_limit; word < in_use; ++word) *word = unused_stack;
  timer().reload = UINT32_MAX;
  timer().value = UINT32_MAX;
  timer().control = 1;
  stop(start());
}

/// After the stack's top, which the linker script puts first: the reset, and the two faults that cannot be
/// masked.
[[gnu::section(".vectors"), gnu::used]] void (*const vectors[])() = {reset, fault, fault};

bool read_file(const char* name, std::span<std::byte> bytes) { return move_file(Request::read, name, bytes); }
bool write_file(const char* name, std::span<const std::byte> bytes) {
  return move_file(Request::write, name, bytes);
}

void print(const char* label, std::uint32_t number) {
  char text[] = "0000000000\n";
  char* first = text + 10;
  do {
    *--first = static_cast<char>('0' + number % 10);
    number /= 10;
  } while (number != 0);
  ask_host(Request::print, label);
  ask_host(Request::print, first);
}

std::uint32_t instructions() {
  constexpr std::uint32_t instructions_in_a_tick = 40;
  return (UINT32_MAX - timer().value) * instructions_in_a_tick;
}

std::uint32_t deepest_stack() {
  const std::uint32_t* word = stack_limit;
  while (*word == unused_stack) ++word;
  return static_cast<std::uint32_t>(stack_top - word) * sizeof *word;
}

}  // namespace board
