#include "stages/job/findings.hpp"

#include <algorithm>
#include <ranges>
#include <string_view>
#include <utility>

namespace ada {
namespace {

constexpr std::size_t most_rank_findings = 8;
constexpr std::size_t most_job_findings = 64;

// Ranks' actions may differ in a count or a shape, and still be one change.
bool are_one_change(const Finding& one, const Finding& other) {
  const auto words =
      std::views::filter([](char letter) { return letter != ',' && (letter < '0' || letter > '9'); });
  return one.key == other.key &&
         (one.action == other.action || std::ranges::equal(one.action | words, other.action | words));
}

}  // namespace

std::vector<Finding> findings_for_job(std::span<const Finding> findings) {
  std::vector<Finding> kept;
  for (const Finding& finding : findings) {
    if (finding.claim && !finding.action.empty() && !finding.action.starts_with("Run ada-pa on the job") &&
        kept.size() < most_rank_findings)
      kept.push_back(finding);
  }
  return kept;
}

void add_rank_finding(std::int64_t rank, const Finding& finding, std::vector<JobFinding>& findings) {
  JobFinding added{finding, {rank}, rank};
  auto same =
      std::ranges::find_if(findings, [&](const Finding& other) { return are_one_change(finding, other); });
  if (same != findings.end()) {
    if (same->ranks.back() != rank) same->ranks.push_back(rank);
    if (added.saving() > same->saving()) *same = {finding, std::move(same->ranks), rank};
    return;
  }
  findings.push_back(std::move(added));
  if (findings.size() > most_job_findings)
    findings.erase(std::ranges::min_element(findings, {}, &JobFinding::saving));
}

}  // namespace ada
