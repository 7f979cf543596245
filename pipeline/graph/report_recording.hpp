#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "pipeline/formats/format.hpp"
#include "pipeline/graph/analysis.hpp"

namespace ada {

// What became of one recording. The references last only as long as the recording.
struct RecordingReport {
  const Input& input;
  const Recording& recording;
  std::int64_t number;
  std::string title;  // "sn0.log, rank 3, dump 0"
  Profile profile;
  Ranking ranking;
  std::filesystem::path folder;
  std::vector<std::string> files;  // relative to `folder`
  std::vector<std::string> warnings;
};

// The folder for one input's reports, with the receipts that list them. It lasts for all of the input's
// recordings.
struct ReportFolder {
  // `stamp` is a hash of the state of the input's files, or 0 if they may still change.
  ReportFolder(const std::filesystem::path& path, const Input& input, const ReportOptions& options,
               std::uint64_t stamp = 0);

  Receipt reports;
  Receipt device_tables;
};

struct ReportRequest {
  const Input& input;
  const ReportOptions& options;
  const Budget& budget;
  ReportFolder& folder;
  bool sketches = false;  // even if no report needs them
  ProgressHandler on_progress;
};

// Analyses a recording, and writes the reports that the options ask for.
RecordingReport report_recording(Recording& recording, std::int64_t number, const ReportRequest& request);

std::string title_of(const Input& input, const Recording& recording, std::int64_t number);

}  // namespace ada
