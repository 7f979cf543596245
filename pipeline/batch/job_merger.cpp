#include "pipeline/batch/job_merger.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <map>
#include <set>
#include <tuple>

#include "core/model/error.hpp"
#include "core/model/limits.hpp"
#include "core/text/text.hpp"
#include "stages/compare/op_changes.hpp"
#include "stages/job/inputs/path_ranks.hpp"

namespace ada {
namespace {

template <class Changes>
void put_excess_first(Changes& changes) {
  std::ranges::stable_sort(changes, std::greater<>(), [](const auto& change) { return change.delta(); });
}

// Version 1 of the state did not store the collectives of the formats that report them.
bool lacks_collectives(const Format& format, const batch::RecordingFacts& recording) {
  return !recording.work && recording.load.phases[index_of(Phase::communication)] > 0 &&
         std::ranges::count(format.basic_reporters, "collectives") > 0;
}

CaptureOutline outline_of(const JobMerger::Entry& input, const batch::RecordingFacts& recording,
                          const RankWork& work) {
  const TimeSplit time = work.total();
  return {input.name, recording.rank,
          recording.load.phases[index_of(Phase::communication)] > 0 || time.with_peers() > 0, work.start,
          time.span};
}

}  // namespace

batch::Head JobMerger::read(const Entry& input, const batch::RecordHandlers& handlers) const {
  const std::optional<batch::Head> head = batch::read_record(state_, input.id, handlers);
  if (!head || head->outcome != batch::Outcome::converted)
    throw Error(fmt::format("{} is being converted again", input.name), "Merge when the batch has ended.");
  return *head;
}

// Only the recordings that have its label.
void JobMerger::read(const RankInput& source, const batch::RecordHandlers& handlers) const {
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
std::string JobMerger::page_of(const Entry& input, const batch::RecordingFacts& recording) const {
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

void JobMerger::add(const Entry& input) {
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

void JobMerger::rank_by_paths() {
  std::vector<std::string> paths;
  std::int64_t next = 0;
  for (const RankInput& source : sources_) {
    if (source.label) next = std::max(next, *source.label + 1);
    if (!source.label) paths.push_back(source.input->name);
  }
  if (paths.empty()) return;
  const auto ranks = ranks_in_paths(paths);
  if (!ranks && sources_.size() > 1) {
    job_.has_doubtful_ranks = true;
    job_.warnings.push_back(fmt::format(
        "no number in the paths gives the ranks, so they count from {} in the order of the paths", next));
  }
  for (std::size_t i = 0; RankInput & source : sources_) {
    if (!source.label) source.rank = ranks ? (*ranks)[i++] : next++;
  }
}

// Their whole figures must not be set against the filtered ones of the others.
void JobMerger::leave_out_unfiltered_ranks() {
  for (const RankInput& source : sources_) {
    if (source.ignores_filter) job_.unfiltered_ranks.push_back(source.rank);
  }
  std::erase_if(sources_, [](const RankInput& source) { return source.ignores_filter; });
  if (sources_.empty() && !job_.unfiltered_ranks.empty())
    throw Error(fmt::format("the captures have only totals, which {} cannot cut", job_.filter),
                "Run the batch without this filter. Only --step can cut totals.");
}

void JobMerger::gather_ranks() {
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
    job_.has_doubtful_ranks = true;
    job_.warnings.push_back(
        fmt::format("several inputs call themselves rank {}; their times are added up", *shared_label));
  }
}

void JobMerger::check_dump_counts() {
  const auto [fewest, most] = std::ranges::minmax_element(job_.ranks, {}, &RankLoad::dumps);
  if (fewest->dumps == most->dumps) return;
  job_.warnings.push_back(fmt::format(
      "rank {} has {} and rank {} has {}, so their times may not compare; --dump N converts one of each",
      fewest->rank, counted(fewest->dumps, "dump"), most->rank, most->dumps));
}

void JobMerger::find_lateness(LatenessBuilder& builder) {
  std::vector<std::int64_t> numbers;
  std::ranges::transform(job_.ranks, std::back_inserter(numbers), &RankLoad::rank);
  builder.set_ranks(numbers);
  for (std::size_t rank = 0; const RankInput& source : sources_) {
    if (source.rank != numbers[rank]) ++rank;
    const auto add_recording = [&](const batch::StoredRecording& recording) {
      if (!recording.work) return;
      builder.add(rank, *recording.work, recording.ops());
      for (const Finding& finding : recording.work->findings)
        add_rank_finding(source.rank, finding, job_.rank_findings);
    };
    read(source, {add_recording, [&](const CollectiveBatch& batch) { builder.add(rank, batch); }});
  }
  Lateness lateness = std::move(builder).finish(job_.median_wall());
  warn_of_unknown_groups(lateness);
  job_.set_lateness(std::move(lateness));
}

void JobMerger::warn_of_unknown_groups(const Lateness& lateness) {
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
JobMerger::Details JobMerger::details_of(std::size_t rank) const {
  OpSums ops;
  Details details;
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

void JobMerger::explain_straggler() {
  const std::optional<std::size_t> straggler = job_.straggler();
  if (!straggler) return;
  const Details usual = details_of(job_.reference());
  const Details own = details_of(job_.late_rank ? job_.late_rank->example : *straggler);
  if (!job_.lateness || (!usual.ops.entries().empty() && !own.ops.entries().empty())) {
    job_.difference = compare_busy(usual.ops, own.ops);
    job_.computing_difference =
        compare(times_in(Phase::compute, usual.ops), times_in(Phase::compute, own.ops));
  }
  if (!usual.free_time.empty() && !own.free_time.empty())
    job_.free_difference = compare(usual.free_time, own.free_time);
  if (!usual.parts.empty() && !own.parts.empty()) job_.part_difference = compare(usual.parts, own.parts);
  // A device's time in communication says that it waited, and not why it is late.
  if (job_.lateness)
    std::erase_if(job_.difference.changes,
                  [](const OpChange& one) { return one.phase == Phase::communication; });
  if (job_.is_about_device) {
    job_.difference.busy_before = job_.ranks[job_.reference()].busy;
    job_.difference.busy_after = job_.ranks[*straggler].busy;
  }
  put_excess_first(job_.difference.changes);
  put_excess_first(job_.computing_difference);
  put_excess_first(job_.free_difference);
  diagnose(job_, usual.kernels, own.kernels);
}

Job JobMerger::finish() && {
  job_.format = format_.name;
  job_.whole_events = format_.whole_events;
  job_.events = ops_.events();
  job_.ops = std::move(ops_).finish();
  rank_by_paths();
  std::ranges::stable_sort(sources_, {}, &RankInput::rank);
  leave_out_unfiltered_ranks();
  gather_ranks();
  if (job_.ranks.empty()) return std::move(job_);
  job_.weigh_ranks();
  check_dump_counts();
  if (job_.lacks_collectives) {
    job_.warnings.emplace_back(
        "state of version 1 lacks collectives and steps, and its busy and idle times are sums over "
        "streams");
  } else if (lateness_) {
    find_lateness(*lateness_);
  }
  explain_straggler();
  return std::move(job_);
}

}  // namespace ada
