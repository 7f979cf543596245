#include "pipeline/batch/job_split.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <set>
#include <string_view>
#include <tuple>
#include <utility>

#include "stages/job/inputs/path_ranks.hpp"

namespace ada {
namespace {

using CapturePlaces = std::vector<std::size_t>;

std::string joined_job_name(const std::string& outer, std::string_view separator, const std::string& inner) {
  return outer.empty() ? inner : fmt::format("{}{}{}", outer, separator, inner);
}

class JobSplitter {
 public:
  explicit JobSplitter(std::span<const CaptureOutline> captures) : captures_(captures) {
    for (const CaptureOutline& capture : captures) {
      ranks_.push_back(capture.rank ? capture.rank : rank_named_in(capture.path));
      const std::filesystem::path folder = std::filesystem::path(capture.path).parent_path();
      folders_.emplace_back(folder.begin(), folder.end());
    }
  }

  std::vector<JobMembers> run() && {
    CapturePlaces ranks;
    CapturePlaces runs;
    for (std::size_t i = 0; i < captures_.size(); ++i)
      (ranks_[i] || captures_[i].communicates ? ranks : runs).push_back(i);
    if (!ranks.empty()) split(ranks, "", 0);
    add_runs(runs);
    if (jobs_.size() == 1) return {{.captures = std::move(jobs_.front().captures)}};
    for (JobMembers& job : jobs_) {
      if (job.name.empty()) job.name = "the ranks";
      std::ranges::sort(job.captures);
    }
    std::ranges::stable_sort(jobs_, {}, [this](const JobMembers& job) { return start_of(job.captures); });
    return std::move(jobs_);
  }

 private:
  struct Folder {
    CapturePlaces captures;
    std::set<std::int64_t> ranks;
  };
  using Folders = std::map<std::string, Folder>;

  [[nodiscard]] Nanos start_of(const CapturePlaces& places) const {
    Nanos start = forever;
    for (const std::size_t place : places) start = std::min(start, captures_[place].start.value_or(forever));
    return start;
  }

  [[nodiscard]] Folders folders_at(const CapturePlaces& places, std::size_t depth) const {
    Folders folders;
    for (const std::size_t place : places) {
      Folder& folder = folders[depth < folders_[place].size() ? folders_[place][depth] : ""];
      folder.captures.push_back(place);
      if (const std::optional<std::int64_t> rank = ranks_[place]) folder.ranks.insert(*rank);
    }
    return folders;
  }

  // Each is named by the first folder in which it differs from all others, or else by its file.
  void add_runs(const CapturePlaces& runs) {
    std::map<std::string, std::size_t> uses;
    for (const std::size_t place : runs) {
      for (const auto& folder : names_of(place)) ++uses[folder];
    }
    for (const std::size_t place : runs) {
      const std::vector<std::string> names = names_of(place);
      const auto own = std::ranges::find_if(names, [&](const std::string& name) { return uses[name] == 1; });
      jobs_.push_back({own == names.end() ? captures_[place].path : *own, JobType::run, {place}});
    }
  }

  [[nodiscard]] std::vector<std::string> names_of(std::size_t place) const {
    std::vector<std::string> names;
    for (const std::string& folder : folders_[place])
      names.push_back(joined_job_name(names.empty() ? "" : names.back(), "/", folder));
    return names;
  }

  // Folders that share a rank are different jobs, unless they are only the folders of single captures.
  static bool are_jobs(const Folders& folders) {
    std::map<std::int64_t, std::size_t> uses;
    bool are_all_wide = true;
    for (const auto& [name, folder] : folders) {
      for (const std::int64_t rank : folder.ranks) ++uses[rank];
      are_all_wide = are_all_wide && folder.ranks.size() > 1;
    }
    if (folders.size() < 2 || uses.empty()) return false;
    return uses.begin()->second == folders.size() ||
           (are_all_wide && std::ranges::any_of(uses, [](const auto& rank) { return rank.second > 1; }));
  }

  // A folder without rank 0, such as decode_node1, holds further ranks of the job whose name is most like its
  // own.
  static void join_further_nodes(Folders& folders) {
    for (auto node = folders.begin(); node != folders.end();) {
      auto& [name, folder] = *node;
      Folder* job = nullptr;
      std::ptrdiff_t likeness = 0;
      for (auto other = folders.begin(); other != folders.end() && !folder.ranks.contains(0); ++other) {
        const std::ptrdiff_t shared = std::ranges::mismatch(name, other->first).in1 - name.begin();
        const auto is_taken = [&](std::int64_t rank) { return other->second.ranks.contains(rank); };
        if (shared > likeness && other != node && std::ranges::none_of(node->second.ranks, is_taken))
          std::tie(job, likeness) = std::pair(&other->second, shared);
      }
      if (job == nullptr) {
        ++node;
        continue;
      }
      job->captures.insert(job->captures.end(), folder.captures.begin(), folder.captures.end());
      job->ranks.merge(folder.ranks);
      node = folders.erase(node);
    }
  }

  void split(const CapturePlaces& places, const std::string& name,
             std::size_t depth) {  // NOLINT(misc-no-recursion): by folder
    std::size_t deepest = 0;
    for (const std::size_t place : places) deepest = std::max(deepest, folders_[place].size());
    for (; depth < deepest; ++depth) {
      Folders folders = folders_at(places, depth);
      if (!are_jobs(folders)) continue;
      join_further_nodes(folders);
      for (const auto& [folder_name, folder] : folders)
        split(folder.captures, joined_job_name(name, "/", folder_name.empty() ? "." : folder_name),
              depth + 1);
      return;
    }
    const std::vector<CapturePlaces> rounds = rounds_of(places);
    if (rounds.size() == 1) {
      jobs_.push_back({name, JobType::job, places});
      return;
    }
    for (std::size_t number = 1; const CapturePlaces& round : rounds)
      jobs_.push_back(
          {joined_job_name(name, ", ", fmt::format("round {}", number++)), JobType::round, round});
  }

  // A rank's captures in order of time. Those that overlap are its devices, and stay together.
  [[nodiscard]] std::vector<CapturePlaces> turns_of(CapturePlaces places) const {
    std::ranges::stable_sort(places, {}, [this](std::size_t place) { return captures_[place].start; });
    std::vector<CapturePlaces> turns;
    Nanos end = 0;
    for (const std::size_t place : places) {
      const CaptureOutline& capture = captures_[place];
      if (turns.empty() || capture.start.value_or(forever) >= end) turns.emplace_back();
      turns.back().push_back(place);
      if (capture.start) end = std::max(end, saturating_add(*capture.start, capture.length));
    }
    return turns;
  }

  // The rank with the most captures sets the rounds. One that missed some has each in the nearest free round.
  [[nodiscard]] std::vector<CapturePlaces> rounds_of(const CapturePlaces& places) const {
    std::map<std::pair<std::int64_t, std::size_t>, CapturePlaces> by_rank;
    for (const std::size_t place : places)
      by_rank[{ranks_[place].value_or(-1), ranks_[place] ? 0 : place}].push_back(place);
    std::vector<std::vector<CapturePlaces>> ranks;
    ranks.reserve(by_rank.size());
    for (auto& [rank, captures] : by_rank) ranks.push_back(turns_of(std::move(captures)));
    std::vector<Nanos> starts;
    for (const CapturePlaces& turn : *std::ranges::max_element(ranks, {}, &std::vector<CapturePlaces>::size))
      starts.push_back(start_of(turn));

    std::vector<CapturePlaces> rounds(starts.size());
    for (const std::vector<CapturePlaces>& turns : ranks) {
      for (std::size_t turn = 0, round = 0; turn < turns.size(); ++turn, ++round) {
        const Nanos start = start_of(turns[turn]);
        while (starts.size() - round > turns.size() - turn &&
               std::abs(starts[round + 1] - start) < std::abs(starts[round] - start))
          ++round;
        rounds[round].insert(rounds[round].end(), turns[turn].begin(), turns[turn].end());
      }
    }
    return rounds;
  }

  std::span<const CaptureOutline> captures_;
  std::vector<std::optional<std::int64_t>> ranks_;
  std::vector<std::vector<std::string>> folders_;
  std::vector<JobMembers> jobs_;
};

}  // namespace

std::vector<JobMembers> split_into_jobs(std::span<const CaptureOutline> captures) {
  return JobSplitter(captures).run();
}

}  // namespace ada
