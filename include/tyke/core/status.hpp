#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <new>
#include <optional>
#include <string_view>
#include <type_traits>
#include <utility>

namespace tyke {

/// Who can fix a failure. The numbers are the command line's exit codes.
enum class Code : std::uint8_t {
  ok = 0,
  bad_argument = 2,   ///< The caller's mistake.
  invalid_model = 3,  ///< The model is damaged, or the spec forbids it.
  not_built = 4,      ///< Valid, but left out of this build.
  unsupported = 5,    ///< Unknown to tyke.
  run_failed = 6,     ///< Found while running.
};

constexpr std::string_view name_of(Code code) {
  constexpr std::string_view names[] = {
      "ok", "", "bad_argument", "invalid_model", "not_built", "unsupported", "run_failed"};
  return names[static_cast<unsigned>(code)];
}

/// Success, or a code with a message. It needs no heap unless it is made by `with_long_message`.
class [[nodiscard]] Status {
 public:
  static constexpr std::size_t message_capacity = 224;

  Status() noexcept {}  // NOLINT(modernize-use-equals-default): success leaves the failure unconstructed

  /// Keeps the first `message_capacity` bytes of the message.
  [[gnu::cold, gnu::noinline]] Status(Code code, std::string_view message) noexcept : code_(code) {
    if (ok()) return;
    new (&failure_) Failure;
    failure_.length = std::min(message.size(), message_capacity);
    std::char_traits<char>::copy(failure_.text, message.data(), failure_.length);
  }

  /// Keeps the whole message, on the heap.
  static Status with_long_message(Code code, std::string_view message) {
    Status status(code, message);
    if (!status.ok() && message.size() > message_capacity) {
      const std::shared_ptr<char[]> text(new char[message.size()]);
      status.failure_.length = message.copy(text.get(), message.size());
      status.failure_.long_text = text;
    }
    return status;
  }

  Status(const Status& other) noexcept : code_(other.code_) {
    if (!ok()) copy_failure(other);
  }
  Status& operator=(const Status& other) noexcept {
    if (this == &other) return *this;
    if (!ok()) destroy_failure();
    code_ = other.code_;
    if (!ok()) copy_failure(other);
    return *this;
  }
  ~Status() {
    if (!ok()) destroy_failure();
  }

  bool ok() const noexcept { return code_ == Code::ok; }
  Code code() const noexcept { return code_; }
  std::string_view message() const noexcept {
    if (ok()) return {};
    return {failure_.long_text ? failure_.long_text.get() : failure_.text, failure_.length};
  }

 private:
  struct Failure {
    std::shared_ptr<const char[]> long_text;
    std::size_t length;
    char text[message_capacity];
  };

  [[gnu::cold, gnu::noinline]] void copy_failure(const Status& other) noexcept {
    new (&failure_) Failure(other.failure_);
  }
  [[gnu::cold, gnu::noinline]] void destroy_failure() noexcept { failure_.~Failure(); }

  Code code_ = Code::ok;
  union {
    Failure failure_;
  };
};

namespace detail {

/// The status of a `Result` that holds no value, which is never ok.
[[gnu::noinline]] inline Status as_failure(const Status& status) noexcept {
  return status.ok() ? Status(Code::bad_argument, "a Result was made from an ok Status") : status;
}

}  // namespace detail

/// A value, or the `Status` that says why there is none. Check `ok()` before taking the value.
template <class T>
class [[nodiscard]] Result {
 public:
  using value_type = T;

  Result(const T& value) : value_(value) {}
  Result(T&& value) : value_(std::move(value)) {}
  /// An ok status brings no value, so it becomes `bad_argument`.
  Result(const Status& failure) : status_(detail::as_failure(failure)) {}

  bool ok() const noexcept { return status_.ok(); }
  const Status& status() const noexcept { return status_; }

  // NOLINTBEGIN(bugprone-unchecked-optional-access): `ok()` is the check
  T& operator*() & { return *value_; }
  const T& operator*() const& { return *value_; }
  T&& operator*() && { return *std::move(value_); }
  T* operator->() { return &*value_; }
  const T* operator->() const { return &*value_; }
  // NOLINTEND(bugprone-unchecked-optional-access)

 private:
  Status status_;
  std::optional<T> value_;
};

}  // namespace tyke

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are declarations and names
#define TYKE_DETAIL_PASTE_TOKENS(a, b) a##b
#define TYKE_DETAIL_PASTE(a, b) TYKE_DETAIL_PASTE_TOKENS(a, b)

#define TYKE_DETAIL_TRY(status, ...)                                            \
  do {                                                                          \
    if (const ::tyke::Status status = (__VA_ARGS__); !status.ok()) [[unlikely]] \
      return status;                                                            \
  } while (false)

#define TYKE_DETAIL_ASSIGN(result, target, ...) \
  auto result = (__VA_ARGS__);                  \
  if (!result.ok()) [[unlikely]]                \
    return result.status();                     \
  target = *std::move(result)
// NOLINTEND(bugprone-macro-parentheses)

/// Returns the `Status` from the enclosing function if it is a failure.
#define TYKE_TRY(...) TYKE_DETAIL_TRY(TYKE_DETAIL_PASTE(tyke_status_, __LINE__), __VA_ARGS__)

/// `TYKE_ASSIGN(const auto x, f())` takes the value of a `Result`, or returns its failure.
#define TYKE_ASSIGN(target, ...) \
  TYKE_DETAIL_ASSIGN(TYKE_DETAIL_PASTE(tyke_result_, __LINE__), target, __VA_ARGS__)
