#pragma once

#include <chrono>
#include <string>

#include "pipeline/graph/analysis.hpp"

namespace ada::cli {

// Shows on the status line once a run has taken long enough to need it. For one thread at a time.
class ProgressBar {
 public:
  explicit ProgressBar(std::string subject) : subject_(std::move(subject)) {}
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  void show(const Progress& progress);
  // Empty where there is no terminal.
  ProgressHandler handler();

 private:
  using Clock = std::chrono::steady_clock;

  std::string subject_;
  Clock::time_point next_drawing_ = Clock::now() + std::chrono::milliseconds(200);
};

}  // namespace ada::cli
