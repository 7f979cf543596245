// Communication that no computing overlaps.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <string>

#include "core/text/text.hpp"
#include "stages/advice/rules.hpp"

namespace ada::rules {
namespace {

// Transfers count as not overlapped at all if this share of their time is exposed.
constexpr double share_of_exposed_transfers = 0.8;

const JobFacts::Group* group_of(const DeviceWork& work, NameId group) {
  const auto known = std::ranges::find(work.job.groups, work.names[group], &JobFacts::Group::id);
  return known == work.job.groups.end() ? nullptr : &*known;
}

// " The largest part is allReduce dp, with 59 ms."
std::string largest_part_text(const Claim& claim, const TextUnit& unit) {
  const std::vector<Claim::NamedTime> names = claim.by();
  if (names.empty()) return {};
  if (names.size() == 1) return fmt::format(" All of it is in {}.", kernel_text(names.front().name));
  return fmt::format(" The largest part is {}, with {}.", kernel_text(names.front().name),
                     unit.time(names.front().time));
}

struct Waits {
  std::string peer;  // that over half of the waiting is for, if any is
  bool is_mostly_in_first_calls = false;
};

// Ranks that have met in an earlier group run in step, whenever their profilers started.
bool have_met(const DeviceWork& work, NameId group, const std::set<NameId>& earlier) {
  const JobFacts::Group* own = group_of(work, group);
  if (own == nullptr || own->members.empty()) return false;
  return std::ranges::any_of(earlier, [&](NameId id) {
    const JobFacts::Group* other = group_of(work, id);
    return other != nullptr && std::ranges::all_of(own->members, [other](std::int64_t rank) {
             return std::ranges::count(other->members, rank) > 0;
           });
  });
}

// Of the groups that a claim is about.
Waits waits_of(const Claim& claim, const DeviceWork& work) {
  std::set<NameId> claimed;
  for (const LedgerEntry* entry : claim.entries) claimed.insert(entry->group);
  std::map<std::pair<NameId, std::int32_t>, Nanos> by_peer;
  std::set<NameId> groups;
  Nanos all = 0;
  Nanos in_first_calls = 0;
  for (const Collective collective : work.collectives.all()) {
    const bool is_first = !groups.contains(collective.group) && !have_met(work, collective.group, groups);
    groups.insert(collective.group);
    if (collective.best_transfer() == Collective::unknown || !claimed.contains(collective.group)) continue;
    const Nanos wait = std::max<Nanos>(0, collective.duration - collective.best_transfer());
    all += wait;
    in_first_calls += is_first ? wait : 0;
    if (collective.waited_for != Collective::unknown)
      by_peer[{collective.group, collective.waited_for}] += wait;
  }
  Waits waits{.is_mostly_in_first_calls = in_first_calls > all / 3 * 2};
  const auto most = std::ranges::max_element(by_peer, {}, [](const auto& item) { return item.second; });
  if (most == by_peer.end() || most->second <= all / 2) return waits;
  // A collective's parts name a peer by its place in the group.
  const auto [group, place] = most->first;
  if (const JobFacts::Group* known = group_of(work, group);
      known != nullptr && place < std::ssize(known->members)) {
    waits.peer = fmt::format("rank {}", known->members[static_cast<std::size_t>(place)]);
  } else {
    waits.peer = groups.size() > 1 ? fmt::format("rank {} of group {}", place, work.names[group])
                                   : fmt::format("rank {} of its group", place);
  }
  return waits;
}

struct GroupTransfers {
  Nanos time = 0;
  std::int64_t bytes = 0;   // of the collectives that tell theirs,
  Nanos time_of_bytes = 0;  // and their time
};

GroupTransfers transfers_in(const DeviceWork& work, NameId group) {
  GroupTransfers sum;
  for (const Collective collective : work.collectives.all()) {
    if (collective.group != group || collective.best_transfer() <= 0) continue;
    sum.time += collective.best_transfer();
    if (collective.bytes < 0) continue;
    sum.bytes = saturating_add(sum.bytes, collective.bytes);
    sum.time_of_bytes += collective.best_transfer();
  }
  return sum;
}

// About the group with the most exposed transfers.
void explain_transfers(const Claim& transfers, const DeviceEvidence& evidence, Proposal& proposal) {
  const DeviceWork& work = *evidence.work;
  std::map<NameId, Nanos> by_group;
  for (const LedgerEntry* entry : transfers.entries) by_group[entry->group] += entry->sum.time;
  const auto [group, exposed] =
      *std::ranges::max_element(by_group, {}, [](const auto& item) { return item.second; });
  const Claim own = evidence.ledger.unclaimed([group](const LedgerEntry& entry) {
    return entry.category == category::transfer && entry.group == group;
  });
  const TextUnit unit = evidence.unit_of(transfers);
  const GroupTransfers all = transfers_in(work, group);
  const JobFacts::Group* known = group_of(work, group);
  const std::string role = known == nullptr ? "" : known->role;
  const std::string name = kernel_text(own.by().empty() ? "the transfers" : own.by().front().name);

  proposal.text =
      fmt::format("Transfers that no computing overlaps take {}.", unit.time_with_suffix(transfers.time));
  if (by_group.size() > 1) {
    proposal.text +=
        fmt::format(" The group {} has {} of that.", role.empty() ? "of " + name : role, unit.time(exposed));
  }
  if (all.time_of_bytes > 0) {
    proposal.text += fmt::format(" {} move {} in all, at {:.3g} GB/s.",
                                 by_group.size() > 1 ? "Its collectives" : "The collectives",
                                 bytes_text(all.bytes), fraction(all.bytes, all.time_of_bytes));
  }
  if (fraction(exposed, all.time) < share_of_exposed_transfers) {
    proposal.text += " Computing already overlaps the rest of these transfers.";
    return;
  }
  proposal.saving = exposed;
  proposal.action = fmt::format("Overlap {} with computing, or send fewer bytes", name);
  // Only Megatron and MindSpeed state their number of stages.
  if (work.job.pipeline_size && role.starts_with("dp")) {
    const bool gathers =
        std::ranges::any_of(own.by(), [](const auto& part) { return part.name.starts_with("allGather"); });
    proposal.action = fmt::format("Overlap the data-parallel transfers: --overlap-grad-reduce{}",
                                  gathers ? " --overlap-param-gather" : "");
  }
}

}  // namespace

std::vector<Proposal> bubbles(const DeviceEvidence& evidence) {
  Proposal proposal{"pipeline_bubble", evidence.unclaimed(category::bubble)};
  const std::string peer = waits_of(proposal.claim, *evidence.work).peer;
  proposal.text = fmt::format("The device waits {} in sends and receives{}.",
                              evidence.time_text(proposal.claim), peer.empty() ? "" : ", mostly for " + peer);
  const std::int64_t stages = evidence.work->job.pipeline_size.value_or(0);
  if (stages < 2) {
    proposal.action = "Run ada-pa on the job's folder to see why the other rank is late";
    return {std::move(proposal)};
  }
  const IterationSummary* kind = evidence.breakdown.summary_of(proposal.claim.main_kind());
  const std::int64_t batches = kind == nullptr ? 0 : kind->passes;
  proposal.text += fmt::format(" That is the bubble of a pipeline with {} stages.", stages);
  proposal.action = fmt::format("Use more {}micro-batches, or balance the {} stages",
                                batches > 1 ? fmt::format("than {} ", batches) : "", stages);
  return {std::move(proposal)};
}

std::vector<Proposal> waiting_for_ranks(const DeviceEvidence& evidence) {
  Claim claim = evidence.ledger.unclaimed([](const LedgerEntry& entry) {
    return entry.category == category::wait || entry.slot == booking::Slot::exchange;
  });
  if (claim.time == 0) return {};
  const TextUnit unit = evidence.unit_of(claim);
  const Nanos in_kernels = claim.time - evidence.unclaimed(category::wait).time;
  std::string action = "Run ada-pa on the job's folder to find the rank that is late";
  std::string text;
  if (in_kernels > claim.time / 2) {
    text = fmt::format("Exchanges with other ranks take {}, which includes any wait for them.{}",
                       unit.time_with_suffix(claim.time), largest_part_text(claim, unit));
    action = "Run ada-pa on the job's folder to see whether a rank is late";
  } else {
    const Waits waits = waits_of(claim, *evidence.work);
    text =
        fmt::format("The device waits {} for other ranks{}.{}", unit.time_with_suffix(claim.time),
                    waits.peer.empty() ? "" : ", mostly for " + waits.peer, largest_part_text(claim, unit));
    if (waits.is_mostly_in_first_calls) {
      text +=
          " Most is in a group's first collective, so the ranks' profilers may only have started at "
          "different times.";
      action = "Run ada-pa on the job's folder, with several steps, to see whether a rank is late";
    } else if (!waits.peer.empty()) {
      action = fmt::format("Run ada-pa on the job's folder, with a capture of {}", waits.peer);
    }
  }
  return {{"waiting_for_ranks", std::move(claim), std::move(text), std::move(action)}};
}

std::vector<Proposal> exposed_communication(const DeviceEvidence& evidence) {
  Proposal proposal{"exposed_communication", evidence.unclaimed(TimePart::communication)};
  const double share = evidence.share_of(evidence.breakdown.whole.communication);
  if (share >= notable_share) proposal.figure = share;
  const Claim transfers = evidence.unclaimed(category::transfer);
  if (proposal.claim.time == 0) {
    proposal.text =
        fmt::format("Communication that no computing overlaps takes {} of the time.", percent_text(share));
  } else if (transfers.time > proposal.claim.time / 2) {
    explain_transfers(transfers, evidence, proposal);
  } else {
    const TextUnit unit = evidence.unit_of(proposal.claim);
    proposal.text = fmt::format(
        "Communication that no computing overlaps takes {}{}.{} This capture does not show how much is "
        "waiting.",
        unit.time_with_suffix(proposal.claim.time),
        proposal.claim.time < evidence.breakdown.whole.communication ? " more" : "",
        largest_part_text(proposal.claim, unit));
    proposal.action = "Run ada-pa on the job's folder to tell transfers from waits for a late rank";
  }
  return {std::move(proposal)};
}

}  // namespace ada::rules
