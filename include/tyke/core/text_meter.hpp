#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "tyke/core/room.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// Holds the strings that a kernel copies to the memory limit. While a meter lives, it counts the characters
/// that its thread passes to `copy`, so a kernel is charged for what it copies and need not measure its
/// inputs. The loops that move elements have no context, which is why they find the meter through the thread.
class TextMeter {
 public:
  explicit TextMeter(Context& context) : context_(context), outer_(std::exchange(current(), this)) {}
  TextMeter(const TextMeter&) = delete;
  TextMeter& operator=(const TextMeter&) = delete;
  ~TextMeter() { current() = outer_; }

  /// Does nothing once the limit is passed.
  [[gnu::noinline]] static void copy(std::string_view source, std::string& target) {
    if (current() == nullptr || current()->admit(source.size())) target = source;
  }

  /// The kernel must return this, since copies were left out if it is a failure.
  const Status& status() const { return status_; }

 private:
  static TextMeter*& current() {
    static thread_local TextMeter* meter = nullptr;
    return meter;
  }

  bool admit(std::uint64_t characters) {
    constexpr std::uint64_t between_checks = 4096;  // the session counts the exact total afterwards
    copied_ += characters;
    if (status_.ok() && copied_ - checked_ >= between_checks) {
      checked_ = copied_;
      status_ = check_room(context_, copied_);
    }
    return status_.ok();
  }

  Context& context_;
  TextMeter* outer_;
  std::uint64_t copied_ = 0;
  std::uint64_t checked_ = 0;
  Status status_;
};

/// `target = source`, under the thread's `TextMeter` if they are strings.
template <class T>
void copy_element(const T& source, T& target) {
  target = source;
}
inline void copy_element(const std::string& source, std::string& target) { TextMeter::copy(source, target); }

}  // namespace tyke::detail::inline TYKE_ISA
