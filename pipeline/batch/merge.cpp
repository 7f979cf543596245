#include "pipeline/batch/merge.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <set>
#include <tuple>
#include <utility>

#include "core/model/error.hpp"
#include "core/text/text.hpp"
#include "pipeline/batch/batch_folder.hpp"
#include "pipeline/batch/job_merger.hpp"
#include "pipeline/formats/format.hpp"

namespace ada {
namespace {

using batch::Outcome;
using Entry = batch::Manifest::Entry;

class BatchMerger {
 public:
  BatchMerger(const batch::Store& state, const batch::Manifest& manifest, const MergeOptions& options)
      : state_(state), manifest_(manifest), options_(options) {}

  void run(const JobHandler& take) {
    sort_out_inputs();
    if (done_.empty()) {
      take(batch_, true);
      return;
    }
    choose_format(options_.format);
    const std::vector<const Entry*>& inputs = done_[batch_.format];

    // Most batches are one job, so the reading that would tell otherwise already adds that one up.
    std::optional<JobMerger> merger(std::in_place, state_, format_named(batch_.format), options_);
    for (const Entry* input : inputs) merger->add(*input);
    const std::vector<JobMembers> jobs = merger->captures().size() == inputs.size()
                                             ? split_into_jobs(merger->captures())
                                             : std::vector<JobMembers>(1);
    for (const JobMembers& members : jobs) {
      if (jobs.size() > 1) {
        merger.emplace(state_, format_named(batch_.format), options_);
        for (const std::size_t place : members.captures) merger->add(*inputs[place]);
      }
      Job job = std::move(*merger).finish();
      merger.reset();
      job.name = members.name;
      job.type = members.type;
      if (jobs.size() > 1) {
        for (std::string& warning : job.warnings) warning = fmt::format("{}: {}", job.name, warning);
      }
      if (&members == &jobs.back()) add_batch_facts(job);
      take(job, &members == &jobs.back());
    }
  }

 private:
  void add_batch_facts(Job& job) const {
    job.folder = batch_.folder;
    job.shards = batch_.shards;
    job.missing_shards = batch_.missing_shards;
    job.missing = batch_.missing;
    job.skipped = batch_.skipped;
    job.warnings.insert(job.warnings.begin(), batch_.warnings.begin(), batch_.warnings.end());
  }

  void sort_out_inputs() {
    batch_.shards = manifest_.shards;
    for (const std::string& failure : manifest_.failures) batch_.missing.push_back({.reason = failure});
    std::set<std::int64_t> unfinished;
    std::size_t records = 0;
    for (const Entry& input : manifest_.inputs) {
      const std::optional<batch::Head> head = batch::read_record(state_, input.id);
      records += head ? 1 : 0;
      if (!head || head->options != manifest_.options) {
        batch_.missing.push_back(
            {input.name, input.shard, head ? "converted with other options" : "not converted"});
        unfinished.insert(input.shard);
      } else if (head->outcome == Outcome::failed) {
        batch_.missing.push_back({input.name, input.shard, head->reason});
      } else if (head->outcome == Outcome::no_dump) {
        batch_.skipped.push_back(input.name);
      } else {
        batch_.folder = head->folder;
        done_[head->format].push_back(&input);
      }
    }
    batch_.missing_shards.assign(unfinished.begin(), unfinished.end());
    if (const std::size_t all = state_.count_records(); all > records) {
      batch_.warnings.push_back(
          fmt::format("left out: {} of an earlier batch; to merge all, run one batch over all with --resume",
                      counted(static_cast<std::int64_t>(all - records), "input")));
    }
  }

  [[nodiscard]] bool has_spans(const std::vector<const Entry*>& inputs) const {
    bool found = false;
    const auto look = [&found](const batch::StoredRecording& recording) {
      found = found || recording.load.spans > 0;
    };
    for (auto input = inputs.begin(); input != inputs.end() && !found; ++input)
      batch::read_record(state_, (*input)->id, {.on_recording = look});
    return found;
  }

  // A trace without kernels, such as that of vLLM's front end, must not displace the captures beside it.
  void choose_format(const std::optional<std::string>& wanted) {
    const auto weight = [this](const auto& item) {
      return std::tuple(has_spans(item.second), format_named(item.first).is_merged_first, item.second.size());
    };
    batch_.format = wanted.value_or(std::ranges::max_element(done_, {}, weight)->first);
    if (!done_.contains(batch_.format)) {
      throw UsageError(fmt::format("--format: the batch has no input of the format {}", batch_.format),
                       fmt::format("Choose from {}.", fmt::join(std::views::keys(done_), ", ")));
    }
    for (const auto& [format, inputs] : done_) {
      if (wanted || format == batch_.format) continue;
      batch_.warnings.push_back(fmt::format("left out: {} of another format; see --format {}",
                                            counted(std::ssize(inputs), "input"), format));
    }
  }

  const batch::Store& state_;
  const batch::Manifest& manifest_;
  const MergeOptions& options_;
  std::map<std::string, std::vector<const Entry*>> done_;  // by format
  Job batch_;                                              // what is true of all jobs
};

}  // namespace

void merge_batch(const batch::Store& state, const batch::Manifest& manifest, const MergeOptions& options,
                 const JobHandler& take) {
  BatchMerger(state, manifest, options).run(take);
}

void merge_batch(const std::filesystem::path& output, MergeOptions options, const JobHandler& take) {
  options.output = output;
  const batch::Folder state(output);
  const std::optional<batch::Manifest> manifest = state.read_manifest();
  if (!manifest) {
    throw Error(
        fmt::format("no batch has written to {}", output.string()),
        fmt::format("Convert a folder or several logs first: ada-pa INPUT... -o {}", output.string()));
  }
  merge_batch(state, *manifest, options, take);
}

}  // namespace ada
