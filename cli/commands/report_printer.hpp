#pragma once

#include <functional>
#include <string>
#include <vector>

#include "cli/commands/convert_settings.hpp"
#include "pipeline/graph/report_recording.hpp"

namespace ada::cli {

// Prints what the main command has to say about each recording, as -q, --json and --tee want it.
class ReportPrinter {
 public:
  // What can be printed after the recording is gone.
  struct Message {
    std::string title;
    Problems problems;
    std::vector<std::string> warnings;
    std::string text;
    bool is_of_capture = false;
  };

  // With `is_brief`, a recording gets one line instead of a screenful.
  ReportPrinter(const ConvertSettings& settings, bool is_brief) : settings_(settings), is_brief_(is_brief) {}

  // For any thread. The others are for one at a time.
  [[nodiscard]] Message describe(const RecordingReport& report) const;
  void show(const Message& message);
  void show_text(const std::string& text);
  // After an empty line, even where recordings get one line each.
  void show_paragraph(const std::string& text) { show_text(is_brief_ ? '\n' + text : text); }
  // A job's verdict takes the place of its ranks' texts, so these wait until it is known whether there is
  // one.
  void hold_captures() { holds_captures_ = true; }
  void show_held();
  // Empty without --tee.
  std::function<void(std::string_view)> text_passer();

  [[nodiscard]] bool is_for_people() const { return !settings_.json && !settings_.quiet; }

 private:
  const ConvertSettings& settings_;
  bool is_brief_;
  bool holds_captures_ = false;
  std::vector<std::string> held_;
  bool has_printed_ = false;
  bool is_within_line_ = false;  // of the program's own text
};

}  // namespace ada::cli
