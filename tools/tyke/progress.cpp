#include "progress.hpp"

#include <algorithm>
#include <indicators/progress_bar.hpp>
#include <iostream>

#include "tyke/platform/process.hpp"

namespace tyke::cli {

namespace option = indicators::option;

struct Progress::Bar {
  Bar(const std::string& label, std::size_t count)
      : drawn(option::BarWidth{30}, option::PrefixText{label + " "}, option::ShowPercentage{true},
              option::MaxProgress{count}, option::Stream{std::cerr}),
        steps(count) {}

  indicators::ProgressBar drawn;
  std::size_t steps;
  std::size_t done = 0;
};

Progress::Progress(const std::string& label, std::size_t steps) {
  if (!detail::errors_go_to_a_terminal() || steps < 2) return;
  bar_ = std::make_unique<Bar>(label, steps);
  bar_->drawn.set_progress(0);
}

Progress::~Progress() {
  if (bar_) std::cerr << "\r\033[K" << std::flush;
}

/// A full bar would end its line.
void Progress::advance() {
  if (bar_) bar_->drawn.set_progress(std::min(++bar_->done, bar_->steps - 1));
}

}  // namespace tyke::cli
