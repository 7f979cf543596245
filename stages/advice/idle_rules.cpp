// Why the device is idle in the usual iteration.
#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <map>
#include <string>

#include "core/text/text.hpp"
#include "stages/advice/rules.hpp"

namespace ada::rules {
namespace {

// With fewer tasks, the time to launch them is not what holds a program up.
constexpr std::int64_t many_launches = 20;
// One place on the host is named as the cause if it has this share of the wait.
constexpr double share_of_a_cause = 1.0 / 3;
// A graph starts its kernels at once. If this share of them follows a gap, the host launches them one by one.
constexpr double share_of_late_kernels = 0.1;
// Pauses of the collector are reported from this share of the free time, or of their own time.
constexpr double pauses_in_free_time = 0.05;
constexpr double free_time_in_pauses = 0.5;

Claim waiting_for_host(const DeviceEvidence& evidence, const Ledger::Test& test) {
  return evidence.ledger.unclaimed(
      [&](const LedgerEntry& entry) { return entry.category == category::host && test(entry); });
}

Claim with_reason(const DeviceEvidence& evidence, IdleReason reason) {
  return waiting_for_host(evidence, [reason](const LedgerEntry& entry) { return entry.reason == reason; });
}

// "The device is idle for 3 ms per step"
std::string idle_text(const Claim& claim, const DeviceEvidence& evidence) {
  return "The device is idle for " + evidence.time_text(claim);
}

Proposal pause_proposal(Claim claim, const DeviceEvidence& evidence) {
  std::string text = idle_text(claim, evidence) + " during Python's garbage collection.";
  return {"gc_free_time", std::move(claim), std::move(text), std::string(garbage_collection_action)};
}

// The tasks of the iterations that a claim is mostly in, whoever has claimed their time.
struct Launches {
  std::int64_t in_all = 0;
  std::int64_t in_one = 0;
  std::string text;  // "1,319 kernels per step"
};

Launches launches_around(const Claim& claim, const DeviceEvidence& evidence) {
  const bool has_unit = evidence.breakdown.devices.size() == 1;
  const IterationSummary* kind = has_unit ? evidence.breakdown.summary_of(claim.main_kind()) : nullptr;
  const std::int64_t all = evidence.ledger.count_of([&](const LedgerEntry& entry) {
    return entry.part != TimePart::free && (kind == nullptr || entry.kind == kind->kind);
  });
  if (kind == nullptr) return {all, all, counted(all, "kernel")};
  const std::int64_t one = (all + (kind->count / 2)) / kind->count;
  return {all, one,
          fmt::format("{} per {}", counted(one, "kernel"), evidence.breakdown.noun_for(kind->kind))};
}

std::string launch_action(const Launches& launches, const DeviceEvidence& evidence) {
  if (const std::string_view setting = evidence.recommendations().launch_setting; !setting.empty())
    return std::string(setting);
  if (evidence.is_training())
    return fmt::format("Fuse ops or use larger batches: the host launches {}", launches.text);
  return fmt::format("Use graph mode: the host launches {}", launches.text);
}

// The op around a sync tells what it is for.
std::string_view action_for_sync(std::string_view op, const DeviceEvidence& evidence) {
  const Recommendations all = evidence.recommendations();
  if (op.empty()) return evidence.timeline->contents.ops ? all.bare_sync : "";
  if (op == "aten::item" || op == "aten::_local_scalar_dense" || op == "aten::is_nonzero")
    return all.reading_back;
  return op == "aten::to" || op == "aten::_to_copy" || op == "aten::copy_" ? all.blocking_copy : "";
}

// The source line or call that has most of a claim.
struct HostPlace {
  std::string text;  // empty for time outside any op
  Nanos time = 0;
  bool is_call = false;
};

HostPlace main_place(const Claim& claim) {
  std::map<std::pair<std::string, bool>, Nanos> times;
  for (const auto& [name, time] : claim.by(&LedgerEntry::source))
    times[{host_place_text("", name), false}] = time;
  for (const LedgerEntry* entry : claim.entries) {
    if (entry->source.empty()) times[{host_place_text(entry->call, ""), true}] += entry->sum.time;
  }
  const auto most = std::ranges::max_element(times, {}, [](const auto& item) { return item.second; });
  return most == times.end() ? HostPlace() : HostPlace{most->first.first, most->second, most->first.second};
}

// One call with most of the time is a cause of its own, however many launches there are.
bool is_one_slow_call(const HostPlace& place, const Claim& claim) {
  return place.is_call && !place.text.empty() && !place.text.starts_with("in Dequeue") &&
         place.text.find("aunch") == std::string::npos && place.time > claim.time / 2;
}

bool replays_graph(const Claim& claim, const DeviceEvidence& evidence) {
  const IterationSummary* kind = evidence.breakdown.summary_of(claim.main_kind());
  return kind == nullptr ? evidence.timeline->tasks.replayed > 0 : kind->replayed > 0;
}

Proposal slow_host_proposal(std::string key, Claim claim, const DeviceEvidence& evidence) {
  const Nanos in_long_gaps = time_with_reason(claim, IdleReason::long_gap);
  const bool has_long_gaps = in_long_gaps > claim.time / 2;
  const HostPlace place = main_place(claim);
  const double share = fraction(place.time, claim.time);
  const bool is_cause = share >= share_of_a_cause && !place.text.empty();
  const Launches launches = launches_around(claim, evidence);
  const DeviceTasks& tasks = evidence.timeline->tasks;

  Proposal proposal{
      .key = std::move(key),
      .text = fmt::format("The device waits {} for the host, {}in gaps {} 1 ms.", evidence.time_text(claim),
                          in_long_gaps == 0 || in_long_gaps == claim.time ? "" : "mostly ",
                          has_long_gaps ? "over" : "under")};
  if (share >= share_of_a_cause || has_long_gaps) {
    proposal.text += fmt::format(
        " The host is {} for {} of that{}.", place.text.empty() ? "outside any recorded op" : place.text,
        percent_text(share), share < share_of_a_cause ? ", and nowhere for longer" : "");
  }
  if (evidence.share_of(evidence.timeline->answers.in_python) > 0)
    proposal.text += " Tracing Python slows the host.";

  if (replays_graph(claim, evidence) && !has_long_gaps && 2 * tasks.replayed < tasks.tasks) {
    proposal.action = fmt::format("Take more of the {} into the graph", launches.text);
  } else if (replays_graph(claim, evidence)) {
    proposal.action = is_cause ? fmt::format("Do the host's work {} while the graph runs", place.text)
                               : "Prepare the next batch while the graph runs";
  } else if (!has_long_gaps && launches.in_one >= many_launches && !is_one_slow_call(place, claim)) {
    proposal.action = launch_action(launches, evidence);
  } else if (is_cause) {
    proposal.action = fmt::format("Spend less of the host's time {}", place.text);
    proposal.saving = place.time;
  } else {
    proposal.text += evidence.timeline->contents.sources
                         ? " free_time.csv lists all lines."
                         : " A capture with call stacks would name the lines.";
  }
  proposal.claim = std::move(claim);
  return proposal;
}

// What can be said of idle time that no rule explains.
std::string unexplained_text(const Claim& claim, const DeviceEvidence& evidence) {
  const std::vector<Claim::NamedTime> categories = claim.by(&LedgerEntry::category);
  if (categories.empty()) return {};
  const auto [most, time] = categories.front();
  const Claim own = evidence.ledger.unclaimed(
      [most](const LedgerEntry& entry) { return entry.part == TimePart::free && entry.category == most; });
  const std::string amount = evidence.unit_of(own).time_with_suffix(time);
  if (most == category::launched) {
    return fmt::format(" For {}, the next kernel was already launched. {}", amount,
                       time_with_reason(own, IdleReason::long_gap) > time / 2
                           ? "Most of that is in gaps over 1 ms, so it waited for something that the capture "
                             "does not show, such as an event."
                           : "That is mostly the latency of the launches, which falls with their number.");
  }
  if (most == category::unlinked)
    return fmt::format(" For {}, no launch of the next kernel is recorded, so the cause is not known.",
                       amount);
  if (most == category::unsplit) return fmt::format(" {}", evidence.only_totals_text());
  if (most == category::host) return {};
  std::string text = fmt::format(" Gaps under 1 ms take {}.", amount);
  if (const auto kernels = own.by(); most == category::long_gaps && !kernels.empty()) {
    text = fmt::format(" Gaps of 1 ms or more take {}, {} of it before {}.", amount,
                       percent_text(fraction(kernels.front().time, time)), kernel_text(kernels.front().name));
  }
  return text + " The capture's timeline would show what the host did.";
}

}  // namespace

// Without a timeline's pauses, a record of their own tells how much of the gaps lies in them, though not
// which.
std::vector<Proposal> recorded_pauses(const DeviceEvidence& evidence) {
  const TaskSummary& summary = evidence.summary;
  const double share = fraction(summary.free_in_pauses, summary.free);
  const auto is_in_pause = [](const LedgerEntry& entry) {
    return entry.reason == IdleReason::garbage_collection;
  };
  if (evidence.facts.pause_clock != ProfileFacts::PauseClock::exact ||
      evidence.ledger.time_of(is_in_pause) > 0 ||
      (share < pauses_in_free_time &&
       fraction(summary.free_in_pauses, summary.pauses.total) < free_time_in_pauses))
    return {};
  Proposal proposal =
      pause_proposal(evidence.unclaimed(TimePart::free).at_most(summary.free_in_pauses), evidence);
  if (proposal.claim.time > 0) proposal.figure = share;
  return {std::move(proposal)};
}

std::vector<Proposal> garbage_collection(const DeviceEvidence& evidence) {
  return {pause_proposal(with_reason(evidence, IdleReason::garbage_collection), evidence)};
}

std::vector<Proposal> data_loader(const DeviceEvidence& evidence) {
  const Claim claim = with_reason(evidence, IdleReason::data_loader);
  return {{"data_loader", claim, idle_text(claim, evidence) + " while the host waits for the DataLoader.",
           std::string(evidence.recommendations().data_loader)}};
}

std::vector<Proposal> compiling(const DeviceEvidence& evidence) {
  const Claim claim = with_reason(evidence, IdleReason::compiling);
  if (claim.time == 0) return {};
  return {{"jit_compile", claim,
           fmt::format("{} while the host is in {}, which compiles an op or finds it in a cache.",
                       idle_text(claim, evidence), claim.by(&LedgerEntry::reason_call).front().name),
           std::string(evidence.recommendations().compiling)}};
}

std::vector<Proposal> syncs(const DeviceEvidence& evidence) {
  Claim claim = with_reason(evidence, IdleReason::sync);
  if (claim.time == 0) return {};
  using Site = std::pair<std::string_view, std::string_view>;  // the op and the source line
  std::map<Site, Nanos> times;
  for (const LedgerEntry* entry : claim.entries)
    times[{entry->reason_call, entry->sync_source}] += entry->sum.time;
  const auto [worst, at_worst] =
      *std::ranges::max_element(times, {}, [](const auto& item) { return item.second; });

  const Catalog& catalog = *evidence.timeline->catalog;
  std::int64_t all = 0;
  std::int64_t unasked = 0;  // within an op that has no need of one
  for (const auto& [site, sync] : evidence.timeline->answers.syncs) {
    all += sync.count;
    if (site.op != no_name && action_for_sync(catalog.ops[site.op], evidence).empty()) unasked += sync.count;
  }
  const std::string place = host_place_text(worst.first, worst.second);
  std::string action(action_for_sync(worst.first, evidence));
  if (!action.empty() && !worst.second.empty()) action += fmt::format(": {}", worst.second);

  const std::int64_t tasks =
      evidence.ledger.count_of([](const LedgerEntry& entry) { return entry.part != TimePart::free; });
  if (tasks >= many_launches && 2 * all > tasks) {
    if (2 * unasked > tasks || !evidence.timeline->contents.ops)
      action = evidence.recommendations().sync_in_each_op;
    std::string text = fmt::format("{} after syncs. The capture has {} for {}.", idle_text(claim, evidence),
                                   counted(all, "sync"), counted(tasks, "task"));
    return {{"launch_blocking", std::move(claim), std::move(text), std::move(action)}};
  }
  std::string text = idle_text(claim, evidence) + " after syncs have emptied its queue.";
  if (!place.empty())
    text += at_worst == claim.time ? fmt::format(" They are {}.", place)
                                   : fmt::format(" Those {} cause {} of that.", place,
                                                 percent_text(fraction(at_worst, claim.time)));
  return {{"sync", std::move(claim), std::move(text), std::move(action), at_worst}};
}

std::vector<Proposal> eager_decodes(const DeviceEvidence& evidence) {
  const TimeBreakdown& breakdown = evidence.breakdown;
  const IterationSummary* decodes = breakdown.summary_of(IterationKind::decode);
  if (decodes == nullptr || decodes->replayed == 0 || decodes->replayed == decodes->count) return {};
  struct Side {
    Nanos time = 0;
    std::int64_t most_tokens = 0;
    std::optional<StepNumber> first;
  } eager, replayed;
  for (const Iteration iteration : breakdown.own_iterations().all()) {
    if (iteration.kind != IterationKind::decode) continue;
    Side& side = iteration.is_replayed ? replayed : eager;
    side = {side.time + iteration.usual().total(), std::max(side.most_tokens, iteration.tokens),
            side.first.value_or(iteration.number)};
  }
  const std::int64_t count = decodes->count - decodes->replayed;
  const Nanos with_graph = replayed.time / decodes->replayed;
  const bool are_larger = eager.most_tokens > replayed.most_tokens && replayed.most_tokens > 0;
  return {{"eager_iterations",
           waiting_for_host(evidence,
                            [](const LedgerEntry& entry) { return entry.kind == IterationKind::decode; })
               .at_most(eager.time - (count * with_graph)),
           fmt::format("{} of {} ran without a graph; the first is iteration {}. They take a mean of {}, "
                       "against {} with a graph.",
                       fmt::group_digits(count), counted(decodes->count, "decode"), *eager.first,
                       duration_text(eager.time / count), duration_text(with_graph)),
           are_larger ? "Capture graphs for up to " + counted(eager.most_tokens, "token") : ""}};
}

std::vector<Proposal> slow_host(const DeviceEvidence& evidence) {
  if (evidence.timeline == nullptr) return {};
  const auto is_of_decode = [](const LedgerEntry& entry) { return entry.kind == IterationKind::decode; };
  std::vector<Proposal> proposals{
      slow_host_proposal("decode_waits", waiting_for_host(evidence, is_of_decode), evidence)};
  // Short gaps and long ones have different causes, unless one action is for both.
  Claim rest = waiting_for_host(evidence, std::not_fn(is_of_decode));
  if (replays_graph(rest, evidence) || is_one_slow_call(main_place(rest), rest)) {
    proposals.push_back(slow_host_proposal("host_work", std::move(rest), evidence));
    return proposals;
  }
  for (const bool is_long : {false, true}) {
    Claim claim = waiting_for_host(evidence, [&](const LedgerEntry& entry) {
      return !is_of_decode(entry) && (entry.reason == IdleReason::long_gap) == is_long;
    });
    proposals.push_back(
        slow_host_proposal(is_long ? "host_work" : "short_kernels", std::move(claim), evidence));
  }
  return proposals;
}

std::vector<Proposal> memory_copies(const DeviceEvidence& evidence) {
  const Claim claim = evidence.ledger.unclaimed(
      [](const LedgerEntry& entry) { return entry.reason == IdleReason::memory_copy; });
  return {{"memory_copies", claim,
           fmt::format("For {}, a launched kernel has not started while the device copies memory.",
                       evidence.time_text(claim)),
           std::string(memory_copy_action)}};
}

std::vector<Proposal> short_gaps(const DeviceEvidence& evidence) {
  const Claim claim = evidence.unclaimed(category::short_gaps);
  const Launches launches = launches_around(claim, evidence);
  const std::int64_t late = evidence.ledger.count_of([&](const LedgerEntry& entry) {
    return entry.slot == booking::Slot::short_gap &&
           (launches.in_all == launches.in_one || entry.kind == claim.main_kind());
  });
  if (launches.in_one < many_launches || fraction(late, launches.in_all) < share_of_late_kernels) return {};
  return {
      {"short_kernels", claim,
       fmt::format("{} in gaps under 1 ms. Such a gap comes before {} of the kernels, as when the host "
                   "cannot launch them fast enough.",
                   idle_text(claim, evidence), percent_text(std::min(1.0, fraction(late, launches.in_all)))),
       launch_action(launches, evidence)}};
}

std::vector<Proposal> other_idle_time(const DeviceEvidence& evidence) {
  const Nanos unseen = evidence.timeline == nullptr ? 0 : evidence.timeline->answers.in_unseen_graphs;
  const double share = evidence.share_of(evidence.breakdown.whole.free - unseen);
  if (share < notable_share || evidence.problems.lost_device_records()) return {};
  Claim claim = evidence.unclaimed(TimePart::free);
  std::string text = fmt::format("The device is idle for {} of the time.{}", percent_text(share),
                                 unexplained_text(claim, evidence));
  return {{.key = "device_free", .claim = std::move(claim), .text = std::move(text), .figure = share}};
}

}  // namespace ada::rules
