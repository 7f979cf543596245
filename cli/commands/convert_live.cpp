#include <fmt/format.h>

#include <map>

#include "cli/commands/report_printer.hpp"
#include "cli/terminal/layout.hpp"
#include "cli/terminal/progress_bar.hpp"
#include "cli/terminal/signals.hpp"
#include "cli/terminal/terminal.hpp"
#include "cli/views/movements.hpp"
#include "core/text/text.hpp"
#include "pipeline/discovery/plan.hpp"
#include "pipeline/live/follower.hpp"

namespace ada::cli {
namespace {

// The status line of a live run: how far the open dump has come, or how many have been reported.
class LiveStatus {
 public:
  explicit LiveStatus(bool is_wanted) : is_shown_(is_wanted && has_status_line()) {}
  LiveStatus(const LiveStatus&) = delete;
  LiveStatus& operator=(const LiveStatus&) = delete;
  ~LiveStatus() { erase_status(); }

  std::function<void(const OpenDumps&)> handler(const std::string& name) {
    if (!is_shown_) return {};
    return [this, name](const OpenDumps& dumps) {
      open_[name] = dumps;
      if (dumps.count == 0) open_.erase(name);
      draw();
    };
  }

  void count_dump() { ++reported_; }

  // Other output erases the line, so this is called after each block and each look at the files.
  void draw() {
    if (!is_shown_) return;
    if (open_.empty()) {
      show_status(fmt::format("waiting for a dump; {} reported", fmt::group_digits(reported_)));
      return;
    }
    const auto& [name, dumps] = *open_.begin();
    std::string text =
        fmt::format("{}: dump open, {}", shortened(printable(name), 24), fmt::group_digits(dumps.records));
    if (dumps.declared > 0) text += fmt::format(" of {}", fmt::group_digits(dumps.declared));
    text += " records";
    if (dumps.declared > 0)
      text += fmt::format(" ({})", percent_text(fraction(dumps.records, dumps.declared)));
    if (open_.size() > 1) text += fmt::format(", {} more", open_.size() - 1);
    show_status(text);
  }

 private:
  bool is_shown_;
  std::map<std::string, OpenDumps> open_;
  std::int64_t reported_ = 0;
};

class LiveConversion {
 public:
  explicit LiveConversion(const ConvertSettings& settings)
      : settings_(settings), printer_(settings, false), status_(!settings.quiet) {}

  Status run() {
    stop_gracefully_on_signal();
    if (settings_.follow) {
      follow_names();
    } else {
      read_pipe();
    }
    return settings_.status(has_failed_, has_problems_);
  }

 private:
  void follow_names() {
    for (const std::string& path : settings_.paths) {
      std::error_code reported_on_reading;
      if (!std::filesystem::exists(path, reported_on_reading) && !reported_on_reading)
        note(fmt::format("waiting for {} to appear", path));
    }
    follow(settings_.paths, settings_.output, settings_.options, settings_.budget,
           {.on_recording = [this](const Task& task, Recording& dump,
                                   std::int64_t number) { take(task, dump, number); },
            .listeners = [this](const Task& task) { return hooks_for(task).listeners; },
            .on_failure = [this](const std::exception& error) { fail(error); },
            .on_note = [this](const std::string& text) { note(text); },
            .on_idle = [this] { status_.draw(); },
            .should_stop = [this] { return should_stop(); }});
  }

  void read_pipe() {
    const Plan plan = make_plan(settings_.paths, settings_.output);
    for (const Error& failure : plan.failures) fail(failure);
    for (const Task& task : plan.tasks) {
      status_.draw();
      try {
        read_recordings(
            task.input, settings_.options, settings_.budget,
            [&](Recording& dump, std::int64_t number) { take(task, dump, number); }, hooks_for(task));
      } catch (const NoDumpError&) {
        if (!should_stop()) throw;
      }
    }
  }

  ReadHooks hooks_for(const Task& task) {
    return {.listeners = {printer_.text_passer(), status_.handler(display_name(task.input))},
            .should_stop = [this] { return should_stop(); },
            .on_failure = [this](const std::exception& failure) { fail(failure); }};
  }

  // No failure leaves this: it would end the watch, and the broken pipe would end the job.
  void take(const Task& task, Recording& dump, std::int64_t number) {
    has_problems_ = has_problems_ || !dump.problems.empty();
    Input input = task.input;
    input.format = &format_named(dump.format);  // a pipe's format is known only from its first bytes
    try {
      ProgressBar bar(display_name(input));
      ReportFolder& folder =
          folders_.try_emplace(task.folder / input.stem, task.folder, task.input, settings_.options)
              .first->second;
      const RecordingReport report =
          report_recording(dump, number,
                           {.input = input,
                            .options = settings_.options,
                            .budget = settings_.budget,
                            .folder = folder,
                            .on_progress = settings_.quiet ? ProgressHandler() : bar.handler()});
      ReportPrinter::Message message = printer_.describe(report);
      if (printer_.is_for_people()) message.text += movements_.text_for(report, settings_.options.top);
      printer_.show(message);
      status_.count_dump();
    } catch (const ContentError& error) {
      fail(located(error, title_of(input, dump, number)));
    } catch (const std::exception& error) {
      fail(error);
    }
  }

  void note(const std::string& text) const {
    if (!settings_.quiet) print_note(text);
  }

  void fail(const std::exception& error) {
    print_error(error);
    has_failed_ = true;
  }

  [[nodiscard]] bool should_stop() const {
    return stop_requested() || (settings_.pid && process_has_ended(*settings_.pid));
  }

  const ConvertSettings& settings_;
  ReportPrinter printer_;
  LiveStatus status_;
  Movements movements_;
  std::map<std::string, ReportFolder> folders_;  // by folder and stem
  bool has_failed_ = false;
  bool has_problems_ = false;
};

}  // namespace

Status convert_live(const ConvertSettings& settings) { return LiveConversion(settings).run(); }

}  // namespace ada::cli
