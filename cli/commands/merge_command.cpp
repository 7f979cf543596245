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
  ada-pa logs/ -o out && ada-pa merge out     which rank holds the job up?
  ada-pa merge out --json                     the same for a script

It writes job_summary.csv, job_ops.csv, job_ranks.csv and job_report.html,
and for captures job_steps.csv and job_links.csv.
If inputs are missing, it merges the rest, names them, and exits with 1.
)";

class MergeCommand : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.positional("OUT", paths_, 1, 1, "The output folder of a batch");
    arguments.flag("--json", json_, "Print one JSON line instead of text");
    arguments.flag("--strict", strict_, "Exit with 3 if an input had problems");
    arguments.flag("-q,--quiet", quiet_, "Print only warnings and errors");
    declare_top(arguments, top_);
    arguments.option("--format", "NAME", "Which inputs, in a batch of several formats",
                     [this](const std::string& text) { options_.format = text; });
    declare_budget(arguments, options_.budget);
    arguments.epilogue(merge_examples);
  }

  Status run() override {
    const std::string& folder = paths_.front();
    const Job job = merge_batch(folder, options_);
    warn_about_job(job);
    if (job.ranks.empty())
      throw Error(fmt::format("nothing to merge in {}: no input with a dump is converted", folder),
                  "Run the batch again with --resume.");
    const std::vector<std::string> files = write_job_reports(job, folder);
    if (json_) {
      Json line = job_json(job, top_);
      line["files"] = files;
      print(json_text(line) + '\n');
    } else if (!quiet_) {
      print(job_text(job, top_) + '\n' +
            wrapped(printable(fmt::format("wrote in {}: {}", folder, fmt::join(files, " "))), "", "  "));
    }
    if (!job.missing.empty()) {
      throw Error(fmt::format("the merge lacks {}", counted(std::ssize(job.missing), "input")),
                  "Run the batch again with --resume, then merge again.");
    }
    return strict_ && job.total().problems > 0 ? Status::check_failed : Status::ok;
  }

 private:
  std::vector<std::string> paths_;
  MergeOptions options_;
  std::size_t top_ = 10;
  bool json_ = false;
  bool strict_ = false;
  bool quiet_ = false;
};

}  // namespace

std::unique_ptr<Command> make_merge_command() { return std::make_unique<MergeCommand>(); }

}  // namespace ada::cli
