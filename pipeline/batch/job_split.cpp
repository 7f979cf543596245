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

#include "stages/job/path_ranks.hpp"

namespace ada {
namespace {

using CaptureIndexes = std::vector<std::size_t>;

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
    CaptureIndexes ranks;
    CaptureIndexes runs;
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
    CaptureIndexes captures;
    std::set<std::int64_t> ranks;
  };
  using Folders = std::map<std::string, Folder>;

  [[nodiscard]] Nanos start_of(const CaptureIndexes& indexes) const {
    Nanos start = forever;
    for (const std::size_t index : indexes) start = std::min(start, captures_[index].start.value_or(forever));
    return start;
  }

  [[nodiscard]] Folders folders_at(const CaptureIndexes& indexes, std::size_t depth) const {
    Folders folders;
    for (const std::size_t index : indexes) {
      Folder& folder = folders[depth < folders_[index].size() ? folders_[index][depth] : ""];
      folder.captures.push_back(index);
      if (const std::optional<std::int64_t> rank = ranks_[index]) folder.ranks.insert(*rank);
    }
    return folders;
  }

  // Each is named by the first folder in which it differs from all others, or else by its file.
  void add_runs(const CaptureIndexes& runs) {
    std::map<std::string, std::size_t> uses;
    for (const std::size_t index : runs) {
      for (const auto& folder : names_of(index)) ++uses[folder];
    }
    for (const std::size_t index : runs) {
      const std::vector<std::string> names = names_of(index);
      const auto own = std::ranges::find_if(names, [&](const std::string& name) { return uses[name] == 1; });
      jobs_.push_back({own == names.end() ? captures_[index].path : *own, JobType::run, {index}});
    }
  }

  [[nodiscard]] std::vector<std::string> names_of(std::size_t index) const {
    std::vector<std::string> names;
    for (const std::string& folder : folders_[index])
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
      std::ptrdiff_t longest_prefix = 0;
      for (auto other = folders.begin(); other != folders.end() && !folder.ranks.contains(0); ++other) {
        const std::ptrdiff_t shared = std::ranges::mismatch(name, other->first).in1 - name.begin();
        const auto is_taken = [&](std::int64_t rank) { return other->second.ranks.contains(rank); };
        if (shared > longest_prefix && other != node && std::ranges::none_of(node->second.ranks, is_taken))
          std::tie(job, longest_prefix) = std::pair(&other->second, shared);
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

  void split(const CaptureIndexes& indexes, const std::string& name,
             std::size_t depth) {  // NOLINT(misc-no-recursion): by folder
    std::size_t deepest = 0;
    for (const std::size_t index : indexes) deepest = std::max(deepest, folders_[index].size());
    for (; depth < deepest; ++depth) {
      Folders folders = folders_at(indexes, depth);
      if (!are_jobs(folders)) continue;
      join_further_nodes(folders);
      for (const auto& [folder_name, folder] : folders)
        split(folder.captures, joined_job_name(name, "/", folder_name.empty() ? "." : folder_name),
              depth + 1);
      return;
    }
    const std::vector<CaptureIndexes> rounds = rounds_of(indexes);
    if (rounds.size() == 1) {
      jobs_.push_back({name, JobType::job, indexes});
      return;
    }
    for (std::size_t number = 1; const CaptureIndexes& round : rounds)
      jobs_.push_back(
          {joined_job_name(name, ", ", fmt::format("round {}", number++)), JobType::round, round});
  }

  // A rank's captures in order of time. Those that overlap are its devices, and stay together.
  [[nodiscard]] std::vector<CaptureIndexes> sessions_of(CaptureIndexes indexes) const {
    std::ranges::stable_sort(indexes, {}, [this](std::size_t index) { return captures_[index].start; });
    std::vector<CaptureIndexes> sessions;
    Nanos end = 0;
    for (const std::size_t index : indexes) {
      const CaptureOutline& capture = captures_[index];
      if (sessions.empty() || capture.start.value_or(forever) >= end) sessions.emplace_back();
      sessions.back().push_back(index);
      if (capture.start) end = std::max(end, saturating_add(*capture.start, capture.length));
    }
    return sessions;
  }

  // The rank with the most captures sets the rounds. One that missed some has each in the nearest free round.
  [[nodiscard]] std::vector<CaptureIndexes> rounds_of(const CaptureIndexes& indexes) const {
    std::map<std::pair<std::int64_t, std::size_t>, CaptureIndexes> by_rank;
    for (const std::size_t index : indexes)
      by_rank[{ranks_[index].value_or(-1), ranks_[index] ? 0 : index}].push_back(index);
    std::vector<std::vector<CaptureIndexes>> ranks;
    ranks.reserve(by_rank.size());
    for (auto& [rank, captures] : by_rank) ranks.push_back(sessions_of(std::move(captures)));
    std::vector<Nanos> starts;
    for (const CaptureIndexes& session :
         *std::ranges::max_element(ranks, {}, &std::vector<CaptureIndexes>::size))
      starts.push_back(start_of(session));

    std::vector<CaptureIndexes> rounds(starts.size());
    for (const std::vector<CaptureIndexes>& sessions : ranks) {
      for (std::size_t session = 0, round = 0; session < sessions.size(); ++session, ++round) {
        const Nanos start = start_of(sessions[session]);
        while (starts.size() - round > sessions.size() - session &&
               std::abs(starts[round + 1] - start) < std::abs(starts[round] - start))
          ++round;
        rounds[round].insert(rounds[round].end(), sessions[session].begin(), sessions[session].end());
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
