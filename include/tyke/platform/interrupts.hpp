#pragma once

// Lets a program remove its temporary files before a signal ends it. The library installs no handler by
// itself.

#include <signal.h>  // NOLINT(modernize-deprecated-headers): <csignal> lacks sigaction

#include <atomic>
#include <initializer_list>

namespace tyke::detail {

/// While one of these exists, a signal that `install` caught waits. The owner must notice `interrupted` and
/// clean up, and the last one to be destroyed lets the signal end the process.
class InterruptDelay {
 public:
  InterruptDelay() { ++count(); }
  InterruptDelay(const InterruptDelay&) = delete;
  InterruptDelay& operator=(const InterruptDelay&) = delete;
  ~InterruptDelay() {
    if (--count() == 0 && interrupted()) end_process(waiting_signal());
  }

  static bool interrupted() { return waiting_signal() != 0; }

  /// Catches Ctrl-C and its kin, unless they are ignored. A second signal never waits.
  static void install() {
#if defined(_WIN32)
    for (const int number : {SIGINT, SIGTERM}) ::signal(number, handle);
#else
    for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) {
      struct sigaction action{};
      if (::sigaction(number, nullptr, &action) != 0 || action.sa_handler == SIG_IGN) continue;
      action.sa_handler = handle;
      action.sa_flags = 0;  // without SA_RESTART a call that blocks, as on a pipe, returns
      ::sigaction(number, &action, nullptr);
    }
    ::signal(SIGXFSZ, SIG_IGN);  // a file past the size limit is then a failed write
#endif
  }

 private:
  static std::atomic<int>& count() {
    static constinit std::atomic<int> delays{0};
    return delays;
  }
  static std::atomic<int>& waiting_signal() {
    static constinit std::atomic<int> number{0};
    return number;
  }

  static void handle(int number) {
    if (waiting_signal().exchange(number) != 0 || count() == 0) end_process(number);
  }
  static void end_process(int number) {
    ::signal(number, SIG_DFL);
    ::raise(number);
  }
};

}  // namespace tyke::detail
