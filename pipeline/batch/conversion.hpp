#pragma once

#include "pipeline/batch/records.hpp"
#include "pipeline/discovery/placement.hpp"
#include "pipeline/graph/read_recordings.hpp"
#include "pipeline/graph/report_recording.hpp"

namespace ada {

struct ConversionRequest {
  const Task& task;
  const ReportOptions& options;
  const Budget& budget;
  batch::Store* state = nullptr;  // where the outcome is recorded, if anywhere
  bool is_state_kept = false;     // for --resume and merge, and not only for this run's verdict
  bool resume = false;
  ReadHooks hooks;
  std::function<void(const RecordingReport&)> on_report;
};

// What became of one input.
struct Conversion {
  batch::Outcome outcome = batch::Outcome::converted;
  bool was_current = false;  // so --resume did not read it
  bool has_problems = false;
  std::optional<Error> error;  // unless converted or current
  std::vector<std::string> warnings;
};

// Writes the reports of all of an input's recordings. A fault of the input or its reports is no exception.
Conversion convert(const ConversionRequest& request);

}  // namespace ada
