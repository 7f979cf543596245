#include "pipeline/batch/merge.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "core/model/error.hpp"
#include "core/model/limits.hpp"
#include "core/text/hash.hpp"
#include "core/text/text.hpp"
#include "pipeline/batch/batch_folder.hpp"
#include "pipeline/formats/format.hpp"
#include "stages/job/comparison.hpp"
#include "stages/job/lateness_builder.hpp"
#include "stages/job/path_ranks.hpp"

namespace ada {
namespace {

using batch::Outcome;
using Entry = batch::Manifest::Entry;

// The same for ranks that run the same types of kernels, as those of one pipeline stage do.
std::uint64_t op_types_of(const OpList& list) {
  std::set<std::string_view> types;
  for (const OpList::Op& op : list.ops) {
    if (op.phase == Phase::compute) types.insert(list.names[op.owner]);
  }
  return types.empty() ? 0 : hash_of(fmt::format("{}", fmt::join(types, "\n")));
}

template <class Changes>
void put_excess_first(Changes& changes) {
  std::ranges::stable_sort(changes, std::greater<>(), [](const auto& change) { return change.delta(); });
}

class Merger {
 public:
  Merger(const batch::Store& state, const batch::Manifest& manifest, const MergeOptions& options)
      : state_(state), manifest_(manifest), options_(options) {}

  Job run() && {
    sort_out_inputs();
    if (done_.empty()) return std::move(job_);
    choose_format(options_.format);
    for (const Entry* input : done_[job_.format]) add(*input);
    job_.events = ops_.events();
    job_.ops = std::move(ops_).finish();
    rank_by_paths();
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

 private:
  // The dumps of one input that have the same label, or none.
  struct Part {
    const Entry* input;
    std::optional<std::int64_t> label;
    std::int64_t rank;
    Load load;
  };

  void sort_out_inputs() {
    job_.shards = manifest_.shards;
    for (const std::string& failure : manifest_.failures) job_.missing.push_back({.reason = failure});
    std::set<std::int64_t> unfinished;
    std::size_t records = 0;
    for (const Entry& input : manifest_.inputs) {
      const std::optional<batch::Head> head = batch::read_record(state_, input.id);
      records += head ? 1 : 0;
      if (!head || head->options != manifest_.options) {
        job_.missing.push_back(
            {input.name, input.shard, head ? "converted with other options" : "not converted"});
        unfinished.insert(input.shard);
      } else if (head->outcome == Outcome::failed) {
        job_.missing.push_back({input.name, input.shard, head->reason});
      } else if (head->outcome == Outcome::no_dump) {
        job_.skipped.push_back(input.name);
      } else {
        done_[head->format].push_back(&input);
      }
    }
    job_.missing_shards.assign(unfinished.begin(), unfinished.end());
    if (const std::size_t all = state_.count_records(); all > records) {
      job_.warnings.push_back(
          fmt::format("left out: {} of an earlier batch; to merge all, run one batch over all with --resume",
                      counted(static_cast<std::int64_t>(all - records), "input")));
    }
  }

  void choose_format(const std::optional<std::string>& wanted) {
    const auto weight = [](const auto& item) {
      return std::pair(format_named(item.first).is_merged_first, item.second.size());
    };
    job_.format = wanted.value_or(std::ranges::max_element(done_, {}, weight)->first);
    if (!done_.contains(job_.format)) {
      throw UsageError(fmt::format("--format: the batch has no input of the format {}", job_.format),
                       fmt::format("Choose from {}.", fmt::join(std::views::keys(done_), ", ")));
    }
    job_.whole_events = format_named(job_.format).whole_events;
    for (const auto& [format, inputs] : done_) {
      if (wanted || format == job_.format) continue;
      job_.warnings.push_back(fmt::format("left out: {} of another format; see --format {}",
                                          counted(std::ssize(inputs), "input"), format));
    }
  }

  void read(const Entry& input, const batch::RecordHandlers& handlers) const {
    const std::optional<batch::Head> head = batch::read_record(state_, input.id, handlers);
    if (!head || head->outcome != Outcome::converted)
      throw Error(fmt::format("{} is being converted again", input.name), "Merge when the batch has ended.");
  }

  // Only what belongs to the part.
  void read(const Part& part, const batch::RecordHandlers& handlers) const {
    bool belongs = false;
    batch::RecordHandlers chosen{.on_dump = [&](const batch::StoredDump& dump) {
      belongs = dump.rank == part.label;
      if (belongs) handlers.on_dump(dump);
    }};
    if (handlers.on_collectives) {
      chosen.on_collectives = [&](const CollectiveBatch& batch) {
        if (belongs) handlers.on_collectives(batch);
      };
    }
    read(*part.input, chosen);
  }

  void add(const Entry& input) {
    std::map<std::optional<std::int64_t>, Load> by_label;
    const auto add_dump = [&](const batch::StoredDump& dump) {
      by_label[dump.rank].add(dump.load);
      limits::job_ranks.check(parts_.size() + by_label.size());
      job_.is_about_device = dump.is_about_device;
      job_.lacks_collectives = job_.lacks_collectives || batch::lacks_collectives(job_.format, dump);
      if (options_.sums_ops) ops_.add(dump.ops());
      if (!dump.work) return;
      if (!lateness_) lateness_.emplace(options_.budget);
      lateness_->survey(*dump.work);
    };
    read(input, {.on_dump = add_dump});
    for (const auto& [label, load] : by_label) parts_.push_back({&input, label, label.value_or(0), load});
  }

  void rank_by_paths() {
    std::vector<std::string> paths;
    std::int64_t next = 0;
    for (const Part& part : parts_) {
      if (part.label) next = std::max(next, *part.label + 1);
      if (!part.label) paths.push_back(part.input->name);
    }
    if (paths.empty()) return;
    const auto ranks = ranks_in_paths(paths);
    if (!ranks && parts_.size() > 1) {
      job_.has_doubtful_ranks = true;
      job_.warnings.push_back(fmt::format(
          "no number in the paths gives the ranks, so they count from {} in the order of the paths", next));
    }
    for (std::size_t i = 0; Part & part : parts_) {
      if (!part.label) part.rank = ranks ? (*ranks)[i++] : next++;
    }
  }

  void gather_ranks() {
    std::ranges::stable_sort(parts_, {}, &Part::rank);
    std::optional<std::int64_t> shared_label;
    for (const Part& part : parts_) {
      if (job_.ranks.empty() || job_.ranks.back().rank != part.rank)
        job_.ranks.emplace_back().rank = part.rank;
      RankLoad& rank = job_.ranks.back();
      rank.add(part.load);
      rank.inputs.push_back(part.input->name);
      if (rank.inputs.size() > 1 && !shared_label) shared_label = part.label;
    }
    if (shared_label) {
      job_.has_doubtful_ranks = true;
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
    for (std::size_t rank = 0; const Part& part : parts_) {
      if (part.rank != numbers[rank]) ++rank;
      const auto add_dump = [&](const batch::StoredDump& dump) {
        if (dump.work) builder.add(rank, *dump.work, op_types_of(dump.ops()));
      };
      read(part, {add_dump, [&](const CollectiveBatch& batch) { builder.add(rank, batch); }});
    }
    const Lateness& lateness = job_.lateness.emplace(std::move(builder).finish());
    job_.holdup = find_holdup(lateness, job_.median_wall());
    warn_of_unknown_groups(lateness);
  }

  void warn_of_unknown_groups(const Lateness& lateness) {
    std::set<Groups::Id> unknown;
    for (const Lateness::InGroup& one : lateness.in_groups) {
      if (one.is_matched && !lateness.groups[one.group].is_known) unknown.insert(one.group);
    }
    if (unknown.empty()) return;
    job_.warnings.push_back(fmt::format(
        "{} not known beyond the last three digits in the ops' names, which different groups of a large job "
        "may share; the communication.json of Level1 tells them apart",
        unknown.size() == 1 ? "the group is" : fmt::format("{} groups are", unknown.size())));
  }

  struct Details {
    OpTable ops;
    NamedTimes free_time;
  };

  // Another reading, as the details of every rank would not fit in memory.
  [[nodiscard]] Details details_of(std::size_t rank) const {
    OpSums ops;
    NamedTimes free_time;
    const auto add_dump = [&](const batch::StoredDump& dump) {
      ops.add(dump.ops());
      if (dump.work) add_times(dump.work->free_time, free_time);
    };
    for (const Part& part : std::ranges::equal_range(parts_, job_.ranks[rank].rank, {}, &Part::rank))
      read(part, {.on_dump = add_dump});
    return {std::move(ops).finish(), std::move(free_time)};
  }

  void explain_straggler() {
    const std::optional<std::size_t> straggler = job_.straggler();
    if (!straggler) return;
    const Details usual = details_of(job_.reference());
    const Details own = details_of(job_.holdup.straggler ? job_.holdup.straggler->example : *straggler);
    if (!job_.lateness || (!usual.ops.entries().empty() && !own.ops.entries().empty())) {
      job_.difference = compare_busy(usual.ops, own.ops);
      job_.computing_difference =
          compare(times_in(Phase::compute, usual.ops), times_in(Phase::compute, own.ops));
    }
    if (!usual.free_time.empty() && !own.free_time.empty())
      job_.free_difference = compare(usual.free_time, own.free_time);
    // A device's time in communication says that it waited, and not why it is late.
    if (job_.lateness)
      std::erase_if(job_.difference.changes,
                    [](const Change& one) { return one.phase == Phase::communication; });
    if (job_.is_about_device) {
      job_.difference.busy_before = job_.ranks[job_.reference()].busy;
      job_.difference.busy_after = job_.ranks[*straggler].busy;
    }
    put_excess_first(job_.difference.changes);
    put_excess_first(job_.computing_difference);
    put_excess_first(job_.free_difference);
  }

  const batch::Store& state_;
  const batch::Manifest& manifest_;
  const MergeOptions& options_;
  std::map<std::string, std::vector<const Entry*>> done_;  // by format
  std::vector<Part> parts_;
  OpSums ops_;
  std::optional<LatenessBuilder> lateness_;  // if the ranks are devices
  Job job_;
};

}  // namespace

Job merge_batch(const batch::Store& state, const batch::Manifest& manifest, const MergeOptions& options) {
  return Merger(state, manifest, options).run();
}

Job merge_batch(const std::filesystem::path& output, const MergeOptions& options) {
  const batch::Folder state(output);
  if (const auto manifest = state.read_manifest()) return merge_batch(state, *manifest, options);
  throw Error(fmt::format("no batch has written to {}", output.string()),
              fmt::format("Convert a folder or several logs first: ada-pa INPUT... -o {}", output.string()));
}

}  // namespace ada
