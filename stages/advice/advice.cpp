#include <algorithm>
#include <array>
#include <iterator>
#include <utility>

#include "stages/advice/evidence.hpp"
#include "stages/advice/rules.hpp"

namespace ada {
namespace {

// A share of the window.
constexpr double worth_a_change = 0.005;

// These are given whenever their whole part of the time is notable, even if others have claimed it.
constexpr auto findings_of_whole_parts =
    std::to_array<std::string_view>({"device_free", "exposed_communication"});

// The more specific rule claims first.
std::vector<Rule> rules_of(const Producer& producer) {
  using namespace rules;
  return {lost_records,
          recorded_pauses,
          stalls,
          between_requests,
          unseen_graphs,
          garbage_collection,
          data_loader,
          compiling,
          syncs,
          eager_decodes,
          slow_host,
          memory_copies,
          short_gaps,
          other_idle_time,
          bubbles,
          waiting_for_ranks,
          exposed_communication,
          known_fusions,
          producer.slow_kernels,
          slow_shape,
          repeated_runs,
          producer.conversions,
          decode_matmuls,
          large_families};
}

Finding finding_of(Proposal proposal, const DeviceEvidence& evidence) {
  const Claim& claim = proposal.claim;
  const Nanos most = std::clamp<Nanos>(proposal.saving.value_or(claim.time), 0, claim.time);
  Finding finding{std::move(proposal.key), std::move(proposal.text),
                  proposal.figure.value_or(evidence.share_of(most)), std::move(proposal.action)};
  if (claim.time == 0) return finding;
  const auto is_idle = [](const LedgerEntry* entry) { return entry->part == TimePart::free; };
  // What the host did in the lost records may be the true cause.
  if (evidence.problems.lost_host_records() && std::ranges::any_of(claim.entries, is_idle))
    finding.action.clear();
  const Nanos saving = finding.action.empty() ? 0 : most;
  const Window example = claim.entries.front()->sum.longest;
  finding.claim = {claim.time, saving, evidence.unit_of(claim).time_with_suffix(saving), example.from,
                   example.to};
  return finding;
}

std::vector<Finding> claiming_findings(const DeviceEvidence& evidence, Ledger& ledger) {
  std::vector<Finding> findings;
  for (const Rule rule : rules_of(evidence.producer)) {
    if (rule == nullptr) continue;
    for (const Proposal& proposal : rule(evidence)) {
      const Nanos most = std::min(proposal.saving.value_or(forever), proposal.claim.time);
      if (!proposal.figure && evidence.weight_of(most) < worth_a_change) continue;
      findings.push_back(finding_of(proposal, evidence));
      ledger.give(proposal.claim, proposal.key);
    }
  }
  std::ranges::stable_sort(findings, std::greater<>(), [](const Finding& finding) {
    return finding.claim ? std::pair(finding.claim->saving, finding.claim->cost)
                         : std::pair<Nanos, Nanos>(-1, -1);
  });
  return findings;
}

}  // namespace

std::vector<Finding> findings_of(const DeviceEvidence& evidence, Ledger& ledger) {
  std::vector<Finding> findings;
  // Who asks for some kernels is not asking about the whole.
  if (!evidence.filter.options().selects_spans() && evidence.breakdown.whole.total() > 0)
    findings = claiming_findings(evidence, ledger);
  std::vector<Finding> others = rules::remarks(evidence);
  std::ranges::move(evidence.producer.missing_settings(evidence), std::back_inserter(others));
  for (Finding& other : others) {
    if (std::ranges::count(findings, other.key, &Finding::key) == 0) findings.push_back(std::move(other));
  }
  return findings;
}

std::vector<std::string_view> covered_by_breakdown(const DeviceEvidence& evidence,
                                                   const std::vector<Finding>& findings) {
  std::vector<std::string_view> covered;
  for (const std::string_view key : findings_of_whole_parts) {
    const auto finding = std::ranges::find(findings, key, &Finding::key);
    if (finding == findings.end()) continue;
    const double least = finding->action.empty() ? rules::notable_share : worth_a_change;
    if (!finding->claim || evidence.weight_of(finding->claim->cost) < least) covered.push_back(key);
  }
  // Others say the same: the finding on the time before the first kernel, and those on the host's time.
  const auto has = [&](std::string_view key) { return std::ranges::count(findings, key, &Finding::key) > 0; };
  const auto loader = std::ranges::find(findings, "data_loader", &Finding::key);
  if (loader != findings.end() && !loader->claim && has("before_first_kernel"))
    covered.emplace_back("data_loader");
  if (has("short_kernels") || has("host_work") || has("decode_waits"))
    covered.emplace_back("profiler_overhead");
  return covered;
}

}  // namespace ada
