#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "cli/commands/command.hpp"
#include "cli/commands/shared_options.hpp"
#include "cli/terminal/layout.hpp"
#include "cli/terminal/progress_bar.hpp"
#include "cli/terminal/terminal.hpp"
#include "cli/views/report_view.hpp"
#include "core/text/text.hpp"
#include "pipeline/discovery/plan.hpp"
#include "pipeline/graph/read_recordings.hpp"
#include "pipeline/graph/thread_pool.hpp"
#include "sinks/trace/perfetto_sink.hpp"

namespace ada::cli {
namespace {

namespace fs = std::filesystem;

constexpr const char* timeline_examples = R"(Examples:
  ada-pa timeline job/ -o job.pftrace                All ranks of a job
  ada-pa timeline job/ -o step.pftrace --step 50     One step of each capture
  ada-pa timeline logs/ -o step.pftrace --dump 3     One dump of each log
  ada-pa timeline a.log b.log -o both.pftrace.gz     Two logs, compressed

Open the file at https://ui.perfetto.dev.
)";

class TimelineCommand : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.positional("INPUT", paths_, 1, -1, "Captures, logs or folders (- for standard input)");
    declare_output(arguments, "FILE", "The trace to write (.gz or .zst to compress it)", output_);
    arguments.flag("--strict", strict_, "Exit with 3 if an input has problems");
    arguments.flag("-q,--quiet", quiet_, "Print only warnings and errors");
    declare_filters(arguments, options_);
    declare_budget(arguments, budget_);
    arguments.epilogue(timeline_examples);
  }

  Status run() override {
    if (!output_) throw UsageError("-o FILE is required", "For example: -o job.pftrace.");
    options_.reporters = {"perfetto"};  // so that readers keep arguments, links and counters
    plan_ = make_plan(paths_, std::nullopt);
    if (!plan_.failures.empty()) throw Error(plan_.failures.front());
    check_output();
    NamedReport report(*output_);
    perfetto::Trace trace({report.file(), compression()});
    with_threads(budget_.threads, [&] {
      for (const Task& task : plan_.tasks) add_input(trace, task);
    });
    if (recordings_ == 0) throw no_dump_error(fmt::format("{}", fmt::join(paths_, ", ")));
    trace.finish();
    report.commit();
    if (!quiet_) print(wrapped(printable(summary(trace.spans)), "", "  "));
    return strict_ && has_problems_ ? Status::check_failed : Status::ok;
  }

 private:
  void check_output() const {
    std::error_code not_there;
    if (fs::is_directory(*output_, not_there) || !output_->has_filename())
      throw UsageError(fmt::format("-o must name a file, but {} is a folder", output_->string()));
    for (const Task& task : plan_.tasks) {
      for (const fs::path& file : task.input.files) {
        if (fs::equivalent(file, *output_, not_there))
          throw UsageError(fmt::format("-o would overwrite the input {}", file.string()),
                           "Give the trace a name that ends in .pftrace.");
      }
    }
  }

  [[nodiscard]] Compression compression() const {
    for (const Compression kind : {Compression::gzip, Compression::zstd}) {
      if (output_->extension() == extension_of(kind)) return kind;
    }
    return Compression::none;
  }

  void add_input(perfetto::Trace& trace, const Task& task) {
    ProgressBar bar(display_name(task.input));
    const ProgressHandler on_progress = quiet_ ? ProgressHandler() : bar.handler();
    const auto add_recording = [&](Recording& recording, std::int64_t number) {
      const Filter filter = prepare(recording, options_.filter);
      const auto sink = perfetto::make_sink(trace, recording, filter, budget_, label_of(task, recording));
      AnalysisRequest request{.on_progress = on_progress};
      if (Sink* timeline = sink->timeline_sink()) {
        request.timeline_sinks = {timeline};
      } else {
        request.row_sinks = {sink.get()};
      }
      sink->finish(analyse(recording, filter, budget_, request), {});
      warn_of_problems(title_of(task.input, recording, number), recording.problems);
      has_problems_ = has_problems_ || !recording.problems.empty();
      ++recordings_;
    };
    for (const std::string& warning : task.input.warnings)
      print_warning(fmt::format("{}: {}", display_name(task.input), warning));
    try {
      read_recordings(task.input, options_, budget_, add_recording, {.on_progress = on_progress});
    } catch (const NoDumpError&) {
      if (task.is_named) throw;
      ++skipped_;
    }
  }

  [[nodiscard]] std::string label_of(const Task& task, const Recording& recording) const {
    const std::optional<int> rank = task.input.rank_of(recording);
    if (!rank) return task.name;
    // Any log may turn out to hold this rank too.
    const auto may_have_rank = [&](const Task& other) {
      return &other != &task && other.input.rank.value_or(*rank) == *rank;
    };
    return std::ranges::any_of(plan_.tasks, may_have_rank) ? fmt::format("rank {} ({})", *rank, task.name)
                                                           : fmt::format("rank {}", *rank);
  }

  [[nodiscard]] std::string summary(std::int64_t spans) const {
    return fmt::format(
        "wrote {}: {} from {} of {}{}", output_->string(), counted(spans, "span"),
        counted(recordings_, "dump"), counted(std::ssize(plan_.tasks) - skipped_, "input"),
        skipped_ == 0 ? "" : fmt::format("; skipped {} with no dump", counted(skipped_, "file")));
  }

  std::vector<std::string> paths_;
  std::optional<fs::path> output_;
  ReportOptions options_;
  Budget budget_;
  bool strict_ = false;
  bool quiet_ = false;

  Plan plan_;
  std::int64_t recordings_ = 0;
  std::int64_t skipped_ = 0;
  bool has_problems_ = false;
};

}  // namespace

std::unique_ptr<Command> make_timeline_command() { return std::make_unique<TimelineCommand>(); }

}  // namespace ada::cli
