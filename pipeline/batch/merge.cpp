#include "pipeline/batch/merge.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <iterator>
#include <map>
#include <ranges>
#include <set>
#include <span>
#include <tuple>
#include <utility>

#include "core/model/error.hpp"
#include "core/model/limits.hpp"
#include "core/text/text.hpp"
#include "pipeline/batch/batch_folder.hpp"
#include "pipeline/batch/job_split.hpp"
#include "pipeline/formats/format.hpp"
#include "stages/job/matching/lateness_builder.hpp"
#include "stages/job/path_ranks.hpp"

namespace ada {
namespace {

using batch::Outcome;
using Entry = batch::Manifest::Entry;

// Version 1 of the state did not store the collectives of the formats that report them.
bool lacks_collectives(const Format& format, const batch::RecordingFacts& recording) {
  return !recording.work && recording.load.phases[index_of(Phase::communication)] > 0 &&
         std::ranges::count(format.basic_reporters, "collectives") > 0;
}

CaptureOutline outline_of(const Entry& input, const batch::RecordingFacts& recording, const RankWork& work) {
  const TimeSplit time = work.total();
  return {input.name, recording.rank,
          recording.load.phases[index_of(Phase::communication)] > 0 || time.with_peers() > 0, work.start,
          time.span};
}

// The recordings of one input that have the same label, or none.
struct RankInput {
  const Entry* input;
  std::optional<std::int64_t> label;
  std::int64_t rank;
  Load load;
  std::string path;
  std::string page;
  bool ignores_filter = false;
};

// Adds up the stored inputs of one job, and finds what holds it up.
class JobMerger {
 public:
  JobMerger(const batch::Store& state, const Format& format, const MergeOptions& options)
      : state_(state), format_(format), options_(options) {}

  void add(const Entry& input) {
    std::map<std::optional<std::int64_t>, RankInput> by_label;
    const auto add_recording = [&](const batch::StoredRecording& recording) {
      RankInput& source =
          by_label.try_emplace(recording.rank, RankInput{&input, recording.rank, recording.rank.value_or(0)})
              .first->second;
      source.load.add(recording.load);
      if (source.page.empty()) source.page = page_of(input, recording);
      limits::job_ranks.check(sources_.size() + by_label.size());
      job_.is_about_device = recording.is_about_device;
      job_.lacks_collectives = job_.lacks_collectives || lacks_collectives(format_, recording);
      const OpList ops = options_.sums_ops || recording.work ? recording.ops() : OpList();
      if (options_.sums_ops) ops_.add(ops);
      if (!recording.work) return;
      source.ignores_filter = recording.work->facts.ignores_filter;
      if (!lateness_) lateness_.emplace(options_.budget);
      if (!source.ignores_filter) lateness_->survey(*recording.work, ops);
      if (captures_.size() == sources_.size())
        captures_.push_back(outline_of(input, recording, *recording.work));
    };
    const batch::Head head = read(input, {.on_recording = add_recording});
    job_.filter = head.filter;
    job_.filter_hides_tasks = head.filter_hides_tasks;
    for (auto& [label, source] : by_label) {
      source.path = head.path;
      sources_.push_back(std::move(source));
    }
  }

  // One for each input that was added, if all of them are captures.
  [[nodiscard]] std::span<const CaptureOutline> captures() const { return captures_; }

  Job finish() && {
    job_.format = format_.name;
    job_.whole_events = format_.whole_events;
    job_.events = ops_.events();
    job_.ops = std::move(ops_).finish();
    rank_by_paths();
    std::ranges::stable_sort(sources_, {}, &RankInput::rank);
    leave_out_unfiltered_ranks();
    gather_ranks();
    if (job_.ranks.empty()) return std::move(job_);
    job_.find_median_and_busiest();
    check_dump_counts();
    if (job_.lacks_collectives) {
      job_.warnings.emplace_back(
          "state of version 1 lacks collectives and steps, and its busy and idle times are sums over "
          "streams");
    } else if (lateness_) {
      find_lateness(*lateness_);
    }
    diagnose(job_, [this](std::size_t rank) { return details_of(rank); });
    return std::move(job_);
  }

 private:
  [[nodiscard]] batch::Head read(const Entry& input, const batch::RecordHandlers& handlers) const {
    const std::optional<batch::Head> head = batch::read_record(state_, input.id, handlers);
    if (!head || head->outcome != batch::Outcome::converted)
      throw Error(fmt::format("{} is being converted again", input.name), "Merge when the batch has ended.");
    return *head;
  }

  // Only the recordings that have its label.
  void read(const RankInput& source, const batch::RecordHandlers& handlers) const {
    bool belongs = false;
    batch::RecordHandlers chosen{.on_recording = [&](const batch::StoredRecording& recording) {
      belongs = recording.rank == source.label;
      if (belongs) handlers.on_recording(recording);
    }};
    if (handlers.on_collectives) {
      chosen.on_collectives = [&](const CollectiveBatch& batch) {
        if (belongs) handlers.on_collectives(batch);
      };
    }
    std::ignore = read(*source.input, chosen);
  }

  // An input's reports lie in the folder of its id, or in a folder of that name if inputs share the first.
  [[nodiscard]] std::string page_of(const Entry& input, const batch::RecordingFacts& recording) const {
    const std::filesystem::path id = input.id;
    for (const batch::RecordingFacts::Report& report : recording.reports) {
      if (!options_.output || !report.name.ends_with(".html")) continue;
      for (const std::filesystem::path& page : {id.parent_path() / report.name, id / report.name}) {
        if (std::error_code absent; std::filesystem::is_regular_file(*options_.output / page, absent))
          return page;
      }
    }
    return {};
  }

  void rank_by_paths() {
    std::vector<std::string> paths;
    std::int64_t next = 0;
    for (const RankInput& source : sources_) {
      if (source.label) next = std::max(next, *source.label + 1);
      if (!source.label) paths.push_back(source.input->name);
    }
    if (paths.empty()) return;
    const auto ranks = ranks_in_paths(paths);
    if (!ranks && sources_.size() > 1) {
      job_.has_uncertain_ranks = true;
      job_.warnings.push_back(fmt::format(
          "no number in the paths gives the ranks, so they count from {} in the order of the paths", next));
    }
    for (std::size_t i = 0; RankInput & source : sources_) {
      if (!source.label) source.rank = ranks ? (*ranks)[i++] : next++;
    }
  }

  // Their unfiltered totals must not be compared with the filtered totals of the others.
  void leave_out_unfiltered_ranks() {
    for (const RankInput& source : sources_) {
      if (source.ignores_filter) job_.unfiltered_ranks.push_back(source.rank);
    }
    std::erase_if(sources_, [](const RankInput& source) { return source.ignores_filter; });
    if (sources_.empty() && !job_.unfiltered_ranks.empty())
      throw Error(fmt::format("the captures have only totals, which {} cannot cut", job_.filter),
                  "Run the batch without this filter. Only --step can cut totals.");
  }

  void gather_ranks() {
    std::optional<std::int64_t> shared_label;
    for (RankInput& source : sources_) {
      if (job_.ranks.empty() || job_.ranks.back().rank != source.rank)
        job_.ranks.push_back({{}, source.rank, {}, std::move(source.path), std::move(source.page)});
      RankLoad& rank = job_.ranks.back();
      rank.add(source.load);
      rank.inputs.push_back(source.input->name);
      if (rank.inputs.size() > 1 && !shared_label) shared_label = source.label;
    }
    if (shared_label) {
      job_.has_uncertain_ranks = true;
      job_.warnings.push_back(
          fmt::format("several inputs call themselves rank {}; their times are added up", *shared_label));
    }
  }

  void check_dump_counts() {
    const auto [fewest, most] = std::ranges::minmax_element(job_.ranks, {}, &RankLoad::dumps);
    if (fewest->dumps == most->dumps) return;
    job_.warnings.push_back(fmt::format(
        "rank {} has {} and rank {} has {}, so their times may not compare; --dump N converts one of each",
        fewest->rank, counted(fewest->dumps, "dump"), most->rank, most->dumps));
  }

  void find_lateness(LatenessBuilder& builder) {
    std::vector<std::int64_t> numbers;
    std::ranges::transform(job_.ranks, std::back_inserter(numbers), &RankLoad::rank);
    builder.set_ranks(numbers);
    for (std::size_t rank = 0; const RankInput& source : sources_) {
      if (source.rank != numbers[rank]) ++rank;
      const auto add_recording = [&](const batch::StoredRecording& recording) {
        if (recording.work) builder.add(rank, *recording.work, recording.ops());
      };
      read(source, {add_recording, [&](const CollectiveBatch& batch) { builder.add(rank, batch); }});
    }
    Lateness lateness = std::move(builder).finish(job_.median_wall());
    warn_of_unknown_groups(lateness);
    job_.set_lateness(std::move(lateness));
  }

  void warn_of_unknown_groups(const Lateness& lateness) {
    std::set<Groups::Id> unknown;
    for (const Lateness::InGroup& one : lateness.in_groups) {
      const Groups::Group& group = lateness.groups[one.group];
      if (one.is_matched && !group.is_known && !group.is_of_exchanges && !group.id.empty())
        unknown.insert(one.group);
    }
    if (unknown.empty()) return;
    job_.warnings.push_back(fmt::format(
        "{} not known beyond the last three digits in the ops' names. Groups of a large job may share those. "
        "Profile at Level1 to tell them apart",
        unknown.size() == 1 ? "the group is" : fmt::format("{} groups are", unknown.size())));
  }

  // Another reading, as the details of every rank would not fit in memory.
  [[nodiscard]] RankDetails details_of(std::size_t rank) const {
    OpSums ops;
    RankDetails details;
    const auto add_recording = [&](const batch::StoredRecording& recording) {
      ops.add(recording.ops());
      if (!recording.work) return;
      add_times(recording.work->free_time, details.free_time);
      add_times(recording.work->parts, details.parts);
      for (const auto& [key, amount] : recording.kernels()) {
        if (!job_.lateness || !job_.lateness->found_exchanges.contains(key.name))
          details.kernels[key].add(amount);
      }
    };
    for (const RankInput& source :
         std::ranges::equal_range(sources_, job_.ranks[rank].rank, {}, &RankInput::rank))
      read(source, {.on_recording = add_recording});
    details.ops = std::move(ops).finish();
    return details;
  }

  const batch::Store& state_;
  const Format& format_;
  const MergeOptions& options_;
  std::vector<RankInput> sources_;
  std::vector<CaptureOutline> captures_;
  OpSums ops_;
  std::optional<LatenessBuilder> lateness_;  // if the ranks are devices
  Job job_;
};

using InputsByFormat = std::map<std::string, std::vector<const Entry*>>;

// Returns the inputs that are converted, and notes the others in `facts`.
InputsByFormat find_converted(const batch::Store& state, const batch::Manifest& manifest, BatchFacts& facts,
                              std::vector<std::string>& warnings) {
  InputsByFormat converted;
  for (const std::string& failure : manifest.failures) facts.missing.push_back({.reason = failure});
  std::set<std::int64_t> unfinished;
  std::size_t records = 0;
  for (const Entry& input : manifest.inputs) {
    const std::optional<batch::Head> head = batch::read_record(state, input.id);
    records += head ? 1 : 0;
    if (!head || head->options != manifest.options) {
      facts.missing.push_back(
          {input.name, input.shard, head ? "converted with other options" : "not converted"});
      unfinished.insert(input.shard);
    } else if (head->outcome == Outcome::failed) {
      facts.missing.push_back({input.name, input.shard, head->reason});
    } else if (head->outcome == Outcome::no_dump) {
      facts.skipped.push_back(input.name);
    } else {
      facts.folder = head->folder;
      converted[head->format].push_back(&input);
    }
  }
  facts.missing_shards.assign(unfinished.begin(), unfinished.end());
  if (const std::size_t all = state.count_records(); all > records) {
    warnings.push_back(
        fmt::format("left out: {} of an earlier batch; to merge all, run one batch over all with --resume",
                    counted(static_cast<std::int64_t>(all - records), "input")));
  }
  return converted;
}

bool has_stored_spans(const batch::Store& state, const std::vector<const Entry*>& inputs) {
  bool found = false;
  const auto look = [&found](const batch::StoredRecording& recording) {
    found = found || recording.load.spans > 0;
  };
  for (auto input = inputs.begin(); input != inputs.end() && !found; ++input)
    batch::read_record(state, (*input)->id, {.on_recording = look});
  return found;
}

// A trace without kernels, such as that of vLLM's front end, must not displace the captures beside it.
std::string choose_merged_format(const batch::Store& state, const InputsByFormat& converted,
                                 const std::optional<std::string>& wanted,
                                 std::vector<std::string>& warnings) {
  const auto weight = [&](const auto& item) {
    return std::tuple(has_stored_spans(state, item.second), format_named(item.first).is_merged_first,
                      item.second.size());
  };
  std::string chosen = wanted.value_or(std::ranges::max_element(converted, {}, weight)->first);
  if (!converted.contains(chosen)) {
    throw UsageError(fmt::format("--format: the batch has no input of the format {}", chosen),
                     fmt::format("Choose from {}.", fmt::join(std::views::keys(converted), ", ")));
  }
  for (const auto& [format, inputs] : converted) {
    if (wanted || format == chosen) continue;
    warnings.push_back(fmt::format("left out: {} of another format; see --format {}",
                                   counted(std::ssize(inputs), "input"), format));
  }
  return chosen;
}

}  // namespace

void merge_batch(const batch::Store& state, const batch::Manifest& manifest, const MergeOptions& options,
                 const JobHandler& take) {
  BatchFacts facts{.shards = manifest.shards};
  std::vector<std::string> warnings;
  const InputsByFormat converted = find_converted(state, manifest, facts, warnings);
  if (converted.empty()) {
    take({.batch = facts, .warnings = warnings}, true);
    return;
  }
  const std::string format = choose_merged_format(state, converted, options.format, warnings);
  const std::vector<const Entry*>& inputs = converted.at(format);

  // Most batches are one job. So the pass that finds the jobs also adds up all inputs as one.
  std::optional<JobMerger> merger(std::in_place, state, format_named(format), options);
  for (const Entry* input : inputs) merger->add(*input);
  const std::vector<JobMembers> jobs = merger->captures().size() == inputs.size()
                                           ? split_into_jobs(merger->captures())
                                           : std::vector<JobMembers>(1);
  for (const JobMembers& members : jobs) {
    if (jobs.size() > 1) {
      merger.emplace(state, format_named(format), options);
      for (const std::size_t index : members.captures) merger->add(*inputs[index]);
    }
    Job job = std::move(*merger).finish();
    merger.reset();
    job.name = members.name;
    job.type = members.type;
    if (jobs.size() > 1) {
      for (std::string& warning : job.warnings) warning = fmt::format("{}: {}", job.name, warning);
    }
    const bool is_last = &members == &jobs.back();
    if (is_last) {
      job.batch = facts;
      job.warnings.insert(job.warnings.begin(), warnings.begin(), warnings.end());
    }
    take(job, is_last);
  }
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
