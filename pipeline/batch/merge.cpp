#include "pipeline/batch/merge.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "core/model/error.hpp"
#include "core/model/limits.hpp"
#include "core/text/text.hpp"
#include "pipeline/batch/batch_folder.hpp"
#include "pipeline/formats/format.hpp"
#include "stages/compare/comparison.hpp"
#include "stages/compare/path_ranks.hpp"

namespace ada {
namespace {

using batch::Outcome;
using Entry = batch::Manifest::Entry;

batch::Manifest manifest_in(const std::filesystem::path& output) {
  if (auto manifest = batch::Folder(output).read_manifest()) return std::move(*manifest);
  throw Error(fmt::format("no batch has written to {}", output.string()),
              fmt::format("Convert a folder or several logs first: ada-pa INPUT... -o {}", output.string()));
}

class Merger {
 public:
  explicit Merger(const std::filesystem::path& output) : state_(output), manifest_(manifest_in(output)) {}

  Job run(const std::optional<std::string>& format) && {
    sort_out_inputs();
    if (done_.empty()) return std::move(job_);
    choose_format(format);
    for (const Entry* input : done_[job_.format]) add(*input);
    rank_by_paths();
    gather_ranks();
    if (job_.ranks.empty()) return std::move(job_);
    job_.weigh_ranks();
    check_dump_counts();
    job_.difference =
        compare_busy(ops_of(job_.ranks[job_.median].rank), ops_of(job_.ranks[job_.busiest].rank));
    std::ranges::stable_sort(job_.difference.changes, std::greater<>(), &Change::delta);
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
      const std::optional<batch::Head> head = state_.read_record(input.id);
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

  void read(const Entry& input, const std::function<void(const batch::StoredDump&)>& take) const {
    const std::optional<batch::Head> head = state_.read_record(input.id, take);
    if (!head || head->outcome != Outcome::converted)
      throw Error(fmt::format("{} is being converted again", input.name), "Merge when the batch has ended.");
  }

  void add(const Entry& input) {
    std::map<std::optional<std::int64_t>, Load> by_label;
    read(input, [&](const batch::StoredDump& dump) {
      by_label[dump.rank].add(dump.load);
      limits::job_ranks.check(parts_.size() + by_label.size());
      job_.is_about_device = dump.is_about_device;
      dump.add_to(job_.ops);
      for (const batch::StoredDump::Op& op : dump.ops) {
        if (op.entry.is_ranked && events_.insert(dump.names[op.event]).second)
          job_.events.push_back(dump.names[op.event]);
      }
    });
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

  // A second reading, as every rank's ops would not fit in memory.
  [[nodiscard]] OpTable ops_of(std::int64_t rank) const {
    OpTable ops;
    for (const Part& part : std::ranges::equal_range(parts_, rank, {}, &Part::rank)) {
      read(*part.input, [&](const batch::StoredDump& dump) {
        if (dump.rank == part.label) dump.add_to(ops);
      });
    }
    return ops;
  }

  batch::Folder state_;
  batch::Manifest manifest_;
  std::map<std::string, std::vector<const Entry*>> done_;  // by format
  std::vector<Part> parts_;
  std::set<std::string> events_;
  Job job_;
};

}  // namespace

Job merge_batch(const std::filesystem::path& output, const std::optional<std::string>& format) {
  return Merger(output).run(format);
}

}  // namespace ada
