#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "cli/commands/command.hpp"
#include "cli/commands/shared_options.hpp"
#include "cli/terminal/layout.hpp"
#include "cli/terminal/terminal.hpp"
#include "cli/views/job_view.hpp"
#include "core/model/error.hpp"
#include "core/text/text.hpp"
#include "pipeline/batch/merge.hpp"
#include "sinks/batch/job_reports.hpp"

namespace ada::cli {
namespace {

constexpr const char* merge_examples = R"(Examples:
  ada-pa job/ -o out && ada-pa merge out     Find the slow rank
  ada-pa merge out --json                    Print the result as JSON

It writes job_report.html and the tables job_*.csv into OUT.
If the batch has several jobs or rounds, each gets its own verdict.
If inputs are missing, it lists them, merges the others, and exits with 1.
)";

class MergeCommand : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.positional("OUT", paths_, 1, 1, "The output folder of a batch");
    arguments.flag("--json", json_, "Print one JSON line instead of text");
    arguments.flag("--strict", strict_, "Exit with 3 if an input had problems");
    arguments.flag("-q,--quiet", quiet_, "Print only warnings and errors");
    declare_top(arguments, text_.top);
    arguments.flag("--all-tables", text_.shows_all_tables, "Print all tables, not only the first screen");
    arguments.option("--format", "NAME", "The format to merge, if the batch has several",
                     [this](const std::string& text) { options_.format = text; });
    declare_budget(arguments, options_.budget);
    arguments.epilogue(merge_examples);
  }

  Status run() override {
    JobReports reports(folder());
    merge_batch(folder(), options_, [&](const Job& job, bool is_last) { take(job, is_last, reports); });
    if (missing_ > 0) {
      throw Error(fmt::format("the merge lacks {}", counted(missing_, "input")),
                  "Run the batch again with --resume, then merge again.");
    }
    return strict_ && has_problems_ ? Status::check_failed : Status::ok;
  }

 private:
  [[nodiscard]] const std::string& folder() const { return paths_.front(); }

  void take(const Job& job, bool is_last, JobReports& reports) {
    warn_about_job(job);
    if (job.ranks.empty())
      throw Error(fmt::format("nothing to merge in {}: no input has been converted", folder()),
                  "Run the batch again with --resume.");
    reports.add(job, is_last);
    for (const std::string& warning : reports.take_warnings()) print_warning(warning);
    missing_ = std::ssize(job.batch.missing);
    has_problems_ = has_problems_ || job.total().problems > 0;
    if (json_) {
      jobs_.push_back(job_outline_json(job, text_.top));
      if (!is_last) return;
      Json line = job_json(job, text_.top);
      line["jobs"] = std::move(jobs_);
      line["files"] = reports.names();
      print(json_text(line) + '\n');
    } else if (!quiet_) {
      print(job_text(job, text_) + '\n');
      if (is_last)
        print(wrapped(printable(fmt::format("wrote in {}: {}", folder(), fmt::join(reports.names(), " "))),
                      "", "  "));
    }
  }

  std::vector<std::string> paths_;
  MergeOptions options_;
  JobTextOptions text_{.shows_evidence = true};
  bool json_ = false;
  bool strict_ = false;
  bool quiet_ = false;
  Json jobs_ = Json::array();
  std::int64_t missing_ = 0;
  bool has_problems_ = false;
};

}  // namespace

std::unique_ptr<Command> make_merge_command() { return std::make_unique<MergeCommand>(); }

}  // namespace ada::cli
