#include <fmt/core.h>

#include "cli/commands/command.hpp"
#include "cli/commands/shared_options.hpp"
#include "cli/terminal/progress_bar.hpp"
#include "cli/terminal/terminal.hpp"
#include "cli/views/comparison_view.hpp"
#include "cli/views/report_view.hpp"
#include "core/model/error.hpp"
#include "grammars/common/quantities.hpp"
#include "pipeline/graph/load_run.hpp"
#include "pipeline/graph/thread_pool.hpp"
#include "sinks/batch/diff_json.hpp"
#include "sinks/html/diff_page.hpp"
#include "sinks/output/report_files.hpp"

namespace ada::cli {
namespace {

constexpr const char* diff_examples = R"(Examples:
  ada-pa diff before.log after.log --skip-first            Two GE logs
  ada-pa diff gpu.json.gz npu_ascend_pt/                   An NPU against a GPU
  ada-pa diff main/ branch/ --fail-above 5 -o diff.html    A gate for CI

Captures are compared by their median step or iteration, and logs by their busy
time. The gate also fails on stalls that recur. It exits with 1 if it cannot
judge, for example if the runs do not do the same work.
)";

double percent_from(const std::string& text) {
  if (const std::optional<double> share = parse_percent(text)) return *share;
  throw UsageError(fmt::format("\"{}\" is not a percentage", text), "Give a number such as 5 or 2.5.");
}

std::filesystem::path page_from(const std::string& text) {
  if (text.ends_with(".html") || text.ends_with(".htm")) return text;
  throw UsageError(fmt::format("\"{}\" is not the name of a web page", text),
                   "Give a name such as diff.html.");
}

class DiffCommand : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.positional("BEFORE", before_, 1, 1, "A log, a capture, a job's folder or an ops report");
    arguments.positional("AFTER", after_, 1, 1, "The run to compare with it");
    arguments.flag("--skip-first", skips_first_, "Skip each op's first call, which warms up");
    arguments.option("--fail-above", "PERCENT", "Exit with 3 if AFTER is slower by more than PERCENT",
                     [this](const std::string& text) { gate_.limit = percent_from(text); });
    arguments.option(
        "--gate", "MEASURE", "The time to judge: step, computing or busy", [this](const std::string& text) {
          gate_.measure =
              static_cast<Measure>(choice_from(text, {measure_names.begin(), measure_names.end()}));
        });
    arguments.flag("--allow-incomplete", gate_.allows_incomplete, "Judge a run even if records are missing");
    arguments.flag("--strict", strict_, "Exit with 3 after any warning");
    arguments.flag("--json", json_, "Print all changes as JSON");
    arguments.flag("-q,--quiet", quiet_, "Print only warnings and errors");
    arguments.option("-o,--output", "FILE.html", "Also write a web page",
                     [this](const std::string& text) { page_ = page_from(text); });
    declare_top(arguments, options_.top);
    declare_filters(arguments, options_);
    declare_budget(arguments, budget_);
    arguments.epilogue(diff_examples);
  }

  Status run() override {
    if (before_.front() == "-" && after_.front() == "-")
      throw UsageError("only one side can be standard input");
    gate_.selects_spans = options_.filter.selects_spans();
    Diff diff;
    with_threads(budget_.threads, [&] {
      const Run before = load(before_.front());
      diff = diff_runs(before, load(after_.front()), gate_);
    });
    for (const std::string& warning : diff.warnings) print_warning(warning);
    if (json_) {
      write_diff_json(diff, print);
    } else if (!quiet_) {
      print(diff_text(diff, options_.top));
    }
    if (page_) write_page(*page_, diff);
    return status_of(diff);
  }

 private:
  void warn(const std::string& warning) {
    print_warning(warning);
    input_warnings_.push_back(warning);
  }

  Run load(const std::string& path) {
    const auto report_problems = [this](const std::string& title, const Problems& problems) {
      for (const Problem& problem : problems) warn(problem_text(title, problem));
    };
    ProgressBar bar(path);
    return load_run(path, {options_, budget_, skips_first_, report_problems,
                           [this](const std::string& warning) { warn(warning); },
                           quiet_ ? ProgressHandler() : bar.handler()});
  }

  void write_page(const std::filesystem::path& path, const Diff& diff) const {
    NamedReport page(path);
    const std::string title = fmt::format("{} → {}", before_.front(), after_.front());
    page.file().write(diff_page(diff, {title, options_.filter.text(), input_warnings_}));
    page.commit();
  }

  [[nodiscard]] Status status_of(const Diff& diff) const {
    if (diff.obstacle && diff.limit)
      throw Error(fmt::format("--fail-above cannot judge: {}", diff.obstacle->reason), diff.obstacle->advice);
    if (diff.outcome() == Diff::Outcome::failed) {
      print_note(diff.outcome_text());
      return Status::check_failed;
    }
    const bool has_warned = !input_warnings_.empty() || !diff.warnings.empty();
    return strict_ && has_warned ? Status::check_failed : Status::ok;
  }

  std::vector<std::string> before_;
  std::vector<std::string> after_;
  ReportOptions options_;
  Budget budget_;
  bool skips_first_ = false;
  bool json_ = false;
  bool quiet_ = false;
  bool strict_ = false;
  GateOptions gate_;
  std::optional<std::filesystem::path> page_;
  std::vector<std::string> input_warnings_;
};

}  // namespace

std::unique_ptr<Command> make_diff_command() { return std::make_unique<DiffCommand>(); }

}  // namespace ada::cli
