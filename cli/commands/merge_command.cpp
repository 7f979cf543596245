#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <span>

#include "cli/commands/command.hpp"
#include "cli/commands/shared_options.hpp"
#include "cli/terminal/layout.hpp"
#include "cli/terminal/terminal.hpp"
#include "cli/views/comparison_view.hpp"
#include "core/model/error.hpp"
#include "core/text/text.hpp"
#include "pipeline/batch/merge.hpp"
#include "sinks/batch/job_reports.hpp"

namespace ada::cli {
namespace {

constexpr const char* merge_examples = R"(Examples:
  ada-pa logs/ -o out && ada-pa merge out     which rank holds the job up?
  ada-pa merge out --json                     the same for a script

It writes job_summary.csv, job_ops.csv, job_ranks.csv and job_report.html.
If inputs are missing, it merges the rest, names them, and exits with 1.
)";

constexpr std::size_t most_listed = 20;

template <class Item>
std::string listed(const std::vector<Item>& items) {
  const std::size_t shown = std::min(items.size(), most_listed);
  return fmt::format("{}{}", fmt::join(std::span(items).first(shown), ", "),
                     shown == items.size() ? "" : fmt::format(" and {} more", items.size() - shown));
}

void warn_about(const Job& job) {
  if (job.shards > 1 && !job.missing_shards.empty()) {
    print_warning(fmt::format("missing or unfinished: shard{} {} of {} (counted from 0)",
                              job.missing_shards.size() > 1 ? "s" : "", listed(job.missing_shards),
                              job.shards));
  }
  for (const auto& [name, shard, reason] :
       std::span(job.missing).first(std::min(job.missing.size(), most_listed))) {
    print_warning(fmt::format("missing: {}{}", name.empty() ? "" : name + ": ", reason));
  }
  if (job.missing.size() > most_listed)
    print_warning(fmt::format("missing: {} more, which --json lists", job.missing.size() - most_listed));
  for (const std::string& warning : job.warnings) print_warning(warning);
}

std::string name_of(const RankLoad& rank) {
  return fmt::format("rank {} ({})", rank.rank, listed(rank.inputs));
}

std::string verdict_text(const Job& job, std::size_t top) {
  const RankLoad& busiest = job.ranks[job.busiest];
  const RankLoad& median = job.ranks[job.median];
  const std::string_view side = job.is_about_device ? "device" : "host";
  if (!job.has_straggler()) {
    return wrapped(printable(fmt::format(
        "No rank stands out: the busiest, {}, has {} of {} busy time, {} above the median.", name_of(busiest),
        duration_text(busiest.busy), side, percent_text(job.excess(busiest).value_or(0)))));
  }
  return styled(wrapped(printable(fmt::format("Straggler: {}", name_of(busiest)))), "1") +
         wrapped(printable(
             fmt::format("On the {}, from the median, {}, to the straggler:", side, name_of(median)))) +
         comparison_text(job.difference, top);
}

class MergeCommand : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.positional("OUT", paths_, 1, 1, "The output folder of a batch");
    arguments.flag("--json", json_, "Print one JSON line instead of text");
    arguments.flag("--strict", strict_, "Exit with 3 if an input had problems");
    arguments.flag("-q,--quiet", quiet_, "Print only warnings and errors");
    declare_top(arguments, top_);
    arguments.option("--format", "NAME", "Which inputs, in a batch of several formats",
                     [this](const std::string& text) { format_ = text; });
    arguments.epilogue(merge_examples);
  }

  Status run() override {
    const std::string& folder = paths_.front();
    const Job job = merge_batch(folder, format_);
    warn_about(job);
    if (job.ranks.empty())
      throw Error(fmt::format("nothing to merge in {}: no input with a dump is converted", folder),
                  "Run the batch again with --resume.");
    const std::vector<std::string> files = write_job_reports(job, folder);
    if (json_) {
      Json line = job_json(job, top_);
      line["files"] = files;
      print(json_text(line) + '\n');
    } else if (!quiet_) {
      print(text_of(job) + '\n' +
            wrapped(printable(fmt::format("wrote in {}: {}", folder, fmt::join(files, " "))), "", "  "));
    }
    if (!job.missing.empty()) {
      throw Error(fmt::format("the merge lacks {}", counted(std::ssize(job.missing), "input")),
                  "Run the batch again with --resume, then merge again.");
    }
    return strict_ && job.total().problems > 0 ? Status::check_failed : Status::ok;
  }

 private:
  [[nodiscard]] std::string text_of(const Job& job) const {
    const Load all = job.total();
    std::string text = fmt::format(
        "{}, {}, {}{}\n", counted(std::ssize(job.ranks), "rank"), counted(all.dumps, "dump"),
        counted(all.spans, "span"),
        all.problems == 0 ? "" : fmt::format(", {} (see job_ranks.csv)", counted(all.problems, "problem")));
    if (!job.skipped.empty())
      text += wrapped(printable(fmt::format("no dump in: {}", listed(job.skipped))), "", "  ");
    return job.ranks.size() == 1 ? text : text + '\n' + verdict_text(job, top_);
  }

  std::vector<std::string> paths_;
  std::optional<std::string> format_;
  std::size_t top_ = 10;
  bool json_ = false;
  bool strict_ = false;
  bool quiet_ = false;
};

}  // namespace

std::unique_ptr<Command> make_merge_command() { return std::make_unique<MergeCommand>(); }

}  // namespace ada::cli
