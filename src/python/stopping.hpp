#pragma once

// Work that runs without the GIL, and the two ways in which Python ends it: Ctrl-C and
// `RunOptions.terminate`.

#include <atomic>
#include <csignal>
#include <vector>

#include "errors.hpp"
#include "tyke/platform/process.hpp"

namespace tyke::python {

/// Cancels the runs that were given it. The GIL guards it.
class Terminator {
 public:
  bool is_set() const { return set_; }
  void set(bool value) {
    set_ = value;
    if (!value) return;
    for (std::atomic<bool>* flag : flags_) *flag = true;
  }

  /// Sets a run's flag with the terminator's, while it lives.
  class Link {
   public:
    Link(Terminator* terminator, std::atomic<bool>& flag) : terminator_(terminator), flag_(&flag) {
      flag = terminator != nullptr && terminator->set_;
      if (terminator != nullptr) terminator->flags_.push_back(flag_);
    }
    Link(const Link&) = delete;
    Link& operator=(const Link&) = delete;
    ~Link() {
      if (terminator_ != nullptr) std::erase(terminator_->flags_, flag_);
    }

   private:
    Terminator* terminator_;
    std::atomic<bool>* flag_;
  };

 private:
  bool set_ = false;
  std::vector<std::atomic<bool>*> flags_;
};

/// While it lives, SIGINT sets `flag` and then goes on to Python's handler. Python handles signals on its
/// main thread alone, so only that may have one.
class InterruptWatch {
 public:
  /// It is static, since the handler may still be running on another thread when the watch ends.
  static inline std::atomic<bool> flag{false};

  static void note_main_thread(unsigned long id) {
    main_thread = id;
    tyke::detail::call_in_each_forked_child([] { main_thread = PyThread_get_thread_ident(); });
  }
  static bool on_main_thread() { return PyThread_get_thread_ident() == main_thread; }

  explicit InterruptWatch(bool wanted) {
    if (!wanted || sigaction(SIGINT, nullptr, &earlier) != 0) return;
    if ((earlier.sa_flags & SA_SIGINFO) != 0 || earlier.sa_handler == SIG_DFL ||
        earlier.sa_handler == SIG_IGN)
      return;
    struct sigaction action = earlier;
    action.sa_handler = [](int number) {
      earlier.sa_handler(number);
      interrupted = true;
      flag = true;
    };
    interrupted = false;
    installed_ = sigaction(SIGINT, &action, nullptr) == 0;
  }
  InterruptWatch(const InterruptWatch&) = delete;
  InterruptWatch& operator=(const InterruptWatch&) = delete;
  ~InterruptWatch() {
    if (installed_) sigaction(SIGINT, &earlier, nullptr);
  }

  bool saw_signal() const { return installed_ && interrupted; }

 private:
  static inline unsigned long main_thread = 0;
  static inline struct sigaction earlier{};
  static inline std::atomic<bool> interrupted{false};

  bool installed_ = false;
};

/// Calls `work(cancel flag)` without the GIL, and gives the value of its `Result`. If Ctrl-C ends it but the
/// program's handler raises nothing, it starts again.
template <class Work>
auto run_stoppable(Terminator* terminator, Work work) {
  const bool on_main = InterruptWatch::on_main_thread();
  std::atomic<bool> own_flag;
  std::atomic<bool>& flag = on_main ? InterruptWatch::flag : own_flag;
  for (;;) {
    {
      const Terminator::Link link(terminator, flag);
      const InterruptWatch watch(on_main);
      auto result = [&] {
        const nb::gil_scoped_release unlocked;
        return work(&flag);
      }();
      if (result.ok() || !watch.saw_signal()) return checked(std::move(result));
    }
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
  }
}

}  // namespace tyke::python
