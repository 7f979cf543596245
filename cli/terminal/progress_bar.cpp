#include "cli/terminal/progress_bar.hpp"

#include <fmt/core.h>

#include "cli/terminal/layout.hpp"
#include "cli/terminal/terminal.hpp"
#include "core/text/text.hpp"

namespace ada::cli {

ProgressBar::~ProgressBar() { erase_status(); }

void ProgressBar::show(const Progress& progress) {
  const Clock::time_point now = Clock::now();
  if (now < next_drawing_) return;
  next_drawing_ = now + std::chrono::milliseconds(100);

  constexpr std::size_t width = 24;
  std::string extent = fmt::format("{:.1f} MB", static_cast<double>(progress.bytes) / 1e6);
  if (progress.share) {
    const auto done = static_cast<std::size_t>(*progress.share * width);
    extent = fmt::format("[{}{}] {:3.0f}%", repeated("#", done), repeated("-", width - done),
                         *progress.share * 100);
  }
  show_status(fmt::format("{} {} {}", progress.step, shortened(printable(subject_), 36), extent));
}

ProgressHandler ProgressBar::handler() {
  if (!has_status_line()) return {};
  return [this](const Progress& progress) { show(progress); };
}

}  // namespace ada::cli
