#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <mutex>
#include <utility>

#include "cli/commands/report_printer.hpp"
#include "cli/terminal/layout.hpp"
#include "cli/terminal/progress_bar.hpp"
#include "cli/terminal/terminal.hpp"
#include "cli/views/job_view.hpp"
#include "core/text/text.hpp"
#include "pipeline/batch/batch_folder.hpp"
#include "pipeline/batch/conversion.hpp"
#include "pipeline/batch/merge.hpp"
#include "pipeline/batch/scratch_store.hpp"
#include "pipeline/batch/workers.hpp"
#include "pipeline/discovery/plan.hpp"
#include "sinks/batch/job_reports.hpp"

namespace ada::cli {
namespace {

using batch::Outcome;

constexpr std::size_t most_inputs_shown_in_full = 8;
constexpr std::size_t most_messages_held = 256;

struct OutcomeCounts {
  std::int64_t converted = 0;
  std::int64_t current = 0;
  std::int64_t skipped = 0;
  std::int64_t failed = 0;

  void add(const Conversion& conversion) {
    if (conversion.outcome == Outcome::failed) ++failed;
    if (conversion.outcome == Outcome::no_dump) ++skipped;
    if (conversion.outcome == Outcome::converted) ++(conversion.was_current ? current : converted);
  }
  [[nodiscard]] std::int64_t all() const { return converted + current + skipped + failed; }
  [[nodiscard]] std::string text() const {
    std::string text = fmt::format("{}: {} converted", counted(all(), "input"), fmt::group_digits(converted));
    for (const auto& [count, fate] :
         {std::pair(current, "up to date"), {skipped, "skipped"}, {failed, "failed"}}) {
      if (count > 0) text += fmt::format(", {} {}", fmt::group_digits(count), fate);
    }
    return text;
  }
};

class FinishedConversion {
 public:
  explicit FinishedConversion(const ConvertSettings& settings)
      : settings_(settings),
        plan_(make_plan(settings.paths, settings.output)),
        is_batch_(is_batch()),
        printer_(settings, plan_.tasks.size() > most_inputs_shown_in_full) {}

  Status run() {
    if (settings_.tee && plan_.tasks.size() > 1) throw UsageError("--tee takes one input, or -f");
    for (const Error& failure : plan_.failures) print_error(failure);
    counts_.failed = std::ssize(plan_.failures);
    if (plan_.tasks.empty()) return Status::failed;
    take_share();
    if (ends_with_verdict()) printer_.hold_captures();
    run_workers(plan_.tasks, settings_.budget, settings_.batch_memory,
                [this](const Task& task, const Worker& worker) { return work(task, worker); });
    if (folder_) folder_->finish();
    const Closing closing = ends_with_verdict() ? compare_ranks() : Closing();
    if (!closing.stands_for_captures) printer_.show_held();
    if (is_batch_) show_counts();
    for (const std::string& paragraph : closing.paragraphs) printer_.show_paragraph(paragraph);
    if (counts_.skipped == counts_.all() && !settings_.shard)
      throw no_dump_error(fmt::format("{}", fmt::join(settings_.paths, ", ")));
    return settings_.status(counts_.failed > 0, has_problems_);
  }

 private:
  // One file or one capture is not.
  [[nodiscard]] bool is_batch() const {
    const auto is_found = [](const Task& task) { return !task.is_named; };
    return settings_.shard || settings_.resume || settings_.list ||
           plan_.tasks.size() + plan_.failures.size() > 1 || std::ranges::any_of(plan_.tasks, is_found);
  }

  // Writes the manifest, and leaves only this shard's tasks in the plan.
  void take_share() {
    const Shard shard = settings_.shard.value_or(Shard());
    std::vector<std::string> names;
    std::ranges::transform(plan_.tasks, std::back_inserter(names), &Task::name);
    const std::vector<std::int64_t> shards = assign_shards(names, shard.count);

    batch::Manifest& manifest = manifest_ = {.options = settings_.options.signature(), .shards = shard.count};
    std::ranges::transform(plan_.failures, std::back_inserter(manifest.failures), &Error::what);
    std::vector<Task> share;
    for (std::size_t i = 0; i < shards.size(); ++i) {
      manifest.inputs.push_back({plan_.tasks[i].id, names[i], shards[i]});
      if (shards[i] == shard.index) share.push_back(std::move(plan_.tasks[i]));
    }
    plan_.tasks = std::move(share);
    if (is_batch_ && settings_.output) {
      state_ = &folder_.emplace(*settings_.output);
      if (folder_->write_manifest(manifest)) remove_job_reports();
    } else if (ends_with_verdict()) {
      state_ = &scratch_.emplace(settings_.budget);
    }
  }

  // What merge wrote is about the earlier batch.
  void remove_job_reports() {
    if (!folder_ || !settings_.output || std::exchange(has_removed_job_reports_, true)) return;
    Receipt receipt(*settings_.output, job_page_name);
    receipt.remove_outdated();
    const std::vector<std::string> warnings = receipt.take_warnings();
    for (const std::string& warning : warnings) print_warning(warning);
    const std::filesystem::path page = *settings_.output / job_page_name;
    if (std::error_code means_no; warnings.empty() && std::filesystem::exists(page, means_no))
      print_warning(fmt::format("{} is about an earlier batch. Run ada-pa merge again", page.string()));
  }

  // A shard does not know when the others are done.
  [[nodiscard]] bool ends_with_verdict() const {
    return is_batch_ && printer_.is_for_people() && manifest_.shards == 1 && manifest_.inputs.size() > 1;
  }

  // What ends the batch, in place of the captures' own texts if it has a job of several.
  struct Closing {
    std::vector<std::string> paragraphs;
    bool stands_for_captures = false;
  };

  [[nodiscard]] Closing compare_ranks() const {
    const std::string merge = fmt::format("ada-pa merge {}", settings_.output.value_or("OUT").string());
    const std::string how = settings_.output ? merge : "-o OUT and then " + merge;
    if (counts_.failed > 0) {
      if (counts_.converted + counts_.current > 1)
        print_note(fmt::format(
            "the ranks are not compared, because inputs are missing. To compare the others: {}", how));
      return {};
    }
    Closing closing;
    bool has_job = false;
    bool are_runs = false;
    const auto take = [&](const Job& job, bool /*is_last*/) {
      // Logs that have nothing to do with each other are no job.
      const bool is_job = job.ranks.size() > 1 && (!job.has_uncertain_ranks || job.is_judged_by_lateness());
      has_job = has_job || is_job;
      are_runs = are_runs || !job.name.empty();
      closing.stands_for_captures = closing.stands_for_captures || (is_job && job.lateness);
      if (is_job) warn_about_job(job);
      if (is_job || !job.name.empty())
        closing.paragraphs.push_back(
            job_text(job, {settings_.options.top, false, settings_.options.shows_all_tables}));
    };
    try {
      merge_batch(*state_, manifest_, {.budget = settings_.budget, .sums_ops = false}, take);
    } catch (const Error& error) {
      print_warning(fmt::format("the ranks are not compared: {}", error.what()));
      return {};
    }
    if (!has_job && !are_runs) return {};
    if (!has_job)
      return {
          {wrapped("These are separate runs, not ranks of a job. To compare two: ada-pa diff BEFORE AFTER")}};
    closing.paragraphs.push_back(
        wrapped(printable("For the job's details and reports: " + how)) +
        (closing.stands_for_captures ? "For one rank's details: ada-pa CAPTURE\n" : ""));
    return closing;
  }

  Epilogue work(const Task& task, const Worker& worker) {
    std::vector<ReportPrinter::Message> messages;
    ConversionRequest request{.task = task,
                              .options = settings_.options,
                              .budget = worker.budget,
                              .state = state_,
                              .is_state_kept = folder_.has_value(),
                              .resume = settings_.resume,
                              .hooks = {.listeners = {.pass_text = printer_.text_passer()}}};
    request.on_report = [&](const RecordingReport& report) {
      messages.push_back(printer_.describe(report));
      if (worker.is_alone || messages.size() == most_messages_held) show(std::exchange(messages, {}));
    };
    std::optional<ProgressBar> bar;
    if (worker.is_alone && !settings_.quiet)
      request.hooks.on_progress = bar.emplace(display_name(task.input)).handler();
    const Conversion conversion = convert(request);
    return [this, conversion, held = std::move(messages)] {
      show(held);
      count(conversion);
    };
  }

  void show(const std::vector<ReportPrinter::Message>& messages) {
    const std::scoped_lock lock(printing_);
    for (const ReportPrinter::Message& message : messages) printer_.show(message);
  }

  void count(const Conversion& conversion) {
    counts_.add(conversion);
    has_problems_ = has_problems_ || conversion.has_problems;
    if (!conversion.was_current) remove_job_reports();
    for (const std::string& warning : conversion.warnings) print_warning(warning);
    if (conversion.outcome == Outcome::failed) print_error(*conversion.error);
    if (is_batch_ && !settings_.quiet) bar_.show({"converting", fraction(++done_, std::ssize(plan_.tasks))});
  }

  void show_counts() {
    const auto& shard = settings_.shard;
    const std::string text =
        (shard ? fmt::format("shard {}/{}, ", shard->index, shard->count) : "") + counts_.text();
    if (printer_.is_for_people()) {
      printer_.show_text(text + '\n');
    } else if (counts_.failed > 0) {
      print_note(text);
    }
  }

  const ConvertSettings& settings_;
  Plan plan_;
  bool is_batch_;
  batch::Manifest manifest_;
  std::optional<batch::Folder> folder_;
  std::optional<batch::ScratchStore> scratch_;
  batch::Store* state_ = nullptr;  // one of those two, if any
  std::mutex printing_;
  ReportPrinter printer_;
  ProgressBar bar_{"the batch"};
  std::int64_t done_ = 0;
  OutcomeCounts counts_;
  bool has_problems_ = false;
  bool has_removed_job_reports_ = false;
};

}  // namespace

Status convert_finished(const ConvertSettings& settings) { return FinishedConversion(settings).run(); }

}  // namespace ada::cli
